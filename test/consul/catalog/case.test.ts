import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { useProvider } from "../../support/driver.ts";
import { jwtIssuer } from "../acl/support.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);
const host = { node: "barge", address: "192.0.2.10" };
await provider.create("Node", { name: host.node, address: host.address });

const check = (checkId: string) => ({ checkId, name: "port", tcp: "192.0.2.10:1", interval: "5s", timeout: "1s" });
const configJson = JSON.stringify(jwtIssuer().config);

const cases: { type: string; part: string; inputs(id: string): Record<string, unknown> }[] = [
  { type: "Node", part: "name", inputs: (name) => ({ name, address: host.address }) },
  { type: "Service", part: "ID", inputs: (serviceId) => ({ ...host, name: "ledger", serviceId }) },
  { type: "Service", part: "check", inputs: (id) => ({ ...host, name: "till", checks: [check(id)] }) },
  { type: "CatalogEntry", part: "service", inputs: (id) => ({ ...host, services: [{ name: "mill", id: `${id}2` }] }) },
  { type: "AclAuthMethod", part: "name", inputs: (name) => ({ name, type: "jwt", configJson }) },
];

test.each(cases)("a $type whose $part changes only in case stays, also under a new name", async ({ type, inputs }) => {
  const resource = await provider.create(type, { ...inputs("Kiln"), adopt: true });
  await provider.configure();
  await resource.up(inputs("kiln"));
  expect(await resource.refresh()).toEqual([]);

  await provider.configure();
  const renamed = await provider.create(type, { ...inputs("KILN"), adopt: true });
  await resource.destroy();
  expect(await renamed.refresh()).toEqual([]);
});

test("two checks whose IDs differ only in case are refused", async () => {
  const inputs = { ...host, name: "twins", checks: [check("a"), check("A")] };
  await expect(provider.create("Service", inputs)).rejects.toThrow("the same checkId twice");
});
