import { expect, test } from "vitest";
import { useDatacenters } from "../../support/datacenters.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { jwtIssuer, linkNames, makePolicy, makeRole, tokenWith } from "./support.ts";

const { primary, secondary } = await useDatacenters();
const provider = await useProvider("consul", secondary);
const twelve = Array.from({ length: 12 }, (_, index) => `lag-${index}`).sort();

/** The secret of a new token that both datacenters know, with its policy. */
async function replicatedToken(name: string, rules: string) {
  const { AccessorID, SecretID } = await tokenWith(primary, name, rules);
  await eventually(() => secondary.api("GET", `/v1/acl/policy/name/${name}`));
  await eventually(() => secondary.api("GET", `/v1/acl/token/${AccessorID}`));
  return SecretID;
}

test.concurrent.for([
  {
    type: "AclPolicy",
    list: "/v1/acl/policies",
    inputs: (name: string, v: string) => ({ name, rules: "", description: v }),
  },
  { type: "AclRole", list: "/v1/acl/roles", inputs: (name: string, v: string) => ({ name, description: v }) },
  { type: "AclToken", list: "/v1/acl/tokens", inputs: (name: string, v: string) => ({ description: `${v}${name}` }) },
  {
    type: "ConfigEntry",
    list: "/v1/config/service-defaults",
    inputs: (name: string, v: string) => ({
      name,
      kind: "service-defaults",
      configJson: JSON.stringify({ Meta: { v } }),
    }),
  },
])("a lagging replica neither drops nor reverts an $type", async ({ type, list, inputs }, { expect }) => {
  await Promise.all(
    twelve.map(async (name) => {
      const resource = await provider.create(type, inputs(name, "first "));
      expect(await resource.refresh()).toEqual([]);
      await resource.up(inputs(name, ""));
      expect(await resource.refresh()).toEqual([]);
    }),
  );
  const stored = await primary.api<{ Name?: string; Description?: string }[]>("GET", list);
  const names = stored.map(({ Name, Description }) => Name ?? Description);
  expect(names.filter((name) => name?.startsWith("lag-")).sort()).toEqual(twelve);
});

test("attachments in a secondary datacenter build on the original, not on its copy", async () => {
  const names = twelve.map((name) => `link-${name}`);
  await Promise.all(names.map((name) => makePolicy(primary, name)));
  const { ID: roleId } = await makeRole(primary, "links");
  await Promise.all(names.map((policy) => provider.create("AclRolePolicyAttachment", { roleId, policy })));
  expect(await linkNames(primary, `/v1/acl/role/${roleId}`)).toEqual(names);
});

test("a local token waits for the copies of what it links to", async () => {
  await Promise.all([makePolicy(primary, "fresh"), makeRole(primary, "fresh")]);
  const token = await provider.create("AclToken", { local: true, policies: ["fresh"], roles: ["fresh"] });
  await makePolicy(primary, "fresher");
  await provider.create("AclTokenPolicyAttachment", { tokenId: token.id, policy: "fresher" });
  expect(await linkNames(secondary, `/v1/acl/token/${token.id}`)).toEqual(["fresh", "fresher"]);
});

test("the primary is found through its own agent, by a token that may not ask agents", async () => {
  const token = await replicatedToken("acl-only", 'acl = "write"');
  await using remote = await Provider.start("consul", { ...settingsFor("consul", primary, token), datacenter: "dc2" });
  const refreshed = twelve.map(async () => (await remote.create("AclPolicy", { rules: "" })).refresh());
  expect((await Promise.all(refreshed)).flat()).toEqual([]);
});

test("a token that may not ask agents learns the datacenter of each", async () => {
  const token = await replicatedToken("keys-only", 'key_prefix "" { policy = "read" }');
  for (const [datacenter, agent] of Object.entries({ dc1: primary, dc2: secondary })) {
    await using weak = await Provider.start("consul", settingsFor("consul", agent, token));
    expect(await weak.invoke("getKeys")).toMatchObject({ datacenter });
  }
});

test("a local token is looked for where Consul made it", async () => {
  await using remote = await Provider.start("consul", { ...settingsFor("consul", secondary), datacenter: "dc1" });
  const token = await remote.create("AclToken", { local: true });
  expect(token.logged("warning")).toContain("in the agent's datacenter, dc2, not in dc1");
  await token.up({ local: true, description: "v2" });
  expect(await token.refresh()).toEqual([]);
  const { id } = token;
  expect(await secondary.api("GET", `/v1/acl/token/${id}`)).toMatchObject({ Description: "v2" });
  await token.destroy();
  expect((await secondary.fetch("GET", `/v1/acl/token/${id}`)).status).toBe(403);
});

test("an auth method lives in the provider's datacenter, and so does a login to it", async () => {
  const { config, issue } = jwtIssuer();
  await using remote = await Provider.start("consul", { ...settingsFor("consul", primary), datacenter: "dc2" });
  const method = await remote.create("AclAuthMethod", {
    name: "east",
    type: "jwt",
    configJson: JSON.stringify(config),
  });
  await remote.create("AclBindingRule", { authMethod: "east", bindType: "service", bindName: "till" });
  expect(await method.refresh()).toEqual([]);
  expect(await primary.api("GET", "/v1/acl/auth-methods")).toEqual([]);

  await remote.configure({
    address: primary.address,
    datacenter: "dc2",
    authJwt: { authMethod: "east", bearerToken: issue("shop") },
  });
  await remote.invoke("getDatacenters");
  expect(await secondary.api("GET", "/v1/acl/tokens?authmethod=east")).toHaveLength(1);
});
