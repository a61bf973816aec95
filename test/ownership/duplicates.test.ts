/** A program names one object twice, and the engine creates both resources at the same moment. */
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { useConsul, useNomad } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";

const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
const agents = { nomad, consul };

test.for([
  ["nomad", "Namespace", { name: "twice" }],
  ["nomad", "AclPolicy", { name: "twice", rulesHcl: 'node { policy = "read" }' }],
  ["nomad", "NodePool", { name: "twice" }],
  ["consul", "AclToken", { accessorId: randomUUID() }],
] as const)("one create of a %s %s succeeds, though the server has no check-and-set", async ([name, type, inputs]) => {
  await using first = await Provider.start(name, settingsFor(name, agents[name]));
  await using second = await Provider.start(name, settingsFor(name, agents[name]), { beside: first });
  const creates = [first, first, second, second].map((provider) => provider.create(type, inputs));
  const errors = (await Promise.allSettled(creates)).flatMap((result) => result.reason?.message ?? []);
  expect(errors).toEqual(Array(3).fill(expect.stringContaining("the server already has")));
});
