/** Resources that are parts of one object refresh from one read of it. */
import { expect, test } from "vitest";
import { stopAfterAll, useConsul } from "../support/agents.ts";
import { type Managed, useProvider } from "../support/driver.ts";
import { startProxy } from "../support/proxy.ts";

const consul = await useConsul();
const proxy = await stopAfterAll(startProxy(consul));
const provider = await useProvider("consul", proxy);
const COUNT = 12;

const kinds = [
  {
    type: "Service",
    parents: ["/v1/catalog/node/", "/v1/health/node/"],
    prepare: (Node: string) => consul.api("PUT", "/v1/catalog/register", { Node, Address: "192.0.2.1" }),
    inputs: (node: string, name: string, isEdited = false) => ({
      node,
      name,
      port: isEdited ? 81 : 80,
      checks: [{ checkId: `${name}-up`, name, tcp: "192.0.2.1:80", interval: "10s", timeout: "1s" }],
    }),
    field: "port",
    remove: (Node: string, ServiceID: string) => consul.api("PUT", "/v1/catalog/deregister", { Node, ServiceID }),
  },
  {
    type: "ServiceIntention",
    parents: ["/v1/config/service-intentions/"],
    prepare: async () => undefined,
    inputs: (destinationName: string, sourceName: string, isEdited = false) => ({
      destinationName,
      sourceName,
      action: isEdited ? "deny" : "allow",
    }),
    field: "action",
    remove: (destination: string, source: string) =>
      consul.api("DELETE", `/v1/connect/intentions/exact?source=${source}&destination=${destination}`),
  },
];

test.each(kinds)("$type reads its parent once in a run, and again after a write", async (kind) => {
  const { type, parents, inputs } = kind;
  const [parent, other] = [`big-${type}`, `small-${type}`].map((name) => name.toLowerCase());
  await Promise.all([parent, other].map(kind.prepare));
  const parts: Managed[] = [];
  for (let index = 0; index < COUNT; index++) parts.push(await provider.create(type, inputs(parent, `s${index}`)));
  const elsewhere = await provider.create(type, inputs(other, "s1", true));
  const reads = () => parents.map((path) => proxy.requests.filter(({ url }) => url.startsWith(path + parent)).length);
  const newRun = async () => {
    await provider.configure();
    proxy.requests.length = 0;
  };

  await kind.remove(parent, "s0");
  await newRun();
  const drift = await Promise.all(parts.slice(0, COUNT / 2).map((part) => part.refresh()));
  for (const part of [...parts.slice(COUNT / 2), elsewhere]) drift.push(await part.refresh());
  expect(drift).toEqual(["gone", ...Array(COUNT).fill([])]);
  expect(reads()).toEqual(parents.map(() => 1));

  await newRun();
  const [, first, second] = parts;
  await first.refresh();
  const before = second.saved;
  await second.up(inputs(parent, "s2", true));
  second.saved = before;
  expect(await second.refresh()).toEqual([kind.field]);

  await kind.remove(parent, "s2");
  expect(await second.refresh(), "a second refresh in the run").toBe("gone");
});
