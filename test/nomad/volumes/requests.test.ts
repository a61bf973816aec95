/** The inputs that go into a volume's requests and never come back. */
import { expect, test } from "vitest";
import { stopAfterAll, useNomad } from "../../support/agents.ts";
import { inClear, secret, useProvider } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { writer } from "../support/fixtures.ts";
import { pluginId, startCsiPlugin } from "./csi/start.ts";

const agent = await useNomad();
const calls = await startCsiPlugin(agent);
const proxy = await stopAfterAll(startProxy(agent));
const provider = await useProvider("nomad", proxy);

const writes = () =>
  proxy.requests.filter(({ method }) => method === "PUT").map(({ body }) => JSON.parse(String(body)));
const csi = (name: string, more: object) => ({ volumeId: name, name, pluginId, capabilities: [writer], ...more });

test("write-only secrets and flags reach the plugin, are in no output, and change with their version", async () => {
  const inputs = (key: string, version: number, more = {}) =>
    csi("keyed", {
      secretsWo: { key },
      secretsWoVersion: version,
      mountOptions: { mountFlagsWo: [`password=${key}`], mountFlagsWoVersion: version },
      ...more,
    });
  const keyed = await provider.create("CsiVolume", inputs("first-secret", 1));
  const secrets = { key: "first-secret" };
  expect(await calls()).toMatchObject([{ secrets, uses: [{ mount: { flags: ["password=first-secret"] } }] }]);
  expect(await keyed.refresh()).toEqual([]);
  await keyed.up(inputs("first-secret", 1, { capacityMin: "1GiB" }));
  expect(await calls()).toContainEqual(expect.objectContaining({ method: "ControllerExpandVolume", secrets }));
  expect(JSON.stringify(keyed.outputs) + inClear(keyed.saved)).not.toMatch(/first-secret|REDACTED/);

  expect((await keyed.preview(inputs("second-secret", 1, { capacityMin: "1GiB" }))).op).toBe("same");
  await keyed.up(inputs("second-secret", 2, { capacityMin: "1GiB" }));
  const sent = { Secrets: { key: "second-secret" }, MountOptions: { MountFlags: ["password=second-secret"] } };
  expect(writes().at(-1).Volumes).toMatchObject([sent]);

  const imported = await provider.import("CsiVolume", "keyed@default");
  await imported.up(inputs("second-secret", 1, { capacityMin: "2GiB" }));
  expect(writes().at(-1).Volumes).toMatchObject([sent]);
  await expect(keyed.up(inputs("a", 3, { secrets }))).rejects.toThrow("secrets and secretsWo exclude each other");
});

test("the state of 0.2.0, where secretsWo was JSON text, opens with no change", async () => {
  const inputs = csi("older", { secretsWo: { key: "first-secret" }, secretsWoVersion: 1 });
  const older = await provider.create("CsiVolume", inputs);
  const text = secret('{"key":"first-secret"}');
  const saved = { ...older.saved, inputs: { ...older.saved.inputs, secretsWo: text } };
  older.saved = saved;
  expect(await older.refresh()).toEqual([]);
  expect(inClear(older.saved)).not.toContain("first-secret");
  expect((await older.preview(inputs)).op).toBe("same");
  await expect(older.preview({ ...inputs, secretsWo: text })).rejects.toThrow(/^secretsWo must be (a map|an object)/);

  older.saved = saved;
  await older.up({ ...inputs, capacityMin: "1GiB" });
  expect(writes().at(-1).Volumes).toMatchObject([{ Secrets: { key: "first-secret" } }]);
  older.saved = saved;
  await older.destroy();
  expect((await agent.fetch("GET", "/v1/volume/csi/older")).status).toBe(404);
});

test.each([
  ["CsiVolume", csi("made", {})],
  ["CsiVolumeRegistration", csi("registered", { externalId: "disk" })],
  ["DynamicHostVolume", { name: "host", pluginId: "mkdir", capabilities: [writer] }],
])("a %s asks to override Sentinel, and a change to that alone writes nothing", async (type, inputs) => {
  const volume = await provider.create(type, { ...inputs, policyOverride: true });
  expect(writes().at(-1).PolicyOverride).toBe(true);
  const { length } = writes();
  await volume.up(inputs);
  expect(writes()).toHaveLength(length);
});
