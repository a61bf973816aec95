import { expect, test } from "vitest";
import { useConsul } from "../support/agents.ts";
import { Provider, secret, useProvider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { startProxy } from "../support/proxy.ts";

const agent = await useConsul({ config: { node_meta: { rack_name: "a" } } });
const provider = await useProvider("consul", agent);

test("a function takes a Python dictionary's keys, and leaves a map's alone", async () => {
  const namesWith = async (options) => (await provider.invoke("getNodes", { queryOptions: [options] })).nodeNames;
  await eventually(async () =>
    expect(await namesWith({ node_meta: { rack_name: "a" }, allow_stale: true })).toHaveLength(1),
  );
  expect(await namesWith(secret({ node_meta: { rack_name: "b" } }))).toEqual([]);
  await expect(namesWith({ node_mata: {} })).rejects.toThrow("node_mata is not a known property");
});

test("so does a provider's setting", async () => {
  await using proxy = await startProxy(agent);
  const authJwt = JSON.stringify({ auth_method: "ci", bearer_token: "jwt", meta: { run_id: "7" } });
  await using loggingIn = await Provider.start("consul", { address: proxy.address, authJwt });
  await expect(loggingIn.invoke("getDatacenters")).rejects.toThrow("/v1/acl/login");
  expect(JSON.parse(proxy.requests[0].body)).toEqual({ AuthMethod: "ci", BearerToken: "jwt", Meta: { run_id: "7" } });
});
