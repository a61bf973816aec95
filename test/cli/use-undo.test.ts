/** `steppe use --undo` reads each stack's state for what the bridged providers cannot run. */
import { secret } from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { useConsul, useNomad } from "../support/agents.ts";
import { declareResource, inline, useStack } from "../support/pulumi.ts";
import { steppe } from "./command.ts";

const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
const project = await useStack({ nomad, consul });

/** Runs without the passphrase, since the check opens no secret. */
async function warningsOfUndo(env = {}): Promise<string[]> {
  const host = { cwd: project.directory, env: { ...project.env, PULUMI_CONFIG_PASSPHRASE: undefined, ...env } };
  const { out } = await steppe(["use", "--undo", "--json"], host);
  return JSON.parse(out).warnings;
}

function program() {
  const node = declareResource("consul:index/node:Node", "node", { name: "db", address: "192.0.2.1" });
  declareResource("nomad:index/namespace:Namespace", "plain", {});
  declareResource("nomad:index/aclPolicy:AclPolicy", "adopted", {
    rulesHcl: 'node { policy = "read" }',
    adopt: secret(true),
  });
  declareResource("nomad:index/variableItem:VariableItem", "item", { path: "a", key: "b", value: "c" });
  const check = { checkId: "ping", name: "ping", interval: "1m", timeout: "1s" };
  declareResource("consul:index/service:Service", "service", {
    node: node.name,
    checks: [{ ...check, grpc: "192.0.2.1:1" }],
  });
}

test("it names what each stack has of Steppe's additions, selected or not", async () => {
  await project.stack.setConfig("nomad:waitForReady", { value: "1m" });
  await project.stack.up({ program: inline(program) });
  await project.cli("stack", "init", "empty");
  const used = "nomad.VariableItem, nomad.AclPolicy.adopt, nomad.Provider.waitForReady, consul.Service.checks.grpc";
  expect(await warningsOfUndo()).toEqual([expect.stringContaining(`stack dev uses ${used}, which only Steppe has`)]);
});

test("it says so when the stacks cannot be read", async () => {
  expect(await warningsOfUndo({ PULUMI_BACKEND_URL: "file:///dev/null/state" })).toEqual([
    expect.stringMatching(/^the stacks could not be checked .*dev\/null/),
  ]);
});
