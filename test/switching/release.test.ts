/**
 * Opens state that a release has just written, for every type. `STEPPE_RELEASE_BIN` is that release's `dist/bin`. With
 * `STEPPE_FORMAT_FILE`, the state is also saved there, for `formats.test.ts`.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type PackageName, packages } from "../../src/cli/packages.ts";
import { tokenOf } from "../../src/model/package.ts";
import { startConsul, startNomad } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { scenariosIn } from "../support/lifecycle.ts";
import { toState } from "./state.ts";
import { useRealSuites, useStandInSuites } from "./suites.ts";

const { STEPPE_RELEASE_BIN: bin, STEPPE_FORMAT_FILE: file } = process.env;
const real = bin && (await useRealSuites());
const suites = real ? [...(await useStandInSuites(real)), ...real.suites] : [];

const parameterized = {
  ...{ ID: "report", Type: "batch", ParameterizedJob: {} },
  TaskGroups: [{ Name: "app", Tasks: [{ Name: "run", Driver: "raw_exec", Config: { command: "/bin/true" } }] }],
};

test.runIf(bin)("what the release wrote opens with no diff", { timeout: 1_800_000 }, async ({ onTestFinished }) => {
  const fresh = {
    nomad: await startNomad({ client: false, acl: "fresh" }),
    consul: await startConsul({ acl: "fresh" }),
  };
  onTestFinished(async () => void (await Promise.all([fresh.nomad.stop(), fresh.consul.stop()])));
  await real.nomad.api("PUT", "/v1/jobs", { Job: parameterized });
  const once = (name: string, agent: object, file: string, type: string, inputs: object) => ({
    ...{ name, agent },
    members: [{ file, prepare: async () => ({ type, rows: [{ inputs }] }) }],
  });
  const events = [
    once("nomad", fresh.nomad, "acl-bootstrap", "AclBootstrap", {}),
    once("consul", fresh.consul, "acl-bootstrap", "AclBootstrap", {}),
    once("nomad", real.nomad, "job-dispatch", "JobDispatch", { jobId: "report" }),
  ];

  const written = [];
  for (const { title, name, agent, members } of [...suites, ...events, ...otherSuites()]) {
    const types = JSON.parse(readFileSync(join(bin, "..", "schema", `${name}.json`), "utf8")).resources;
    await using release = await Provider.start(name, settingsFor(name, agent), { bin });
    await using current = await Provider.start(name, settingsFor(name, agent));
    for (const { file, prepare } of members) {
      const { type, rows } = await prepare();
      if (!types[tokenOf({ name }, type)]) continue;
      const { inputs: program } = rows[Math.min(1, rows.length - 1)];
      const resource = release.resource(type, file);
      const failure = await resource.up(program).then(() => "", String);
      expect.soft(failure, file).toBe("");
      if (failure) continue;
      written.push({
        suite: title,
        name,
        file,
        type,
        program: toState(program),
        state: toState({ ...resource.saved }),
      });

      await current.configure();
      resource.provider = current;
      expect.soft(await resource.preview(program), file).toMatchObject({ op: "same", changes: {} });
      expect.soft(await resource.refresh(), file).toEqual([]);
      expect.soft((await resource.preview(program)).op, `${file} after a refresh`).toBe("same");
      expect.soft(resource.logged("warning"), file).not.toMatch(/made again|cluster/);
      await resource.destroy();
    }
  }
  if (file) writeFileSync(file, JSON.stringify(written));
});

/** The types that have no scenario of the usual kind. The config entries go to the stand-in for a newer Consul. */
function otherSuites() {
  const ofFaults = scenariosIn(import.meta.glob("../faults/scenarios/nomad/{node,job-promotion}.ts"));
  const members = ofFaults.map(({ name, load }) => ({
    file: name,
    prepare: async () => (await load())(real.nomad, name),
  }));
  const examples = (name: PackageName, types: RegExp) =>
    packages[name].resources
      .filter((resource) => types.test(resource.name))
      .map(({ name: type, example }) => ({ file: type, prepare: async () => ({ type, rows: [{ inputs: example }] }) }));
  const newer = /^ConfigEntry(ApiGateway|ControlPlane|FileSystem|HttpRoute|Inline|Jwt|RateLimit|Sameness|TcpRoute)/;
  return [
    { name: "nomad", agent: real.nomad, members: [...members, ...examples("nomad", /^NodeIntroductionToken/)] },
    {
      name: "consul",
      agent: suites.find(({ title }) => title.includes("newer")).agent,
      members: examples("consul", newer),
    },
  ];
}
