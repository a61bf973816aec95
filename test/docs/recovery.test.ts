/** Follows docs/recovery.md to the letter, with a YAML program and a plain `pulumi`. */
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, type TestContext, test } from "vitest";
import { parseDocument } from "yaml";
import { buildExecutables } from "../../scripts/build/index.ts";
import { openProject } from "../../scripts/pulumi/project.ts";
import { findTool } from "../../scripts/tools/index.ts";
import { byHand, hcl, noDeployment } from "../nomad/jobs/jobs.ts";
import { type NomadAgent, startNomad } from "../support/agents.ts";
import { failureOf } from "../support/eventually.ts";
import { fetchStored } from "../support/lifecycle.ts";
import { pages } from "./pages.ts";

const plugins = process.env.STEPPE_BIN ?? (await buildExecutables());
const tools = [await findTool("nomad"), await findTool("pulumi-language-yaml")].map(dirname);
const page = pages.find(({ file }) => file === join("docs", "recovery.md")).text;
const LONG = { timeout: 600_000 };

function stepsUnder(heading: string): string[] {
  const section = page.split(/^## /m).find((text) => text.startsWith(heading));
  return Array.from(section.matchAll(/```sh\n(.*?)```/gs), ([, commands]) => commands);
}

async function start({ onTestFinished }: TestContext, options = {}): Promise<NomadAgent> {
  const agent = await startNomad({ client: false, ...options });
  onTestFinished(() => agent.stop());
  return agent;
}

async function stackOn(nomad: NomadAgent, { onTestFinished }: TestContext) {
  const project = await openProject({ plugins, path: [plugins, ...tools] });
  onTestFinished(project.stop);
  const file = join(project.directory, "Pulumi.yaml");
  const sh = (commands: string, env = {}) =>
    project.exec("env", ...Object.entries(env).map((pair) => pair.join("=")), "sh", "-ec", commands);
  const write = (resources: object) => {
    const document = parseDocument(readFileSync(file, "utf8"));
    document.set("runtime", "yaml");
    document.set("resources", resources);
    writeFileSync(file, String(document));
  };
  write({});
  await sh(
    `pulumi stack init dev; pulumi config set-all --plaintext nomad:address=${nomad.address} --secret nomad:secretId=${nomad.token}`,
  );
  const up = (resources: object, flags = "") => {
    write(resources);
    return sh(`pulumi up --yes --skip-preview ${flags}`);
  };
  return { ...project, sh, up };
}

const job = (id: string, rev: string, options = {}) => ({
  type: "nomad:Job",
  properties: { jobspec: hcl(id, { rev, job: noDeployment }) },
  options,
});
const variable = (text: string) => ({ type: "nomad:Variable", properties: { path: "shop", items: { text } } });
const textOn = async (nomad: NomadAgent) => (await fetchStored(nomad, "/v1/var/shop"))?.Items.text;

test.concurrent("a rollback outlasts the next merge, and so does a new token", LONG, async (context) => {
  const nomad = await start(context);
  const [stack, hand] = [await stackOn(nomad, context), byHand(nomad)];
  await stack.up({ web: job("web", "good") });
  await stack.up({ web: job("web", "bad") });
  await stack.sh(stepsUnder("Roll back")[0], { GOOD_VERSION: 0, NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token });
  const rolledBack = { Version: 2, TaskGroups: [{ Tasks: [{ Env: { REV: "good" } }] }] };
  for (const web of [job("web", "bad", { ignoreChanges: ["jobspec"] }), job("web", "good")]) {
    await stack.up({ web }, "--refresh");
    expect(await hand.get("web")).toMatchObject(rolledBack);
  }

  const { SecretID } = await nomad.api("POST", "/v1/acl/token", { Type: "management" });
  await nomad.api("DELETE", `/v1/acl/token/${(await nomad.api("GET", "/v1/acl/token/self")).AccessorID}`);
  expect(await stack.sh(stepsUnder("After a new token")[0], { NEW_TOKEN: SecretID })).toMatch(/2 unchanged/);
});

test.concurrent("a restored snapshot is drift, and what came back with it is found", LONG, async (context) => {
  const nomad = await start(context);
  const [stack, hand] = [await stackOn(nomad, context), byHand(nomad)];
  const token = { type: "nomad:AclToken", properties: { name: "leaked", type: "management" } };
  await stack.up({ web: job("web", "first"), old: job("old", "first"), token });
  const env = { NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token };
  await stack.sh("nomad operator snapshot save backup", env);
  await stack.up({ web: job("web", "second"), shop: variable("new") });
  await stack.sh("nomad operator snapshot restore backup", env);

  const [deploy, find] = stepsUnder("After a snapshot");
  const output = await stack.sh(deploy);
  expect(output).toContain('Job "web" was changed on the cluster');
  expect(output).not.toMatch(/another cluster|made again/);
  expect([(await hand.task("web")).Env.REV, await textOn(nomad)]).toEqual(["second", "new"]);
  await stack.sh(find);
  const { resources } = JSON.parse(readFileSync(join(stack.directory, "unowned.json"), "utf8"));
  expect(resources.map(({ name }) => name).sort()).toEqual(["aclTokenLeaked", "jobOld"]);
});

test.concurrent(
  "a rebuilt cluster stops every command until it is accepted, and then runs its migration",
  LONG,
  async (context) => {
    const lost = await startNomad();
    const stack = await stackOn(lost, context);
    const jobspec = hcl("migration", { job: 'type = "batch"', script: "true" });
    const resources = {
      shop: variable("own"),
      migration: { type: "nomad:Job", properties: { jobspec, runOnce: true } },
    };
    await stack.up(resources).finally(lost.stop);

    const rebuilt = await start(context, { client: true, ports: lost.ports, config: { region: "west" } });
    await rebuilt.api("PUT", "/v1/var/other", { Items: { text: "theirs" } });
    await stack.sh(`pulumi config set --secret nomad:secretId ${rebuilt.token}`);
    for (const command of ["up", "up --refresh", "destroy"]) {
      const failure = await failureOf(stack.sh(`pulumi ${command} --yes --skip-preview >&2`));
      expect(failure, command).toContain("nomad:acceptNewCluster");
    }
    expect(await textOn(rebuilt)).toBeUndefined();

    expect(await stack.sh(stepsUnder("After a rebuild")[0])).toMatch(/Plan for job "migration"/);
    expect(await textOn(rebuilt)).toBe("own");
    expect(await byHand(rebuilt).get("migration", "/allocations")).toMatchObject([{ ClientStatus: "complete" }]);
    await stack.sh("pulumi destroy --yes --skip-preview --refresh");
    expect(await textOn(rebuilt)).toBeUndefined();
  },
);

test.concurrent("a move deletes nothing on the old cluster, and leaves the stack guarded", LONG, async (context) => {
  const [from, to] = await Promise.all([start(context), start(context)]);
  const stack = await stackOn(from, context);
  await stack.up({ web: job("web", "a"), shop: variable("own") });
  await stack.sh(stepsUnder("Move to")[0], { NEW_ADDRESS: to.address, NEW_TOKEN: to.token });
  for (const nomad of [from, to]) {
    expect([await textOn(nomad), (await byHand(nomad).get("web")).Stop]).toEqual(["own", false]);
  }

  // The address now comes from the environment, and leads to a cluster that has a variable of the same path.
  await from.api("PUT", "/v1/var/shop", { Items: { text: "theirs" } });
  const environmentOf = ({ address, token }: NomadAgent) => ({ NOMAD_ADDR: address, NOMAD_TOKEN: token });
  await stack.sh(
    "pulumi config rm-all nomad:address nomad:secretId; pulumi up --yes --skip-preview",
    environmentOf(to),
  );
  const failure = await failureOf(stack.sh("pulumi up --refresh --yes --skip-preview >&2", environmentOf(from)));
  expect([failure, await textOn(from)]).toEqual([expect.stringContaining("another cluster"), "theirs"]);
});
