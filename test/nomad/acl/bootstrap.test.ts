import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { type Agent, oldVersions, startNomad } from "../../support/agents.ts";
import { inClear, Provider, settingsFor } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { startProxy } from "../../support/proxy.ts";

async function freshCluster(version?: string) {
  const agent = await startNomad({ acl: "fresh", client: false, version });
  return { ...agent, [Symbol.asyncDispose]: agent.stop };
}

const withoutToken = ({ address }: { address: string }) => Provider.start("nomad", { address });
const self = async (agent: Agent, secret: unknown) =>
  (await agent.fetch("GET", "/v1/acl/token/self", undefined, String(secret))).json();

describe.concurrent("AclBootstrap", () => {
  test.each([undefined, oldVersions.nomad])(
    "gives a token that stays in the state until the cluster is new (%s)",
    async (version) => {
      await using agent = await freshCluster(version);
      await using provider = await withoutToken(agent);
      const bootstrap = provider.resource("AclBootstrap");
      await bootstrap.preview({});
      await bootstrap.up({});
      const { accessorId, secretId } = bootstrap.outputs;
      expect(await self(agent, secretId)).toMatchObject({ AccessorID: accessorId, Type: "management" });
      expect(inClear(bootstrap.saved)).not.toContain(secretId);
      expect(await bootstrap.refresh()).toEqual([]);
      expect((await bootstrap.preview({ secretId })).op).toBe("same");
      await expect(bootstrap.preview({ secretId: randomUUID() })).rejects.toThrow("secretId cannot be changed");
      await expect(provider.create("AclBootstrap", {})).rejects.toThrow(/reset index: \d+.*acl-bootstrap-reset/);

      await using manager = await Provider.start("nomad", settingsFor("nomad", agent, String(secretId)));
      expect(await manager.list("AclBootstrap")).toEqual([{ id: accessorId, name: "bootstrap" }]);
      expect(await manager.list("AclToken")).toEqual([]);
      const imported = await manager.import("AclBootstrap", String(accessorId));
      expect(imported.outputs).toMatchObject({ accessorId, secretId });
      expect((await imported.preview({})).op).toBe("same");
      await imported.destroy();
      expect(await self(agent, secretId)).toMatchObject({ AccessorID: accessorId });

      await agent.fetch("DELETE", `/v1/acl/token/${accessorId}`, undefined, String(secretId));
      expect(await bootstrap.refresh()).toEqual([]);
      expect(bootstrap.logged("warning")).toContain("no longer accepts");

      await using rebuilt = await freshCluster(version);
      await provider.configure({ address: rebuilt.address });
      await expect(bootstrap.refresh()).rejects.toThrow("nomad:acceptNewCluster");
      await provider.configure({ address: rebuilt.address, acceptNewCluster: true });
      expect(await bootstrap.refresh()).toBe("gone");
      await bootstrap.up({});
      expect(await self(rebuilt, bootstrap.outputs.secretId)).toMatchObject({ Type: "management" });
    },
  );

  test("says how to turn ACLs on where they are off", async () => {
    const agent = await startNomad({ acl: "off", client: false });
    await using _ = { [Symbol.asyncDispose]: agent.stop };
    await using provider = await withoutToken(agent);
    await expect(provider.create("AclBootstrap", {})).rejects.toThrow("Set acl.enabled");
  });

  test("keeps a chosen secret when the reply is lost, and adopts a cluster that has it", async () => {
    await using agent = await freshCluster();
    await using proxy = await startProxy(agent);
    proxy.breakNext(/^POST /, "cut");
    await using provider = await withoutToken(proxy);
    const secretId = randomUUID();
    await expect(provider.create("AclBootstrap", { secretId: "hunter2" })).rejects.toThrow("must be a UUID");
    const bootstrap = await provider.create("AclBootstrap", { secretId: `${secretId}\n` });
    expect(await self(agent, secretId)).toMatchObject({ AccessorID: bootstrap.id });
    expect((await provider.create("AclBootstrap", { secretId })).id).toBe(bootstrap.id);
  });

  test("saves a generated secret when the connection stays down, and the next run finishes", async () => {
    await using agent = await freshCluster();
    let isDown = false;
    await using proxy = await startProxy(agent);
    proxy.fault = ({ method }) => (isDown ? "refuse" : method === "POST" ? "cut" : undefined);
    proxy.afterActing = ({ method }) => {
      isDown ||= method === "POST";
    };
    await using provider = await withoutToken(proxy);
    const bootstrap = provider.resource("AclBootstrap");
    const failure = failureOf(bootstrap.up({}));
    await eventually(() => expect(isDown).toBe(true));
    await provider.cancel();
    expect(await failure).toMatch(/cancelled/);
    const { secretId } = bootstrap.outputs;

    await using next = await withoutToken(agent);
    bootstrap.provider = next;
    await bootstrap.up({});
    expect(await self(agent, secretId)).toMatchObject({ AccessorID: bootstrap.outputs.accessorId, Type: "management" });
  });
});
