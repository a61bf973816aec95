import { randomUUID } from "node:crypto";
import { test } from "vitest";
import { startConsul } from "../../support/agents.ts";
import { inClear, Provider } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { newerAcls } from "../enterprise/newer.ts";
import { startFront } from "../stand-in.ts";

const BOOTSTRAP = /^PUT \/v1\/acl\/bootstrap/;

/** A cluster that has not been bootstrapped, and a provider that has no token for it. */
async function freshCluster({ isNewer = false } = {}) {
  const agent = await startConsul({ acl: "fresh" });
  const front = await startFront(agent, isNewer ? newerAcls() : undefined);
  const proxy = await startProxy(front);
  const provider = await Provider.start("consul", { address: proxy.address });
  return {
    front,
    proxy,
    provider,
    bootstrap: provider.resource("AclBootstrap"),
    attempts: () => front.calls.filter(({ path }) => path.endsWith("/bootstrap")).length,
    [Symbol.asyncDispose]: async () =>
      void (await Promise.all([provider, proxy, front, agent].map((part) => part.stop()))),
  };
}

test.concurrent("the first token manages the cluster, is imported, and outlives its resource", async ({ expect }) => {
  await using cluster = await freshCluster();
  const { provider, bootstrap, front } = cluster;
  await bootstrap.preview({});
  expect(front.calls.filter(({ method }) => method !== "GET")).toEqual([]);
  await bootstrap.up({});
  const { accessorId, secretId } = bootstrap.outputs;
  expect(inClear(bootstrap.saved)).not.toContain(secretId);
  expect(await bootstrap.refresh()).toEqual([]);
  expect((await bootstrap.preview({})).op).toBe("same");
  await expect(provider.create("AclBootstrap", {})).rejects.toThrow(/write \d+ to the file acl-bootstrap-reset/);

  await bootstrap.destroy();
  await provider.configure({ address: front.address, token: secretId });
  await provider.create("AclPolicy", { rules: "" });
  expect(await provider.list("AclToken")).toEqual([]);
  expect(await provider.list("AclBootstrap")).toEqual([{ id: accessorId, name: "bootstrap" }]);
  const imported = await provider.import("AclBootstrap", String(accessorId));
  expect(imported.outputs).toMatchObject({ accessorId, secretId });
  expect((await imported.preview({})).op).toBe("same");
});

test.concurrent("it waits for the ACL system, and says when Consul 1.14 ignores a chosen secret", async ({
  expect,
}) => {
  await using cluster = await freshCluster();
  const { bootstrap, front, proxy } = cluster;
  const notReady = { status: 500, body: "The ACL system is currently in legacy mode." };
  proxy.breakNext(BOOTSTRAP, notReady, notReady);
  const inputs = { secretId: randomUUID() };
  await bootstrap.up(inputs);
  expect(bootstrap.logged("warning")).toContain("Consul 1.15 or newer");
  expect((await front.fetch("GET", "/v1/acl/roles", undefined, String(bootstrap.outputs.secretId))).status).toBe(200);
  expect((await bootstrap.preview(inputs)).op).toBe("same");
});

test.concurrent("on Consul 1.14 a lost reply is not retried, and the reset is explained", async ({ expect }) => {
  await using cluster = await freshCluster();
  cluster.proxy.breakNext(BOOTSTRAP, "cut");
  await expect(cluster.bootstrap.up({})).rejects.toThrow("acl-bootstrap-reset");
  expect(cluster.attempts()).toBe(1);
  await expect(cluster.bootstrap.up({})).rejects.toThrow(/write \d+ to the file acl-bootstrap-reset/);
});

test.concurrent("where Consul takes a chosen secret, a lost reply loses nothing", async ({ expect }) => {
  await using cluster = await freshCluster({ isNewer: true });
  cluster.proxy.breakNext(BOOTSTRAP, "cut");
  const secretId = randomUUID();
  await cluster.bootstrap.up({ secretId });
  expect(cluster.bootstrap.outputs).toMatchObject({ secretId, accessorId: expect.stringMatching(/-/) });
  expect(cluster.attempts()).toBe(1);
});

test.concurrent("nor does it when the token cannot be looked up until the next run", async ({ expect }) => {
  await using cluster = await freshCluster({ isNewer: true });
  const { bootstrap, front, proxy } = cluster;
  proxy.fault = ({ method, url }) => {
    if (!url.startsWith("/v1/acl/")) return undefined;
    return method === "GET" ? { status: 400, body: "the proxy refuses" } : "cut";
  };
  await expect(bootstrap.up({})).rejects.toThrow("the connection broke");
  proxy.fault = undefined;
  await bootstrap.up({});
  const self = await front.fetch("GET", "/v1/acl/token/self", undefined, String(bootstrap.outputs.secretId));
  expect(await self.json()).toMatchObject({ AccessorID: bootstrap.outputs.accessorId });
});

test.concurrent("it stays in the state when its token is revoked", async ({ expect }) => {
  await using cluster = await freshCluster();
  const { bootstrap, front } = cluster;
  await bootstrap.up({});
  const { accessorId, secretId } = bootstrap.outputs;
  const made = await front.fetch("PUT", "/v1/acl/token", { Policies: [{ Name: "global-management" }] }, secretId);
  const revoked = await front.fetch("DELETE", `/v1/acl/token/${accessorId}`, undefined, (await made.json()).SecretID);
  expect(revoked.ok).toBe(true);
  expect(await bootstrap.refresh()).toEqual([]);
  expect(bootstrap.logged("warning")).toContain("no longer accepts the bootstrap token");
  expect((await bootstrap.up({})).op).toBe("same");
});
