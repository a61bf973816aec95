import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { findTool } from "../../scripts/tools/index.ts";
import { byHand, type Stored } from "../nomad/jobs/jobs.ts";
import { type ConsulAgent, useConsul, useNomad } from "../support/agents.ts";
import { eventually } from "../support/eventually.ts";
import { inline, openStack } from "../support/pulumi.ts";
import { blocksOf, programOf } from "./pages.ts";

const [consul, other] = await Promise.all([useConsul(), useConsul()]);
const identity = { aud: ["consul.io"], ttl: "1h" };
const config = { consul: { token: consul.token, service_identity: identity, task_identity: identity } };
const nomad = await useNomad({ consulAddress: consul.address, config });

test("the guide's preview names its four mistakes, and none once they are fixed", {
  timeout: 400_000,
}, async (context) => {
  const [code = ""] = blocksOf("checks", "ts");
  const password = { value: "hunter2", secret: true };
  const { stack, stop } = await openStack({ nomad, consul, config: { password }, program: await programOf(code) });
  context.onTestFinished(stop);

  const { message } = await stack.preview().catch((error) => error);
  for (const line of blocksOf("checks", "text")[0]?.trim().split("\n") ?? [""]) expect(message).toContain(line.trim());

  const fixes = { comand: "command", _htp: "_http", pasword: "password", curency: "currency" };
  const fixed = Object.entries(fixes).reduce((text, [wrong, right]) => text.replace(wrong, right), code);
  const { stdout } = await stack.preview({ program: inline(await programOf(fixed)) });
  expect(stdout).toContain('Plan for job "till"');
  expect(stdout).not.toContain("warning");
});

async function accessIn(agent: ConsulAgent) {
  const get = (path: string) => agent.api<Stored>("GET", `/v1/acl/${path}`);
  const { Type, TokenLocality, Config } = await get("auth-method/nomad-workloads");
  const rules = (await get("binding-rules")).map((rule: Stored) => [rule.Selector, rule.BindType, rule.BindName]);
  const [{ Name }] = (await get("role/name/nomad-default-tasks")).Policies;
  const { Rules } = await get(`policy/name/${Name}`);
  return { Type, TokenLocality, Config, rules: rules.sort(), Name, Rules: Rules.replace(/\s+/g, " ").trim() };
}

test("the recipe makes what nomad setup consul does, and its job logs in", { timeout: 400_000 }, async (context) => {
  const program = await programOf(blocksOf("recipes/workload-identity", "ts")[0]);
  const { stack, stop } = await openStack({ nomad, consul, program });
  context.onTestFinished(stop);
  await eventually(async () => {
    const [{ ID }] = await nomad.api<Stored>("GET", "/v1/nodes");
    expect((await nomad.api<Stored>("GET", `/v1/node/${ID}`)).Attributes["consul.version"]).toBeDefined();
  });
  await stack.up();

  const [{ ID }] = await byHand(nomad).get("till", "/allocations");
  const file = await nomad.fetch("GET", `/v1/client/fs/cat/${ID}?path=server/local/currency`);
  expect(await file.text()).toBe("EUR");
  await eventually(async () => expect(await consul.api("GET", "/v1/catalog/service/till")).toHaveLength(1));
  const logins = await consul.api<Stored[]>("GET", "/v1/acl/tokens?authmethod=nomad-workloads");
  const granted = logins.map((token) => token.ServiceIdentities?.[0].ServiceName ?? token.Roles[0].Name);
  expect(granted.sort()).toEqual(["nomad-default-tasks", "till"]);

  const args = ["setup", "consul", "-y", "-jwks-url", `${nomad.address}/.well-known/jwks.json`];
  const env = { CONSUL_HTTP_ADDR: other.address, CONSUL_HTTP_TOKEN: other.token };
  await promisify(execFile)(await findTool("nomad"), args, { env });
  expect(await accessIn(consul)).toEqual(await accessIn(other));
  await stack.destroy();
});
