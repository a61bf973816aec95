import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startJobServer } from "../../../../scripts/jobspecs/server.ts";
import { addressOf, differences, exchange, purge, storedAfresh } from "../../../../scripts/jobspecs/stored.ts";
import { check } from "../../../../src/model/check.ts";
import type { Field } from "../../../../src/model/field.ts";
import { parseJson } from "../../../../src/model/json.ts";
import { minimal } from "../../../../src/model/spelling.ts";
import { asBag, asList, isBag, isZero, mapValues } from "../../../../src/model/value.ts";
import { drivers } from "../../../../src/nomad/jobs/spec/drivers/index.ts";
import { type JobSpec, jobToSpec, specField, specToJob } from "../../../../src/nomad/jobs/spec/index.ts";
import { stopAfterAll, useConsul } from "../../../support/agents.ts";
import { Provider, settingsFor } from "../../../support/driver.ts";
import { eventually } from "../../../support/eventually.ts";

const directory = join(import.meta.dirname, "twins");
const twins = await Promise.all(
  readdirSync(directory)
    .filter((file) => file.endsWith(".ts"))
    .map(async (file) => {
      const { spec }: { spec: JobSpec } = await import(join(directory, file));
      return { name: spec.id, spec, hcl: readFileSync(join(directory, `${spec.id}.nomad.hcl`), "utf8") };
    }),
);
const storable = twins.filter(({ name }) => name !== "enterprise");

/** Nomad keeps these in another form than they were written in. */
const REARRANGED = ["inheritance", "short-forms", "empty-blocks", "bridged-mesh"];

const consul = await useConsul({ acl: "off" });
const identity = { aud: ["example"], ttl: "1h" };
const [nomad, nomadWithIdentities] = await Promise.all([
  stopAfterAll(startJobServer(consul, { region: "north" })),
  stopAfterAll(
    startJobServer(consul, {
      region: "north",
      consul: { service_identity: identity, task_identity: identity },
      vault: { default_identity: identity },
    }),
  ),
]);
for (const server of [nomad, nomadWithIdentities]) await server.api("POST", "/v1/namespace", { Name: "retail" });
await consul.api("PUT", "/v1/config", { Kind: "service-defaults", Name: "pages", Protocol: "http" });

// The twins show fields, and most could not run.
const provider = await stopAfterAll(
  Provider.start("nomad", { ...settingsFor("nomad", nomadWithIdentities), preflight: false }),
);

const parse = (JobHCL: string, Canonicalize = false) =>
  exchange(nomad, "POST", "/v1/jobs/parse", { JobHCL, Canonicalize });

describe.each(storable)("$name", ({ spec, hcl }) => {
  test("is stored as its HCL twin is", async () => {
    const expected = await storedAfresh(nomad, await parse(hcl));
    expect(differences(expected, await storedAfresh(nomad, specToJob(spec)))).toEqual([]);
  });

  test("is read back as a valid spec for the same job", async () => {
    for (const server of [nomad, nomadWithIdentities]) {
      const stored = await storedAfresh(server, await parse(hcl));
      const inputs = minimal({ spec: specField }, { spec: jobToSpec(stored) });
      expect(check({ spec: specField }, inputs).problems).toEqual([]);
      expect(differences(stored, await storedAfresh(server, specToJob(inputs.spec as JobSpec)))).toEqual([]);
    }
  });

  test("is imported as JSON that is the live job, and that registers as the same job", async () => {
    const stored = await storedAfresh(nomadWithIdentities, await parse(hcl));
    await exchange(nomadWithIdentities, "POST", "/v1/jobs", { Job: await parse(hcl) });
    const address = addressOf(stored);
    const imported = await provider.import("Job", `${address.id}@${address.namespace}`);
    expect([(await imported.preview(imported.inputs)).op, await imported.refresh()]).toEqual(["same", []]);
    for (const inputs of [{ jobspec: hcl }, imported.inputs]) {
      const successor = provider.resource("Job");
      await successor.preview({ ...inputs, adopt: true });
      await successor.up({ ...inputs, adopt: true });
      expect(successor.logged("warning")).not.toContain("does not know");
      expect([successor.outputs.version, successor.logged("info")]).toEqual([0, expect.not.stringMatching(/[~+-] /)]);
    }
    await purge(nomadWithIdentities, address);
    const { Job } = parseJson(String(imported.inputs.jobspec));
    expect(differences(stored, await storedAfresh(nomadWithIdentities, Job))).toEqual([]);
  });
});

test.each(storable)("no field of $name is taken for one that Nomad drops", async ({ spec }) => {
  await provider.configure();
  const job = provider.resource("Job");
  const inputs = { spec, purgeOnDestroy: true };
  await job.preview(inputs);
  await job.up(inputs);
  await job.destroy();
  expect(job.logged("warning")).not.toContain("does not know");
});

test("a job with an HTTP ingress listener waits for the service defaults that it needs", async () => {
  await provider.configure();
  const { hcl } = twins.find((twin) => twin.name === "gateways");
  const job = provider.resource("Job");
  const creating = job.up({ jobspec: hcl.replaceAll('"pages"', '"late"'), purgeOnDestroy: true });
  await eventually(() => expect(job.logged("status")).toMatch(/waiting: .*protocol/));
  await consul.api("PUT", "/v1/config", { Kind: "service-defaults", Name: "late", Protocol: "http" });
  await creating;
  await job.destroy();
});

test("a sidecar's unnamed identity is planned, updated and repaired without making Nomad panic", async () => {
  const { hcl, name } = twins.find((twin) => twin.name === "transparent-proxy");
  const [first, second] = [{ jobspec: hcl }, { jobspec: hcl.replace("15002", "15003") }];
  const job = provider.resource("Job");
  await job.preview(first);
  await job.up(first);
  await job.preview(second);
  expect(job.logged("info")).toMatch(/new job[\s\S]*cannot list the changes/);
  await job.up(second);
  await exchange(nomadWithIdentities, "POST", "/v1/jobs", { Job: await parse(hcl) });
  expect(await job.refresh()).toEqual(["jobspec"]);
  await job.up(second);
  expect([job.outputs.version, await job.refresh()]).toEqual([3, []]);
  await purge(nomadWithIdentities, { id: name, namespace: "default" });
  expect(nomadWithIdentities.log()).not.toContain("panic");
});

test.each(storable.filter(({ name }) => !REARRANGED.includes(name)))(
  "$name is read back as it was written",
  async ({ spec, hcl }) => {
    const stored = await storedAfresh(nomad, await parse(hcl));
    expect(jobToSpec(stored)).toStrictEqual({ region: "north", ...spec });
  },
);

describe.each(twins.filter((twin) => !storable.includes(twin)))("$name blocks", ({ spec, hcl }) => {
  const withoutZeros = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(withoutZeros);
    return isBag(value) ? mapValues(value, (item) => (isZero(item) ? undefined : withoutZeros(item))) : value;
  };

  test("are refused by a community server, and sent as Nomad parses their HCL twin", async () => {
    await expect(storedAfresh(nomad, specToJob(spec))).rejects.toThrow(/Enterprise|region/);
    expect(differences(withoutZeros(await parse(hcl)), withoutZeros(specToJob(spec)))).toEqual([]);
  });

  test("are read back", async () => {
    expect(jobToSpec(await parse(hcl, true))).toMatchObject(spec);
  });
});

test("every field of every block is given a telling value by some twin, unless it needs a newer Nomad", () => {
  const declared = new Set<string>();
  const exercised = new Set<string>();
  const visit = ({ traits: { shape, sharedTypeName } }: Field, values: unknown[]) => {
    if (shape.kind === "list") visit(shape.item, values.flatMap(asList));
    if (shape.kind !== "object") return;
    for (const [key, field] of Object.entries(shape.fields).filter(
      ([key, { traits }]) => key !== "extra" && !traits.since && !(key in drivers),
    )) {
      const given = values.map((value) => asBag(value)[key]).filter((value) => value !== undefined);
      const { assumed, keepsZero } = field.traits;
      declared.add(`${sharedTypeName}.${key}`);
      if (given.some((value) => value !== assumed && (keepsZero || !isZero(value))))
        exercised.add(`${sharedTypeName}.${key}`);
      visit(field, given);
    }
  };
  visit(
    specField,
    twins.map(({ spec }) => spec),
  );
  expect(declared.size).toBeGreaterThan(300);
  expect([...declared].filter((name) => !exercised.has(name))).toEqual([]);
});
