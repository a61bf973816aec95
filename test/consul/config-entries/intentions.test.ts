import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { putEntry, storedEntry } from "./support.ts";

const agent = await useConsul();
const [provider, other] = await Promise.all([useProvider("consul", agent), useProvider("consul", agent)]);

const allow = (sourceName: string, destinationName: string) => ({ sourceName, destinationName, action: "allow" });
const stored = (name: string) => storedEntry(agent, "service-intentions", name);
const callersOf = async (name: string) =>
  (await stored(name))?.Sources.map(({ Name, Peer }: Record<string, string>) =>
    Peer ? `${Peer}/${Name}` : Name,
  ).sort();

test("two stacks that write to one destination at once lose nothing", async () => {
  const [porters, zebras] = ["porter", "zebra"].map((name) => Array.from({ length: 10 }, (_, index) => name + index));
  const [first, second] = await Promise.all([
    Promise.all(porters.map((name) => provider.create("ServiceIntention", allow(name, "till")))),
    Promise.all(zebras.map((name) => other.create("ServiceIntention", allow(name, "till")))),
  ]);
  expect(await callersOf("till")).toEqual([...porters, ...zebras]);

  await Promise.all([
    ...first.map((each) => each.destroy()),
    ...zebras.slice(0, 5).map((_, index) => second[index].destroy()),
  ]);
  expect(await callersOf("till")).toEqual(zebras.slice(5));
  await Promise.all(second.map((each) => each.destroy()));
  expect(await stored("till")).toBeUndefined();
});

test("the entry's labels, and a peer's service of the same name, are left alone", async () => {
  const Sources = [{ Name: "web", Peer: "west", Action: "deny" }];
  await putEntry(agent, "service-intentions", "mill", { Sources, Meta: { by: "hand" } });
  const intention = await provider.create("ServiceIntention", allow("web", "mill"));
  expect(await callersOf("mill")).toEqual(["web", "west/web"]);
  expect((await provider.import("ServiceIntention", "web/mill?sourcePeer=west")).inputs).toEqual({
    ...allow("web", "mill"),
    sourcePeer: "west",
    action: "deny",
  });
  await intention.destroy();
  expect(await stored("mill")).toMatchObject({ Sources, Meta: { by: "hand" } });
});

test("a whole entry is split into single intentions and joined again, with no gap and nothing left over", async () => {
  const whole = (...names: string[]) => ({ name: "kiln", sources: names.map((name) => ({ name, action: "allow" })) });
  const entry = await provider.create("ConfigEntryServiceIntentions", whole("a", "b", "dropped"));
  await provider.configure();
  const singles = await Promise.all(
    ["a", "b"].map((name) => provider.create("ServiceIntention", { ...allow(name, "kiln"), adopt: true })),
  );
  await entry.destroy();
  expect(await callersOf("kiln")).toEqual(["a", "b"]);

  await provider.configure();
  await provider.create("ConfigEntryServiceIntentions", { ...whole("a", "c"), adopt: true });
  await Promise.all(singles.map((single) => single.destroy()));
  expect(await callersOf("kiln")).toEqual(["a", "c"]);
});

test.each([
  [{ sourceName: "a", destinationName: "b" }, "give either action or permissions"],
  [
    { ...allow("a", "b"), permissions: [{ action: "deny", https: [{ pathExact: "/" }] }] },
    "give either action or permissions",
  ],
  [{ ...allow("a", "b"), action: "permit" }, 'action must be one of "allow", "deny"'],
  [allow("", "b"), "must not be empty"],
])("ServiceIntention refuses %j", async (inputs, message) => {
  await expect(provider.resource("ServiceIntention").check(inputs)).rejects.toThrow(message);
});

test("a legacy intention moves to ServiceIntention, and its neighbour is told that it lost its ID", async () => {
  const moved = await provider.create("Intention", allow("a", "loom"));
  const neighbour = await provider.create("Intention", allow("b", "loom"));
  await provider.configure();
  const successor = await provider.create("ServiceIntention", { ...allow("a", "loom"), adopt: true });
  await moved.destroy();
  expect(await callersOf("loom")).toEqual(["a", "b"]);
  expect(successor.logged("warning")).toContain("from b stay in force");

  expect(await neighbour.refresh()).toBe("gone");
  expect(neighbour.logged("warning")).toContain("still in force");
  await expect(provider.create("Intention", allow("c", "loom"))).rejects.toThrow("Use ServiceIntention instead");
});

test("a legacy intention's labels are not lost to a neighbour", async () => {
  const legacy = await provider.create("Intention", { ...allow("a", "barn"), meta: { ticket: "7" } });
  await expect(provider.create("ServiceIntention", allow("b", "barn"))).rejects.toThrow(
    "metadata that this write would lose",
  );
  expect(await legacy.refresh()).toEqual([]);
});

test("a legacy intention does not take over one that exists", async () => {
  await agent.api("POST", "/v1/connect/intentions", { SourceName: "a", DestinationName: "silo", Action: "deny" });
  await expect(provider.create("Intention", allow("a", "silo"))).rejects.toThrow("pulumi import");
  expect((await stored("silo")).Sources).toMatchObject([{ Name: "a", Action: "deny" }]);
});

test.each(["Intention", "ServiceIntention"])("a %s whose reply is lost is made once", async (type) => {
  await using proxy = await startProxy(agent);
  await using unlucky = await Provider.start("consul", settingsFor("consul", proxy));
  proxy.breakNext(/^(POST|PUT) /, "cut");
  const intention = await unlucky.create(type, allow("a", type));
  expect(await callersOf(type)).toEqual(["a"]);
  expect(await intention.refresh()).toEqual([]);
});

test("a source that arrives between the read and the write of a delete survives it", async () => {
  await using proxy = await startProxy(agent);
  await using racing = await Provider.start("consul", settingsFor("consul", proxy));
  const last = await racing.create("ServiceIntention", allow("a", "yard"));
  proxy.fault = async ({ method }) => {
    if (method === "DELETE") await other.create("ServiceIntention", allow("b", "yard"));
    return undefined;
  };
  await last.destroy();
  expect(await callersOf("yard")).toEqual(["b"]);
});

test("an Intention's services may have a slash in their names", async () => {
  const intention = await provider.create("Intention", allow("team/web", "team/db"));
  expect(await callersOf("team/db")).toEqual(["team/web"]);
  await expect(other.create("Intention", allow("team/web", "team/db"))).rejects.toThrow(intention.id);
  await intention.destroy();
  expect(await stored("team/db")).toBeUndefined();
});
