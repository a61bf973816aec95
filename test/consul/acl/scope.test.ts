import { expect, test } from "vitest";
import type { Environment } from "../../../src/model/package.ts";
import { stopAfterAll, useConsul } from "../../support/agents.ts";
import { Provider, settingsFor } from "../../support/driver.ts";
import { enterprise } from "../enterprise/stand-in.ts";
import { type Front, startFront } from "../stand-in.ts";
import { jwtIssuer, makeToken } from "./support.ts";

const agent = await useConsul();
const community = await stopAfterAll(startFront(agent));
const standIn = await stopAfterAll(startFront(agent, enterprise(agent)));

const start = (front: Front, settings = {}, env: Environment = {}) =>
  Provider.start("consul", { ...settingsFor("consul", front), ...settings }, { env });
function lastQuery(front: Front) {
  const { consistent: _, ...scope } = Object.fromEntries(front.calls.at(-1)?.query ?? []);
  return scope;
}
const env = { CONSUL_NAMESPACE: "from-env", CONSUL_PARTITION: "env-part" };

test.each([
  [{ namespace: "own", partition: "own-part" }, { namespace: "set" }, env, { ns: "own", partition: "own-part" }],
  [{ namespace: "default", partition: "default" }, { namespace: "set" }, env, { ns: "default", partition: "default" }],
  [{}, { namespace: "set" }, env, { ns: "set", partition: "env-part" }],
  [{}, {}, env, { ns: "from-env", partition: "env-part" }],
  [{}, {}, {}, {}],
])("the scope of %j, under the settings %j and the environment %j", async (scope, settings, environment, query) => {
  await using provider = await start(standIn, settings, environment);
  const inputs = { rules: "", ...scope };
  const policy = await provider.create("AclPolicy", inputs);
  expect(lastQuery(standIn)).toEqual({ dc: "dc1", ...query });
  // Whatever a later run is told, it goes where the policy was made.
  await using later = await start(standIn, { namespace: "other" }, { CONSUL_NAMESPACE: "b", CONSUL_PARTITION: "c" });
  policy.provider = later;
  expect(await policy.refresh()).toEqual([]);
  expect(lastQuery(standIn)).toEqual({ dc: "dc1", ...query });
  expect((await policy.preview(inputs)).op).toBe("same");
  await policy.destroy();
  expect(lastQuery(standIn)).toEqual({ dc: "dc1", ...query });
});

test.each([{}, { namespace: "first" }])("a resource made under %j keeps its namespace", async (settings) => {
  await using provider = await start(standIn, settings);
  const policy = await provider.create("AclPolicy", { rules: "" });
  const home = lastQuery(standIn);
  await provider.configure({ ...settingsFor("consul", standIn), namespace: "second" });
  expect(await policy.refresh()).toEqual([]);
  expect((await policy.up({ rules: "", description: "v2" })).op).toBe("update");
  expect(lastQuery(standIn)).toEqual(home);
  await policy.destroy();
  expect(lastQuery(standIn)).toEqual(home);
});

test("attachments, lists and imports follow the provider's namespace", async () => {
  await using provider = await start(standIn, { namespace: "team" });
  const role = await provider.create("AclRole", { name: "in-team" });
  const link = await provider.create("AclRolePolicyAttachment", { roleId: role.id, policy: "global-management" });
  expect(await link.refresh()).toEqual([]);
  expect(await provider.list("AclRole")).toEqual([{ id: role.id, name: "in-team" }]);
  expect((await provider.import("AclRole", role.id)).inputs).toMatchObject({ namespace: "team" });
});

test("default is never sent to a community server, and is the same as no name", async () => {
  const { config, issue } = jwtIssuer();
  const defaults = { CONSUL_NAMESPACE: "default", CONSUL_PARTITION: "default" };
  await using provider = await start(community, { namespace: "default" }, defaults);
  const policy = await provider.create("AclPolicy", { rules: "", namespace: "default", partition: "default" });
  expect((await policy.preview({ rules: "" })).op).toBe("same");

  await provider.create("AclAuthMethod", { name: "ci", type: "jwt", configJson: JSON.stringify(config) });
  await provider.create("AclBindingRule", { authMethod: "ci", bindType: "service", bindName: "till" });
  await provider.configure({ address: community.address, authJwt: { authMethod: "ci", bearerToken: issue("shop") } });
  await provider.invoke("getDatacenters");
  expect(community.calls.filter(({ query }) => query.has("ns") || query.has("partition"))).toEqual([]);
});

test("a datacenter is the resource's, then the provider's, then the agent's, and is kept", async () => {
  await using provider = await start(standIn);
  const agents = await provider.create("NetworkArea", { peerDatacenter: "a" });
  expect(agents.outputs.datacenter).toBe("dc1");

  await provider.configure({ ...settingsFor("consul", standIn), datacenter: "dc7" });
  await provider.create("NetworkArea", { peerDatacenter: "b" });
  expect(lastQuery(standIn)).toEqual({ dc: "dc7" });
  const { SecretID: token } = await makeToken(agent);
  await provider.create("NetworkArea", { peerDatacenter: "c", datacenter: "dc9", token });
  expect([lastQuery(standIn), standIn.calls.at(-1)?.token]).toEqual([{ dc: "dc9" }, token]);
  expect((await agents.up({ peerDatacenter: "a", useTls: true })).op).toBe("update");
  expect(lastQuery(standIn)).toEqual({ dc: "dc1" });
});
