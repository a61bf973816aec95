import { ProviderResource } from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { declareResource, useStack } from "../../support/pulumi.ts";
import { steppe } from "../command.ts";

const [usual, east] = await Promise.all([useConsul(), useConsul()]);
const env = {
  CONSUL_HTTP_ADDR: usual.address,
  CONSUL_HTTP_TOKEN: usual.token,
  EAST_ADDR: east.address,
  EAST_TOKEN: east.token,
};

class ConsulProvider extends ProviderResource {}

function program() {
  const envVarMappings = { EAST_ADDR: "CONSUL_HTTP_ADDR", EAST_TOKEN: "CONSUL_HTTP_TOKEN", UNSET: "CONSUL_TOKEN" };
  const provider = new ConsulProvider("consul", "east", {}, { envVarMappings });
  declareResource("consul:index/aclPolicy:AclPolicy", "east", { name: "east", rules: "#" }, { provider });
  declareResource("consul:index/aclPolicy:AclPolicy", "usual", { name: "usual", rules: "#" });
}

const project = await useStack({ program, env });

test("a provider with envVarMappings is asked about its own cluster", async () => {
  await project.stack.up();
  expect(await east.api("GET", "/v1/acl/policy/name/east")).toMatchObject({ Name: "east" });
  const { out } = await steppe(["status", "--json"], { cwd: project.directory, env: project.env });
  expect(JSON.parse(out).resources.map(({ state }) => state)).toEqual(["ok", "ok"]);
});
