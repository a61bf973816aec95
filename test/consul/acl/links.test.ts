import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { Provider, type Saved, settingsFor, useProvider } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { linkNames, makePolicy, makeRole, makeToken } from "./support.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);
const looms = Array.from({ length: 12 }, (_, index) => `loom-${index}`).sort();
await Promise.all([...looms, "kiln"].flatMap((name) => [makePolicy(agent, name), makeRole(agent, name)]));

const role = async () => (await makeRole(agent, randomUUID(), { Description: "by hand" })).ID;
const token = async () => (await makeToken(agent, { Description: "by hand", ExpirationTTL: "1h" })).AccessorID;
const attachments = [
  { type: "AclRolePolicyAttachment", make: role, holder: "role", to: "policy", list: "Policies" },
  { type: "AclTokenPolicyAttachment", make: token, holder: "token", to: "policy", list: "Policies" },
  { type: "AclTokenRoleAttachment", make: token, holder: "token", to: "role", list: "Roles" },
];

test.each(attachments)("parallel $type resources all stay, and all go", async ({ type, make, holder, to, list }) => {
  const id = await make();
  const path = `/v1/acl/${holder}/${id}`;
  const all = await Promise.all(looms.map((name) => provider.create(type, { [`${holder}Id`]: id, [to]: name })));
  expect(await linkNames(agent, path, list)).toEqual(looms);
  expect(all[0].id).toBe(`${id}:loom-0`);

  await Promise.all(all.splice(6).map((link) => link.destroy()));
  expect(await linkNames(agent, path, list)).toEqual(looms.slice(0, 6));
  expect((await Promise.all(all.map((link) => link.refresh()))).flat()).toEqual([]);

  await Promise.all(all.map((link) => link.destroy()));
  expect(await linkNames(agent, path, list)).toEqual([]);
  expect(await agent.api("GET", path)).toMatchObject({ Description: "by hand" });
});

test.each(attachments)(
  "$type takes a link only with adopt, and outlives its holder",
  async ({ type, make, holder, to }) => {
    const id = await make();
    const inputs = { [`${holder}Id`]: id, [to]: "kiln" };
    const first = await provider.create(type, inputs);
    await expect(provider.create(type, inputs)).rejects.toThrow("already has");
    const second = await provider.create(type, { ...inputs, adopt: true });
    await agent.api("DELETE", `/v1/acl/${holder}/${id}`);
    await provider.configure();
    await second.destroy();
    expect(await first.refresh()).toBe("gone");
    await expect(provider.create(type, inputs)).rejects.toThrow(`there is no ${holder} ${id}`);
  },
);

test("a link that another process overwrote is written again", async () => {
  const roleId = await role();
  const path = `/v1/acl/role/${roleId}`;
  let rival = { ...(await agent.api<object>("GET", path)), Policies: [{ Name: "kiln" }] } as object | undefined;
  await using proxy = await startProxy(agent);
  proxy.afterActing = async ({ method }) => {
    if (method === "PUT" && rival) rival = await agent.api("PUT", path, rival).then(() => undefined);
  };
  await using raced = await Provider.start("consul", settingsFor("consul", proxy));
  await raced.create("AclRolePolicyAttachment", { roleId, policy: "loom-0" });
  expect(await linkNames(agent, path)).toEqual(["kiln", "loom-0"]);
});

test("a link stays when its attachment is renamed, or moves into the holder's own list", async () => {
  const owner = await provider.create("AclToken", {});
  const inputs = { tokenId: owner.id, policy: "kiln", adopt: true };
  const before = await provider.create("AclTokenPolicyAttachment", inputs);
  const former = before.saved as Saved;
  await provider.configure();
  const after = await provider.create("AclTokenPolicyAttachment", inputs);
  await before.destroy();
  await provider.configure();
  await after.up(inputs);
  await before.delete(former);
  expect(await linkNames(agent, `/v1/acl/token/${owner.id}`)).toEqual(["kiln"]);

  await provider.configure();
  await owner.up({ policies: ["kiln"] });
  await after.destroy();
  expect(await linkNames(agent, `/v1/acl/token/${owner.id}`)).toEqual(["kiln"]);
});

const owners = [
  { type: "AclToken", holder: "token", attachment: "AclTokenPolicyAttachment" },
  { type: "AclRole", holder: "role", attachment: "AclRolePolicyAttachment" },
];

async function ownerWithAttachment({ type, holder, attachment }: (typeof owners)[number], policies?: string[]) {
  const owner = await provider.create(type, { description: "v1", policies });
  await provider.create(attachment, { [`${holder}Id`]: owner.id, policy: "loom-0" });
  await provider.configure();
  return { owner, links: () => linkNames(agent, `/v1/acl/${holder}/${owner.id}`) };
}

test.each(owners)("an update of an $type removes only the links that it declared", async (kind) => {
  const { owner, links } = await ownerWithAttachment(kind, ["kiln"]);
  await owner.up({ description: "v2", policies: ["kiln"] });
  expect(await links()).toEqual(["kiln", "loom-0"]);
  expect((await owner.up({ description: "v2", policies: ["kiln"] })).op).toBe("same");
  await owner.up({ description: "v2", policies: ["loom-1"] });
  expect(await links()).toEqual(["loom-0", "loom-1"]);
  await owner.up({ description: "v2" });
  expect(await links()).toEqual(["loom-0"]);
});

test.each(owners)("to a refresh, a list that an $type gives is the whole truth", async (kind) => {
  for (const policies of [["kiln"], []]) {
    const { owner, links } = await ownerWithAttachment(kind, policies);
    expect(await owner.refresh()).toEqual([`policies[${policies.length}]`]);
    await owner.up({ description: "v1", policies });
    expect(await links()).toEqual(policies);
  }
});

test.each(owners)("an ignored list of an $type is left as it is", async (kind) => {
  const { owner, links } = await ownerWithAttachment(kind, ["kiln"]);
  const options = { ignoreChanges: ["policies"] };
  expect(await owner.refresh(options)).toEqual([]);
  await owner.up({ description: "v2", policies: ["kiln"] }, options);
  expect(await links()).toEqual(["kiln", "loom-0"]);
});

test.each(owners)("an omitted list of an $type is left to the attachments, and named", async (kind) => {
  const { owner, links } = await ownerWithAttachment(kind);
  expect(await owner.refresh()).toEqual([]);
  expect(owner.logged()).toContain("not managed here: loom-0");
  expect((await owner.preview({ description: "v1" })).op).toBe("same");
  await owner.up({ description: "v2" });
  expect(await links()).toEqual(["loom-0"]);
});

test("what Consul re-sorts, merges or respells is no change", async () => {
  const likeAnId = randomUUID();
  await makePolicy(agent, likeAnId);
  const inputs = {
    policies: ["loom-2", "KILN", likeAnId, "loom-2"],
    serviceIdentities: [
      { serviceName: "zeta", datacenters: ["dc2", "dc1"] },
      { serviceName: "alpha" },
      { serviceName: "zeta", datacenters: ["dc3"] },
    ],
    nodeIdentities: ["z", "a", "m"].map((nodeName) => ({ nodeName, datacenter: "dc1" })),
  };
  for (const type of ["AclToken", "AclRole"]) {
    const owner = await provider.create(type, inputs);
    expect(await owner.refresh()).toEqual([]);
    expect((await owner.preview(inputs)).changes).toEqual({});
  }
});

test("a link stays when its next owner gives the ID for the name, or the name for the ID", async () => {
  const { ID } = await makePolicy(agent, "respelt");
  const owner = await provider.create("AclRole", {});
  const links = () => linkNames(agent, `/v1/acl/role/${owner.id}`);
  const attachment = await provider.create("AclRolePolicyAttachment", { roleId: owner.id, policy: ID });
  await provider.configure();
  await attachment.up({ roleId: owner.id, policy: "respelt" });
  expect(await links()).toEqual(["respelt"]);

  await provider.configure();
  await owner.up({ policies: [ID] });
  await attachment.destroy();
  expect(await links()).toEqual(["respelt"]);
});
