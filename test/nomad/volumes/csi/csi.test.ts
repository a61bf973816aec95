import { beforeAll, describe, expect, test } from "vitest";
import { useNomad } from "../../../support/agents.ts";
import { inClear, Provider, type Saved, settingsFor, useProvider } from "../../../support/driver.ts";
import { eventually, failureOf } from "../../../support/eventually.ts";
import { fetchStored, runLifecycle, scenariosIn } from "../../../support/lifecycle.ts";
import { startProxy } from "../../../support/proxy.ts";
import { amending, nodeIdOf, reader, writer } from "../../support/fixtures.ts";
import { pluginId, startCsiPlugin } from "./start.ts";

const agent = await useNomad();
const provider = await useProvider("nomad", agent);

const volume = (name: string, more = {}) => ({ volumeId: name, name, pluginId, capabilities: [writer], ...more });
const stored = (id: string) => fetchStored(agent, `/v1/volume/csi/${id}`);
const call = (method: string, request: object) => expect.objectContaining({ method, ...request });

// Both start before the plugin does, as they would in a program that also deploys it.
const early = provider.create("CsiVolume", volume("early"));
const registration = volume("registered-early", { externalId: "disk-early" });
const registeredEarly = provider.create("CsiVolumeRegistration", registration);
const healthy = provider.invoke("getPlugin", { pluginId, waitForHealthy: true });
await eventually(() => expect(JSON.stringify(provider.logs)).toContain("no CSI plugin named"));
const calls = await startCsiPlugin(agent);
beforeAll(() => Promise.all([early, registeredEarly, healthy]));

test.each(scenariosIn(import.meta.glob("./scenarios/*.ts")))("the lifecycle of $name", async ({ name, load }) => {
  await runLifecycle(provider, await (await load())(agent, name));
});

test("a volume that was registered while its plugin started can be updated", async () => {
  await (await registeredEarly).up({ ...registration, capabilities: [reader] });
  expect((await stored("registered-early")).RequestedCapabilities).toMatchObject([{ AccessMode: reader.accessMode }]);
  await (await registeredEarly).destroy();
});

test("a volume waits for its plugin, and tells what the plugin said", async () => {
  expect((await early).logged()).toContain("waiting");
  // The create needs only the controller, which may have been healthy before the node was.
  await (await early).refresh();
  expect((await early).outputs).toMatchObject({
    externalId: "ext-early",
    capacity: 2 ** 20,
    context: { made: "here" },
    pluginProvider: "paper.example",
    pluginProviderVersion: "1.2.3",
    controllersHealthy: 1,
    schedulable: true,
  });
});

test("a volume whose plugin never comes says what it waits for", async () => {
  await using own = await Provider.start("nomad", settingsFor("nomad", agent));
  const lost = own.resource("CsiVolume");
  const failure = failureOf(lost.up(volume("lost", { pluginId: "typo" })));
  await eventually(() => expect(lost.logged()).toContain("no CSI plugin named: typo"));
  await own.cancel();
  expect(await failure).toMatch(/cancelled/);
  expect(lost.saved).toBeUndefined();
});

test("the functions describe the plugin and its volumes", async () => {
  expect(await healthy).toMatchObject({
    pluginProvider: "paper.example",
    pluginProviderVersion: "1.2.3",
    nodesHealthy: 1,
    nodes: [{ name: await nodeIdOf(agent), healthy: true, healthyDescription: "healthy" }],
  });
  expect((await provider.invoke("getPlugins")).plugins).toMatchObject([
    { id: pluginId, provider: "paper.example", controller_required: "true", nodes_healthy: "1" },
  ]);
  expect((await provider.invoke("getVolumes", { pluginId })).volumes).toContainEqual(
    expect.objectContaining({ id: "early", external_id: "ext-early", schedulable: "true", attachement_mode: "" }),
  );
  expect((await provider.invoke("getVolumes", { pluginId: "other" })).volumes).toEqual([]);
  await expect(provider.invoke("getPlugin", { pluginId: "other" })).rejects.toThrow('there is no CSI plugin "other"');
});

test("the plugin gets the real secrets and flags, also after a refresh", async () => {
  const inputs = volume("keyed", { secrets: { key: "made-up-secret" }, mountOptions: { mountFlags: ["noatime"] } });
  const keyed = await provider.create("CsiVolume", inputs);
  await keyed.refresh();
  await keyed.up({ ...inputs, capacityMin: "1GiB" });
  expect(inClear(keyed.saved)).not.toMatch(/made-up-secret|REDACTED/);
  const secrets = { key: "made-up-secret" };
  expect(await calls()).toContainEqual(call("CreateVolume", { secrets, uses: [{ mount: { flags: ["noatime"] } }] }));
  expect(await calls()).toContainEqual(call("ControllerExpandVolume", { id: "ext-keyed", secrets }));

  const imported = await provider.import("CsiVolume", "keyed@default");
  expect(JSON.stringify(imported.saved)).not.toContain("REDACTED");
  await expect(imported.preview({ ...imported.inputs, capacityMin: "2GiB" })).rejects.toThrow("would erase them");
  expect((await imported.up({ ...inputs, capacityMin: "1024MiB" })).op).toBe("update");
});

describe("a change that Nomad would refuse", () => {
  const inputs = volume("fixed", { capacityMin: "2GiB", parameters: { tier: "fast" } });

  test.each([
    [{ name: "other" }, "name cannot be changed"],
    [{ parameters: { tier: "slow" } }, "parameters cannot be changed"],
    [{ capacityMin: "1GiB", capacityMax: "1GiB" }, "cannot shrink"],
    [{ snapshotId: "snap-9" }, "snapshotId cannot be changed"],
  ])("fails at preview and destroys nothing: %j", async (change, message) => {
    const fixed = await provider.create("CsiVolume", { ...inputs, adopt: true });
    await expect(fixed.preview({ ...inputs, ...change })).rejects.toThrow(message);
    await expect(fixed.up({ ...inputs, ...change })).rejects.toThrow(message);
    expect(await calls()).not.toContainEqual(call("DeleteVolume", { id: "ext-fixed" }));
  });
});

test("leaving out what Nomad keeps, and sizes that the bridged provider rounded, are no change", async () => {
  const inputs = volume("kept", { capacityMin: "10GB", parameters: { tier: "fast" }, snapshotId: "snap-1" });
  const kept = await provider.create("CsiVolume", inputs);
  const saved = kept.saved as Saved;
  kept.saved = { ...saved, outputs: { ...saved.outputs, capacityMin: "9.3 GiB" } };
  expect((await kept.preview(inputs)).op).toBe("same");
  expect((await (await provider.import("CsiVolume", "kept@default")).preview(volume("kept"))).op).toBe("same");
});

test("a registration can be expanded, and its delete never reaches the storage", async () => {
  const inputs = volume("known", { externalId: "disk-9" });
  const known = await provider.create("CsiVolumeRegistration", inputs);
  await known.up({ ...inputs, capacityMin: "1GiB", capacityMax: "2GiB", deregisterOnDestroy: false });
  const owners = ["CsiVolume", "CsiVolumeRegistration", "ExternalVolume", "Volume"];
  const lists = await Promise.all(owners.map((type) => provider.list(type, { prefix: "known" })));
  expect(lists.map((list) => list.length)).toEqual([0, 1, 0, 0]);

  await known.destroy();
  expect(await stored("known")).toMatchObject({ Capacity: 2 ** 30, RequestedCapacityMax: 2 ** 31 });
  await provider.configure();
  await (await provider.import("CsiVolumeRegistration", "known@default")).destroy();
  expect(await stored("known")).toBeUndefined();
  expect(await calls()).not.toContainEqual(call("DeleteVolume", { id: "disk-9" }));
});

test("a Volume's single access mode is a capability, and moving to its successor keeps the volume", async () => {
  const { capabilities, ...base } = volume("legacy", { externalId: "disk-7" });
  const legacy = await provider.create("Volume", { ...base, ...writer });
  expect(await legacy.refresh()).toEqual([]);
  await legacy.up({ ...base, ...reader });
  expect(await stored("legacy")).toMatchObject({ RequestedCapabilities: [{ AccessMode: reader.accessMode }] });

  await provider.create("CsiVolumeRegistration", { ...base, capabilities, secrets: {}, adopt: true });
  await legacy.destroy();
  expect(await stored("legacy")).toMatchObject({ RequestedCapabilities: [{ AccessMode: writer.accessMode }] });
});

test("volumes of one ID stay apart by namespace, and one destroy removes a namespace with its volume", async () => {
  const namespace = await provider.create("Namespace", { name: "dock" });
  await provider.create("CsiVolume", volume("twin"));
  const docked = await provider.create("CsiVolume", volume("twin", { name: "docked", namespace: "dock" }));
  expect((await provider.list("CsiVolume", { prefix: "twin" })).map(({ id }) => id)).toEqual([
    "twin@default",
    "twin@dock",
  ]);
  expect((await provider.import("CsiVolume", "twin@dock")).outputs.externalId).toBe("ext-docked");

  const destroying = namespace.destroy();
  await eventually(() => expect(namespace.logged()).toContain("has volumes"));
  await Promise.all([docked.destroy(), destroying]);
  expect(await fetchStored(agent, "/v1/namespace/dock")).toBeUndefined();
  expect(await stored("twin")).toMatchObject({ ExternalID: "ext-twin" });
});

test("storage that the same run registers under another ID is not destroyed", async () => {
  const before = await provider.create("CsiVolume", volume("before"));
  await provider.create("CsiVolumeRegistration", volume("after", { externalId: before.outputs.externalId }));
  await before.destroy();
  expect(await stored("before")).toBeUndefined();
  expect(await calls()).not.toContainEqual(call("DeleteVolume", { id: "ext-before" }));
});

test("storage is destroyed only after the last allocation has let go of it", async () => {
  // raw_exec cannot mount a CSI volume, so the claim is added to Nomad's answers.
  await using proxy = await startProxy(agent);
  proxy.fault = amending(agent, "/v1/volume/csi/", {
    Allocations: [{ ID: "0123456789" }],
    AccessMode: writer.accessMode,
    AttachmentMode: writer.attachmentMode,
  });
  await using viaProxy = await Provider.start("nomad", settingsFor("nomad", proxy));
  const busy = await viaProxy.create("CsiVolume", volume("busy"));
  await expect(busy.preview(volume("busy", { mountOptions: { fsType: "xfs" } }))).rejects.toThrow("while it is in use");
  await expect(busy.preview(volume("busy", { capabilities: [reader] }))).rejects.toThrow("cannot be removed");
  // A volume in use is refused any mount options but those that Nomad holds, and their absence is not those.
  await busy.up(volume("busy", { capabilities: [reader, writer], capacityMin: "1GiB" }));
  const [sent] = JSON.parse(String(proxy.requests.findLast(({ method }) => method === "PUT")?.body)).Volumes;
  expect([sent.MountOptions, (await stored("busy")).MountOptions]).toEqual([{}, { FSType: "", MountFlags: null }]);
  const { capabilities, ...spelled } = volume("spelled", { externalId: "disk-5", ...writer });
  const legacy = await viaProxy.create("Volume", spelled);
  await expect(legacy.preview({ ...spelled, ...reader })).rejects.toThrow("cannot be removed");

  const destroying = busy.destroy();
  await eventually(() => expect(busy.logged()).toContain("in use by allocations (01234567)"));
  expect(await calls()).not.toContainEqual(call("DeleteVolume", { id: "ext-busy" }));
  proxy.fault = undefined;
  await destroying;
  expect(await calls()).toContainEqual(call("DeleteVolume", { id: "ext-busy" }));
});

test("an imported volume is not updated until its secrets are given, since Nomad would erase them", async () => {
  const inputs = volume("secretive", { capacityMin: "1GiB" });
  await provider.create("CsiVolume", { ...inputs, secrets: { key: "hunter2" } });
  const imported = await provider.import("CsiVolume", "secretive@default");
  await imported.refresh();
  const grown = { ...inputs, capacityMin: "2GiB" };
  await expect(imported.preview(grown)).rejects.toThrow("Set secrets");
  await expect(imported.up(grown)).rejects.toThrow("Set secrets");
  await imported.up({ ...grown, secrets: { key: "hunter2" } });
  expect(await stored("secretive")).toMatchObject({ Capacity: 2 * 2 ** 30 });
  expect((await imported.up({ ...inputs, capacityMin: "3GiB" })).op, "once they are known").toBe("update");
});
