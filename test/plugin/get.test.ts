/** `get` and `exists` of the generated SDKs, whose arguments the real engine passes in two ways. */
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { buildSdks, sdkDirectory } from "../../scripts/sdk/index.ts";
import { useNomad } from "../support/agents.ts";
import { useDatacenters } from "../support/datacenters.ts";
import { inline, useStack } from "../support/pulumi.ts";
import { idleJob } from "../switching/rows.ts";

const [agent, { primary, secondary }] = await Promise.all([useNomad({ client: false }), useDatacenters()]);
const { stack } = await useStack({ nomad: agent, consul: primary });

test("the arguments say where an object is", async () => {
  await secondary.api("PUT", "/v1/catalog/register", { Node: "db1", Address: "192.0.2.1" });
  await agent.api("PUT", "/v1/namespace/shop", { Name: "shop" });
  for (const Namespace of ["default", "shop"]) {
    await agent.api("PUT", `/v1/var/a/b?namespace=${Namespace}`, { Items: { where: Namespace } });
    await agent.api("PUT", "/v1/jobs", { Job: idleJob(`in-${Namespace}`, { Namespace }) });
  }
  await buildSdks("nodejs");
  const [nomad, consul] = ["nomad", "consul"].map((name) =>
    createRequire(import.meta.url)(sdkDirectory("nodejs", name)),
  );
  const shop = { namespace: "shop" };
  const program = inline(() => ({
    nodeThere: consul.Node.exists("db1", { datacenter: "dc2" }),
    nodeHere: consul.Node.exists("db1"),
    jobThere: nomad.Job.exists("in-shop", shop),
    jobElsewhere: nomad.Job.exists("in-default", shop),
    jobNowhere: nomad.Job.exists("absent@shop"),
    items: nomad.Variable.get("variable", "a/b", shop).items,
    item: nomad.VariableItem.get("item", "a/b/where", shop).value,
  }));
  const { outputs } = await stack.up({ program });
  expect(Object.fromEntries(Object.entries(outputs).map(([name, { value }]) => [name, value]))).toEqual({
    nodeThere: true,
    nodeHere: false,
    jobThere: true,
    jobElsewhere: false,
    jobNowhere: false,
    items: { where: "shop" },
    item: "shop",
  });
});
