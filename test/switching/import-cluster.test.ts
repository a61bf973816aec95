/** A cluster with every importable kind, through the built `steppe import` and the real `pulumi import`. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { buildExecutables } from "../../scripts/build/index.ts";
import { packageNames } from "../../src/cli/packages.ts";
import { mapValues } from "../../src/model/value.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { declareResource, inline, useStack } from "../support/pulumi.ts";
import { resourceOf } from "./bridged.ts";
import { fillConsul, fillNomad } from "./by-hand.ts";
import { fromState, resourcesIn, type StateEntry } from "./state.ts";
import { lastRows, useRealSuites } from "./suites.ts";

const { nomad, consul, suites } = await useRealSuites();
const { stack, directory, exec, cli } = await useStack({ nomad, consul });
const steppe = async (...args: string[]) =>
  exec(join(process.env.STEPPE_BIN ?? (await buildExecutables()), "steppe"), ...args);

// `pulumi import` starts the project's language host even when it generates no code, and there may be none here.
const projectFile = join(directory, "Pulumi.yaml");
await writeFile(projectFile, (await readFile(projectFile, "utf8")).replace(/^runtime:.*\n/m, ""));

const KINDS = {
  nomad: `AclAuthMethod AclBindingRule AclPolicy AclRole AclToken CsiVolumeRegistration DynamicHostVolume
    DynamicHostVolumeRegistration Job Namespace NodePool SchedulerConfig Variable`,
  consul: `AclAuthMethod AclBindingRule AclPolicy AclRole AclToken AutopilotConfig CertificateAuthority ConfigEntry
    ConfigEntryServiceDefaults ConfigEntryServiceIntentions ConfigEntryServiceResolver ConfigEntryServiceRouter
    ConfigEntryServiceSplitter Intention Keys Node Peering PeeringToken PreparedQuery Service`,
};

test("every importable kind is imported once, and the imported inputs give no diff", async () => {
  // The scenarios set every property between them. No state of theirs is kept, so nothing but the cluster knows them.
  for (const { name, agent, type, inputs } of await lastRows(suites)) {
    await using provider = await Provider.start(name, settingsFor(name, agent));
    await provider.create(type, inputs);
  }
  await Promise.all([fillNomad(nomad), fillConsul(consul)]);
  await nomad.api("PUT", "/v1/operator/scheduler/configuration", { SchedulerAlgorithm: "spread" });

  const keys = ["--keys", "key", "--keys", "shop/"];
  let count = 0;
  for (const name of packageNames) {
    await steppe("import", name, ...(name === "consul" ? keys : []));
    const file = `${name}-import.json`;
    const { resources } = JSON.parse(await readFile(join(directory, file), "utf8"));
    const kinds = new Set(resources.map(({ type }: { type: string }) => type.split(":").at(-1)));
    expect.soft([...kinds].sort()).toEqual(KINDS[name].split(/\s+/));
    const said = await cli("import", "--file", file, "--yes", "--skip-preview", "--generate-code=false");
    expect(said).not.toContain("failed to validate");
    count += resources.length;
  }

  const imported = resourcesIn(await stack.exportStack());
  expect(imported).toHaveLength(count);
  const program = inline(() => {
    for (const { type, urn, inputs } of imported) {
      declareResource(type, urn.split("::")[3], fromState(inputs, pulumi.secret), { protect: true });
    }
  });
  for (const refresh of [false, true]) {
    const { changeSummary, stdout } = await stack.preview({ program, refresh, diff: true });
    expect(changeSummary, stdout).toEqual({ same: count + 1 });
  }

  // Outputs that are not inputs too, such as a job's status, may move on by themselves.
  const settled = (entries: StateEntry[]) =>
    Object.fromEntries(
      entries.map(({ urn, type, outputs }) => {
        const { inputs } = resourceOf(type.split(":")[0], type.split(":").at(-1));
        return [urn, mapValues(inputs, (_, key) => outputs[key])];
      }),
    );
  await stack.refresh({ program });
  expect(settled(resourcesIn(await stack.exportStack())), "after a refresh").toEqual(settled(imported));

  // What the stack now manages gets no second owner.
  for (const name of packageNames) {
    const again = JSON.parse(await steppe("import", name, "--json", ...(name === "consul" ? keys : [])));
    expect(again.resources).toEqual([]);
  }
});
