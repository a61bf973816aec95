/** What is the same cluster, and what is not. */
import { randomUUID } from "node:crypto";
import { expect, type TestContext, test } from "vitest";
import { byHand } from "../nomad/jobs/jobs.ts";
import { type Agent, startConsul, startNomad } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { fetchStored } from "../support/lifecycle.ts";
import { startProxy } from "../support/proxy.ts";

async function kept<T extends { stop(): Promise<unknown> }>({ onTestFinished }: TestContext, starting: Promise<T>) {
  const started = await starting;
  onTestFinished(async () => void (await started.stop()));
  return started;
}

const variable = (text: string) => ({ path: "shop", items: { text } });
const keys = (value: string) => ({ keys: [{ path: "shop", value, delete: true }] });

/** A token that may not read the servers' IDs. */
async function weakToken(nomad: Agent): Promise<string> {
  const Rules =
    'namespace "default" {\n variables {\n path "*" { capabilities = ["read", "write", "destroy"] }\n }\n }';
  await nomad.api("POST", "/v1/acl/policy/weak", { Name: "weak", Rules });
  return (await nomad.api("POST", "/v1/acl/token", { Type: "client", Policies: ["weak"] })).SecretID;
}

async function replaceKeys(nomad: Agent) {
  const earlier = await nomad.api<{ KeyID: string }[]>("GET", "/v1/operator/keyring/keys");
  await nomad.api("PUT", "/v1/operator/keyring/rotate?now=true&full=true");
  for (const { KeyID } of earlier) await eventually(() => nomad.api("DELETE", `/v1/operator/keyring/key/${KeyID}`));
}

async function writeUntil(nomad: Agent, index: number) {
  const { ModifyIndex } = await nomad.api("PUT", "/v1/var/filler", { Items: { text: randomUUID() } });
  if (ModifyIndex < index) await writeUntil(nomad, index);
}

const scheduling = { client: false, config: { server: { num_schedulers: 1 } } };

test.concurrent("new keys, a new token and new servers are the same Nomad, even with no refresh between", async (context) => {
  const [first, second] = await Promise.all([0, 1].map(() => kept(context, startNomad(scheduling))));
  await using provider = await Provider.start("nomad", settingsFor("nomad", first, await weakToken(first)));
  const resource = await provider.create("Variable", variable("a"));
  const { saved } = resource;

  await replaceKeys(first);
  await provider.configure(settingsFor("nomad", first, await weakToken(first)));
  expect((await resource.up(variable("b"))).op).toBe("update");

  const snapshot = await (await first.fetch("GET", "/v1/operator/snapshot")).arrayBuffer();
  const headers = { "X-Nomad-Token": second.token };
  await fetch(`${second.address}/v1/operator/snapshot`, { method: "PUT", headers, body: snapshot });
  await provider.configure(settingsFor("nomad", second, first.token));
  resource.saved = saved;
  await eventually(async () => expect((await resource.up(variable("c"))).op).toBe("update"));
});

test.concurrent("a Nomad that was rebuilt at the same address is another, also to a weak token", async (context) => {
  const lost = await startNomad({ client: false });
  await using provider = await Provider.start("nomad", settingsFor("nomad", lost, await weakToken(lost)));
  const resource = await provider.create("Variable", variable("a")).finally(lost.stop);

  const rebuilt = await kept(context, startNomad({ client: false, ports: lost.ports }));
  for (let count = 0; count < 20; count++) await byHand(rebuilt).namespace(`busy-${count}`);
  await provider.configure(settingsFor("nomad", rebuilt, await weakToken(rebuilt)));
  await expect(resource.preview(variable("a"))).rejects.toThrow("nomad:acceptNewCluster");
  await expect(provider.create("Variable", { ...variable("a"), path: "new" })).rejects.toThrow("another cluster");
});

test.concurrent("a Nomad with a new key is another, even if an object there has the recorded index", async (context) => {
  const [own, twin] = await Promise.all([0, 1].map(() => kept(context, startNomad({ client: false }))));
  await using provider = await Provider.start("nomad", settingsFor("nomad", own));
  const indexOf = async (nomad: Agent) => (await nomad.api("GET", "/v1/namespace/shop")).CreateIndex;
  await Promise.all([own, twin].map((nomad) => writeUntil(nomad, 50)));
  const resource = await provider.create("Namespace", { name: "shop" });
  await byHand(twin).namespace("shop");
  expect(await indexOf(twin)).toBe(await indexOf(own));

  await twin.api("PUT", "/v1/operator/keyring/rotate?now=true");
  await provider.configure(settingsFor("nomad", twin));
  await expect(resource.destroy()).rejects.toThrow("another cluster");
});

test.concurrent("a rebuilt cluster is bootstrapped again once it is accepted", async (context) => {
  const [lost, secretId] = [await startNomad({ client: false, acl: "fresh" }), randomUUID()];
  await using provider = await Provider.start("nomad", { address: lost.address, secretId });
  const bootstrap = await provider.create("AclBootstrap", { secretId }).finally(lost.stop);

  const rebuilt = await kept(context, startNomad({ client: false, acl: "fresh", ports: lost.ports }));
  await provider.configure({ address: rebuilt.address, secretId, acceptNewCluster: true });
  expect((await bootstrap.preview({ secretId })).op).toBe("replace");
  await bootstrap.up({ secretId });
  const self = await fetch(`${rebuilt.address}/v1/acl/token/self`, { headers: { "X-Nomad-Token": secretId } });
  expect(await self.json()).toMatchObject({ Type: "management", AccessorID: bootstrap.id });
});

test.concurrent.for([true, false])(
  "a Consul that was rebuilt under a new name can be accepted (CA: %s)",
  async (enabled, context) => {
    const config = { connect: { enabled } };
    const lost = await startConsul({ config });
    await using provider = await Provider.start("consul", settingsFor("consul", lost));
    const refreshed = await provider.create("Keys", keys("a"));
    const destroyed = Object.assign(provider.resource("Keys"), { saved: refreshed.saved });
    await lost.stop();

    const rebuilt = await kept(context, startConsul({ config, ports: lost.ports, datacenter: "west" }));
    await rebuilt.api("PUT", "/v1/kv/shop", "theirs");
    await provider.configure(settingsFor("consul", rebuilt));
    await expect(refreshed.refresh()).rejects.toThrow("consul:acceptNewCluster");
    await provider.configure({ ...settingsFor("consul", rebuilt), acceptNewCluster: true });
    expect(await refreshed.refresh()).toBe("gone");
    await destroyed.destroy();
    expect(await fetchStored(rebuilt, "/v1/kv/shop")).toBeDefined();
    await expect(refreshed.up(keys("a"))).rejects.toThrow("already has");
  },
);

test.concurrent.for(["nomad", "consul"] as const)(
  "a failure of a run's first request leaves %s guarded",
  async (name, context) => {
    const [start, type, inputs] = name === "nomad" ? [startNomad, "Variable", variable] : [startConsul, "Keys", keys];
    const [own, other] = await Promise.all([0, 1].map(() => kept(context, start({ client: false }))));
    await using proxy = await startProxy(own);
    await using provider = await Provider.start(name, settingsFor(name, proxy));
    proxy.breakNext(/./, { status: 503 });
    const resource = await provider.create(type, inputs("a"));

    proxy.target = other.address;
    proxy.breakNext(/./, { status: 503 });
    await provider.configure(settingsFor(name, proxy, other.token));
    await expect(resource.destroy()).rejects.toThrow("another cluster");
  },
);
