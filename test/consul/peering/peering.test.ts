import { expect, test } from "vitest";
import { type ConsulAgent, freePort, useConsul } from "../../support/agents.ts";
import { inClear, Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { fetchStored, runLifecycle, type Scenario } from "../../support/lifecycle.ts";
import { OF_THE_TOKEN, recordingScopes } from "../enterprise/tenants.ts";
import { losingFirstReply, tappedProvider } from "../kv/tap.ts";
import { startFront } from "../stand-in.ts";

const ports = [await freePort(), await freePort()];
const [west, east] = await Promise.all(
  ["west", "east"].map((datacenter, index) => useConsul({ datacenter, config: { ports: { grpc_tls: ports[index] } } })),
);
const [accepting, dialling] = [await useProvider("consul", west), await useProvider("consul", east)];

async function tokenFor(PeerName: string) {
  return (await west.api<{ PeeringToken: string }>("POST", "/v1/peering/token", { PeerName })).PeeringToken;
}

const onServer = (agent: ConsulAgent): Pick<Scenario, "stored" | "drift"> => ({
  stored: ({ id }) => fetchStored(agent, `/v1/peering/${id}`),
  async drift({ id }) {
    await agent.api("DELETE", `/v1/peering/${id}`);
    await eventually(async () => expect(await fetchStored(agent, `/v1/peering/${id}`)).toBeUndefined());
  },
});

test("two clusters peer, and the functions see it", async () => {
  const token = await accepting.create("PeeringToken", { peerName: "east" });
  const peeringToken = `${token.outputs.peeringToken}\r\n`;
  const inputs = { peerName: "west", peeringToken, meta: { env: "test" } };
  const peering = await dialling.create("Peering", inputs);
  expect(inClear([token.saved, peering.saved])).not.toContain(token.outputs.peeringToken);

  const { id: peerId } = await accepting.invoke("getPeering", { peerName: "east" });
  const status = {
    state: "ACTIVE",
    peerId,
    meta: { env: "test" },
    deletedAt: "",
    peerCaPems: [expect.stringContaining("BEGIN CERTIFICATE")],
    peerServerName: expect.stringContaining("server.west.peering"),
    peerServerAddresses: [`127.0.0.1:${ports[0]}`],
  };
  await eventually(async () => expect(await dialling.invoke("getPeering", { peerName: "west" })).toMatchObject(status));
  expect((await dialling.invoke("getPeerings")).peers).toMatchObject([{ name: "west", ...status }]);
  expect([await peering.refresh(), await token.refresh()]).toEqual([[], []]);
  expect(peering.outputs).toMatchObject(status);
  await expect(dialling.invoke("getPeering", { peerName: "south" })).rejects.toThrow('no peering named "south"');

  expect(await dialling.list("Peering")).toEqual([{ id: "west", name: "west" }]);
  expect([await dialling.list("PeeringToken"), await accepting.list("Peering")]).toEqual([[], []]);
  const imported = await dialling.import("Peering", "west");
  expect((await imported.up(inputs)).op).toBe("update");
  expect((await imported.preview(inputs)).op).toBe("same");
  expect(await imported.preview({ ...inputs, peeringToken: "other" })).toMatchObject({
    op: "replace",
    deleteFirst: true,
  });

  await using blind = await Provider.start("consul", settingsFor("consul", east, ""));
  imported.provider = blind;
  await expect(imported.refresh()).rejects.toThrow("Permission denied");

  await dialling.configure();
  const { saved } = peering;
  await peering.destroy();
  expect(await fetchStored(east, "/v1/peering/west")).toBeUndefined();
  peering.saved = saved;
  expect(await peering.refresh()).toBe("gone");
});

test("the lifecycle of Peering", async () => {
  // A token works once, so each one that the lifecycle uses up is followed by a new one.
  const inputs = { peerName: "cycle", peeringToken: await tokenFor("cycle"), meta: { env: "test" } };
  const { stored, drift } = onServer(east);
  await runLifecycle(dialling, {
    type: "Peering",
    rows: [{ inputs, stored: { Name: "cycle", Meta: { env: "test" } } }],
    stored,
    async drift(known) {
      await drift(known);
      inputs.peeringToken = await tokenFor("cycle-again");
    },
    unreadable: ["peeringToken"],
  });
});

test("the lifecycle of PeeringToken", () =>
  runLifecycle(accepting, {
    type: "PeeringToken",
    rows: [
      { inputs: { peerName: "north" }, stored: { Name: "north", State: "PENDING" } },
      {
        inputs: { peerName: "north", meta: { env: "test" }, serverExternalAddresses: ["127.0.0.1:1"] },
        stored: { Meta: { env: "test" } },
        replaces: true,
      },
    ],
    ...onServer(west),
    unreadable: ["serverExternalAddresses"],
  }));

test("a token carries its external addresses", async () => {
  const token = await accepting.create("PeeringToken", {
    peerName: "far",
    serverExternalAddresses: ["lb.internal:8503"],
  });
  expect(atob(String(token.outputs.peeringToken))).toContain("lb.internal:8503");
});

test("a peering whose reply is lost is found again, since its token works only once", async () => {
  await using tap = await tappedProvider(east, losingFirstReply);
  const peering = await tap.provider.create("Peering", { peerName: "again", peeringToken: await tokenFor("again") });
  expect(tap.writes).toHaveLength(1);
  expect(peering.outputs.peerId).toBe((await fetchStored(west, "/v1/peering/again")).ID);
});

test.each([
  { type: "PeeringToken", agent: west, inputs: async () => ({}) },
  { type: "Peering", agent: east, inputs: async () => ({ peeringToken: await tokenFor("from-retail") }) },
])("every call for a $type goes to its partition", async ({ type, agent, inputs }) => {
  const scopes = new Set<string>();
  await using front = await startFront(agent, recordingScopes(scopes));
  await using scoped = await Provider.start("consul", settingsFor("consul", front));
  const where = { peerName: "retail", partition: "retail" };
  const end = await scoped.create(type, { ...where, ...(await inputs()) });
  expect(await end.refresh()).toEqual([]);
  await scoped.invoke("getPeering", where);
  await scoped.invoke("getPeerings", { partition: "retail" });
  await end.destroy();
  expect([...scopes]).toEqual([`retail/${OF_THE_TOKEN}`]);
});

test("a partition is refused by a community server, and a proxy's bare refusal is not an empty list", async () => {
  const inputs = { peerName: "nowhere", partition: "retail" };
  await expect(accepting.create("PeeringToken", inputs)).rejects.toThrow(/needs? Consul Enterprise/);
  await using front = await startFront(west, async () => new Response(null, { status: 403 }));
  await using refused = await Provider.start("consul", settingsFor("consul", front));
  await expect(refused.list("Peering")).rejects.toThrow("403");
});
