/** A cluster with every importable kind, through the built `steppe import`, the real `pulumi import` and both languages. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildExecutables } from "../../scripts/build/index.ts";
import { npmBin, root } from "../../scripts/paths.ts";
import { buildSdks, sdkDirectory } from "../../scripts/sdk/index.ts";
import { packageNames } from "../../src/cli/packages.ts";
import { mapValues } from "../../src/model/value.ts";
import { fillAwkwardly, JOBSPEC } from "../cli/import/awkward.ts";
import { runTypeScript } from "../cli/import/load.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { inline, useStack } from "../support/pulumi.ts";
import { adoptPython, generatedSdks } from "../support/python.ts";
import { resourceOf } from "./bridged.ts";
import { fillConsul, fillNomad } from "./by-hand.ts";
import { resourcesIn, type StateEntry } from "./state.ts";
import { lastRows, useRealSuites } from "./suites.ts";

const { nomad, consul, suites } = await useRealSuites();
const project = await useStack({ nomad, consul });
const { stack, directory, exec, cli } = project;
const steppe = async (...args: string[]) =>
  exec(join(process.env.STEPPE_BIN ?? (await buildExecutables()), "steppe"), ...args);

const projectFile = join(directory, "Pulumi.yaml");
const settings = (await readFile(projectFile, "utf8")).replace(/^runtime:.*\n/m, "");
const setRuntime = (runtime?: string) =>
  writeFile(projectFile, runtime ? `${settings}runtime: ${runtime}\n` : settings);
const read = (file: string) => readFile(join(directory, file), "utf8");

/** The written TypeScript, compiled under `--strict`. There may be no host for it here, so it runs inline. */
async function typeScriptProgram() {
  await buildSdks("nodejs");
  const compilerOptions = { noUnusedLocals: true, typeRoots: [join(root, "node_modules", "@types")] };
  const sdks = Object.fromEntries(packageNames.map((name) => [`@pulumi/${name}`, sdkDirectory("nodejs", name)]));
  const paths = mapValues({ ...sdks, "@pulumi/pulumi": join(root, "node_modules/@pulumi/pulumi") }, (path) => [path]);
  const tsconfig = { extends: join(root, "examples", "tsconfig.json"), compilerOptions: { ...compilerOptions, paths } };
  await writeFile(join(directory, "tsconfig.json"), JSON.stringify(tsconfig));
  await exec(npmBin("tsc"), "-p", directory);
  return inline(() => {
    for (const name of packageNames) runTypeScript(join(directory, `${name}-import.ts`), sdks);
  });
}

const KINDS = {
  nomad: `AclAuthMethod AclBindingRule AclPolicy AclRole AclToken CsiVolumeRegistration DynamicHostVolume
    DynamicHostVolumeRegistration Job Namespace NodePool SchedulerConfig Variable`,
  consul: `AclAuthMethod AclBindingRule AclPolicy AclRole AclToken AutopilotConfig CertificateAuthority ConfigEntry
    ConfigEntryServiceDefaults ConfigEntryServiceIntentions ConfigEntryServiceResolver ConfigEntryServiceRouter
    ConfigEntryServiceSplitter Intention Keys Node Peering PeeringToken PreparedQuery Service`,
};

test("every importable kind is imported once, and the written programs give no diff", {
  timeout: 600_000,
}, async () => {
  // The scenarios set every property between them. No state of theirs is kept, so nothing but the cluster knows them.
  for (const { name, agent, type, inputs } of await lastRows(suites)) {
    await using provider = await Provider.start(name, settingsFor(name, agent));
    await provider.create(type, inputs);
  }
  await Promise.all([fillNomad(nomad), fillConsul(consul), fillAwkwardly(nomad, consul)]);
  await nomad.api("PUT", "/v1/operator/scheduler/configuration", { SchedulerAlgorithm: "spread" });

  const keys = ["--keys", "key", "--keys", "shop/"];
  let count = 0;
  for (const name of packageNames) {
    for (const runtime of ["nodejs", "python"]) {
      await setRuntime(runtime);
      await steppe("import", name, ...(name === "consul" ? keys : []));
    }
    // `pulumi import` starts the project's language host even when it generates no code, and there may be none here.
    await setRuntime();
    const file = `${name}-import.json`;
    const { resources } = JSON.parse(await read(file));
    const kinds = new Set(resources.map(({ type }: { type: string }) => type.split(":").at(-1)));
    expect.soft([...kinds].sort()).toEqual(KINDS[name].split(/\s+/));
    const said = await cli("import", "--file", file, "--yes", "--generate-code=false");
    expect(said).not.toContain("failed to validate");
    count += resources.length;
  }

  const imported = resourcesIn(await stack.exportStack());
  expect(imported).toHaveLength(count);
  expect(await read("nomad-import-files/job-proxy.nomad.hcl")).toBe(JOBSPEC);
  const files = ["nomad-import.ts", "nomad_import.py", "nomad-import.json", "Pulumi.dev.yaml"];
  for (const text of await Promise.all([...files.map(read), cli("stack", "export")]))
    expect(text).not.toContain("made-up");

  const program = await typeScriptProgram();
  for (const refresh of [false, true]) {
    const { changeSummary, stdout } = await stack.preview({ program, refresh, diff: true });
    expect(changeSummary, stdout).toEqual({ same: count + 1 });
  }

  const main = join(project.scratch, "main.py");
  await writeFile(main, "import consul_import\nimport nomad_import\n");
  const inPython = await adoptPython(project, [await generatedSdks()], main);
  expect(await inPython("preview", "--diff", "--expect-no-changes")).toContain(`${count + 1} unchanged`);
  await setRuntime();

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
