import { expect, test } from "vitest";
import { apiPath } from "../../src/model/api.ts";
import type { Field } from "../../src/model/field.ts";
import { asBag, asList } from "../../src/model/value.ts";
import { specField } from "../../src/nomad/jobs/spec/index.ts";
import { sample } from "./oracle.ts";

/** The fields of a job that `spec` carries in `extra` and has no property for, by block and reason. */
const EXCEPTED = {
  "Nomad has dropped or deprecated it": [
    "JobSpec: ConsulNamespace VaultNamespace",
    "JobSpecCheck: Advertise",
    "JobSpecGroup: StopAfterClientDisconnect MaxClientDisconnect PreventRescheduleOnLost",
    "JobSpecResources: DiskMB IOPS",
    "JobSpecTemplate: VaultGrace",
    "JobSpecVault: Policies",
  ],
  "it is the old name of a field that has a property": [
    "JobSpecExpose: Path",
    "JobSpecLogs: Enabled",
    "JobSpecProxy: ExposeConfig",
  ],
  "it describes a node's or an allocation's network": ["JobSpecNetwork: Device CIDR IP"],
};

/** The keys under `extra` at any depth. A declared one is there only because the sample's value is not among its choices. */
function undeclared({ traits: { shape, sharedTypeName } }: Field, value: unknown): string[] {
  if (shape.kind === "list") return undeclared(shape.item, asList(value)[0]);
  if (shape.kind !== "object") return [];
  const entries = Object.entries(shape.fields);
  const declared = entries.map(([key, field]) => apiPath(key, field)[0].toLowerCase());
  const extra = Object.keys(asBag(asBag(value).extra)).filter((name) => !declared.includes(name.toLowerCase()));
  return [
    ...(extra.length > 0 ? [`${sharedTypeName}: ${extra.join(" ")}`] : []),
    ...entries.flatMap(([key, field]) => undeclared(field, asBag(value)[key])),
  ];
}

test("a typed job has a property for every field of Nomad's", () => {
  const found = undeclared(specField, specField.traits.fromApi(sample("nomad.Job")));
  expect([...new Set(found)].sort()).toEqual(Object.values(EXCEPTED).flat().sort());
});
