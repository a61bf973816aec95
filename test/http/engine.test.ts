/** How a run ends depends on what the engine sends and how long it waits, so these go through the real one. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { jwtIssuer, makePolicy, makeRole } from "../consul/acl/support.ts";
import { stopAfterAll, useConsul } from "../support/agents.ts";
import { eventually, failureOf } from "../support/eventually.ts";
import { startProxy } from "../support/proxy.ts";
import { declareResource, useStack } from "../support/pulumi.ts";

const agent = await useConsul();
const proxy = await stopAfterAll(startProxy(agent));
const { config, issue } = jwtIssuer();
await makePolicy(agent, "admin", 'acl = "write"');
await makeRole(agent, "admin", { Policies: [{ Name: "admin" }] });
await agent.api("PUT", "/v1/acl/auth-method", { Name: "ci", Type: "jwt", Config: config });
await agent.api("PUT", "/v1/acl/binding-rule", { AuthMethod: "ci", BindType: "role", BindName: "admin" });

const names = ["one", "two"];
const { stack } = await useStack({
  consul: { address: proxy.address, token: "" },
  config: {
    "consul:authJwt": { value: JSON.stringify({ authMethod: "ci", bearerToken: issue("shop") }), secret: true },
  },
  program() {
    for (const name of names) declareResource("consul:index/aclPolicy:AclPolicy", name, { name, rules: "" });
  },
});
const sent = (path: string) => proxy.requests.filter(({ method, url }) => method !== "GET" && url.startsWith(path));

test("one Ctrl-C leaves slow writes in the state, and no run leaves a login behind", async () => {
  const [interrupt, interrupted] = [new AbortController(), Promise.withResolvers<void>()];
  const late = interrupted.promise.then(() => sleep(5000));
  proxy.fault = async ({ method }) => void (method === "PUT" && (await late));
  const failure = failureOf(stack.up({ signal: interrupt.signal }));
  await eventually(() => expect(sent("/v1/acl/policy")).toHaveLength(names.length));
  interrupt.abort();
  interrupted.resolve();
  expect(await failure).toMatch(/cancel/);

  expect((await stack.up()).summary.resourceChanges).toEqual({ same: names.length + 1 });
  await stack.destroy();
  expect(sent("/v1/acl/login").length).toBeGreaterThan(1);
  expect(await agent.api("GET", "/v1/acl/tokens?authmethod=ci")).toEqual([]);
});
