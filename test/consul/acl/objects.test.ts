import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { inClear, Provider, secret, settingsFor, useProvider } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { jwtIssuer, kubernetesConfig, makePolicy, makeRole, makeToken } from "./support.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);
const { config, issue } = jwtIssuer();
await agent.api("PUT", "/v1/acl/auth-method", { Name: "by-hand", Type: "jwt", Config: config, MaxTokenTTL: "5m" });
const rule = await agent.api<{ ID: string }>("PUT", "/v1/acl/binding-rule", {
  AuthMethod: "by-hand",
  BindType: "service",
  BindName: "till",
});

test("built-in objects and the tokens of logins are not listed", async () => {
  await agent.api("POST", "/v1/acl/login", { AuthMethod: "by-hand", BearerToken: issue("shop") });
  for (const type of ["AclToken", "AclPolicy", "AclRole", "AclBootstrap", "AclTokenPolicyAttachment"]) {
    expect(await provider.list(type), type).toEqual([]);
  }
});

test("an auth method and a binding rule are imported as a person would have written them", async () => {
  for (const importId of ["by-hand", "auth-method-by-hand"]) {
    const method = await provider.import("AclAuthMethod", importId);
    expect(method.id).toBe("auth-method-by-hand");
    expect(method.inputs).toEqual({
      name: "by-hand",
      type: "jwt",
      maxTokenTtl: "5m0s",
      configJson: expect.any(String),
    });
    expect(JSON.parse(String(method.inputs.configJson))).toEqual(config);
  }
  const { inputs } = await provider.import("AclBindingRule", rule.ID);
  expect(inputs).toEqual({ authMethod: "by-hand", bindType: "service", bindName: "till" });
  await expect(provider.import("AclRolePolicyAttachment", rule.ID)).rejects.toThrow("<roleId>:<policy>");
});

const kubernetes = await kubernetesConfig(agent);

test("an auth method's settings can be given in either form, and are output in both", async () => {
  const base = { name: "forms", type: "kubernetes" };
  const method = await provider.create("AclAuthMethod", { ...base, config: kubernetes });
  expect(JSON.parse(String(method.outputs.configJson))).toEqual(kubernetes);
  expect(await method.refresh()).toEqual([]);

  const moved = { ...kubernetes, Host: `${agent.address}/moved` };
  expect((await method.up({ ...base, config: moved })).changes).toEqual({ "config.Host": "update" });
  expect(await agent.api("GET", "/v1/acl/auth-method/forms")).toMatchObject({ Config: moved });
  expect((await method.up({ ...base, configJson: JSON.stringify(moved) })).op).toBe("same");
  await expect(method.up(base)).rejects.toThrow("exactly one of configJson and config");
});

test("an auth method is not deleted with someone else's binding rule", async () => {
  const method = await provider.create("AclAuthMethod", { name: "ruled", type: "kubernetes", config: kubernetes });
  const rule = { AuthMethod: "ruled", BindType: "service", BindName: "till" };
  const { ID } = await agent.api<{ ID: string }>("PUT", "/v1/acl/binding-rule", rule);
  await expect(method.destroy({ timeout: 1 })).rejects.toThrow(`would delete its binding rules too: ${ID}`);
  expect(await agent.api("GET", `/v1/acl/binding-rule/${ID}`)).toMatchObject(rule);
  await agent.api("DELETE", `/v1/acl/binding-rule/${ID}`);
  await method.destroy();
  expect(await agent.api("GET", "/v1/acl/auth-methods")).not.toContainEqual(expect.objectContaining({ Name: "ruled" }));
});

test("an auth method's credentials stay secret in both forms, in an import and in a function's result", async () => {
  const configJson = secret(JSON.stringify(kubernetes));
  const method = await provider.create("AclAuthMethod", { name: "hidden", type: "kubernetes", configJson });
  await method.refresh();
  const imported = await provider.import("AclAuthMethod", "hidden");
  const result = await provider.invokeMarked("getAclAuthMethod", { name: "hidden" });
  for (const state of [method.saved, imported.saved, result]) {
    expect(JSON.stringify(state)).toContain(kubernetes.ServiceAccountJWT);
    expect(inClear(state)).not.toContain(kubernetes.ServiceAccountJWT);
  }
});

test("after the first, a policy takes one write to create, and one read to refresh", async () => {
  await using proxy = await startProxy(agent);
  await using counted = await Provider.start("consul", settingsFor("consul", proxy));
  await counted.create("AclPolicy", { rules: "" });
  proxy.requests.length = 0;
  const policy = await counted.create("AclPolicy", { rules: 'operator = "read"\r\n', datacenters: ["dc2", "dc1"] });
  await policy.refresh();
  expect(proxy.requests.map(({ method }) => method)).toEqual(["PUT", "GET"]);
});

test.each([
  ["AclPolicy", "policy", { rules: "" }],
  ["AclRole", "role", {}],
  ["AclToken", "token", { exposeSecretId: true }],
  ["AclBindingRule", "binding-rule", { authMethod: "by-hand", bindType: "service", bindName: "till" }],
])("an %s is made once when the reply is lost", async (type, kind, inputs) => {
  await using proxy = await startProxy(agent);
  proxy.breakNext(new RegExp(`^PUT /v1/acl/${kind}`), "cut");
  await using lossy = await Provider.start("consul", settingsFor("consul", proxy));
  const ids = async () => (await provider.list(type)).map(({ id }) => id).sort();
  const before = await ids();
  const { id } = await lossy.create(type, inputs);
  expect(await ids()).toEqual([...before, id].sort());
});

test.each([
  ["AclPolicy", makePolicy, { rules: "" }],
  ["AclRole", makeRole, {}],
])("a lost reply does not make another's %s of the same name ours", async (type, make, inputs) => {
  const { ID } = await make(agent, "taken");
  await using proxy = await startProxy(agent);
  await using lossy = await Provider.start("consul", settingsFor("consul", proxy));
  const expectRefusal = (name: string, id: string, description = "") => {
    proxy.breakNext(/^PUT/, "cut");
    const refusal = new RegExp(`already has.*\`pulumi import\`, with the ID ${id}`, "s");
    return expect(lossy.create(type, { ...inputs, name, description })).rejects.toThrow(refusal);
  };
  await expectRefusal("taken", ID);
  await expectRefusal("sibling", (await lossy.create(type, { ...inputs, name: "sibling" })).id);
  await expectRefusal("meanwhile", (await make(agent, "meanwhile")).ID, "different");
});

test.each([
  ["AclBindingRule", { authMethod: "by-hand", bindType: "role", bindName: "twin" }, { selector: 'value.team == "a"' }],
])("an %s that a killed run may have left is named", async (type, inputs, difference) => {
  const stray = await provider.create(type, inputs);
  expect(stray.logged("warning")).toBe("");
  await provider.configure();
  expect((await provider.create(type, { ...inputs, ...difference })).logged("warning")).toBe("");
  expect((await provider.create(type, inputs)).logged("warning")).toContain(`delete -id ${stray.id}`);
});

test("a name in place of an ID is explained", async () => {
  const inputs = { roleId: "shop", policy: "global-management" };
  await expect(provider.create("AclRolePolicyAttachment", inputs)).rejects.toThrow("Give the ID, not the name.");
});

test("a token whose secret is taken names the one that has it", async () => {
  const { AccessorID, SecretID: secretId } = await makeToken(agent);
  await expect(provider.create("AclToken", { secretId })).rejects.toThrow(`with the ID ${AccessorID}`);
});

test("an equal token that someone makes just before the create stays theirs", async () => {
  await using proxy = await startProxy(agent);
  await using late = await Provider.start("consul", settingsFor("consul", proxy));
  const [token, accessorId] = [late.resource("AclToken"), crypto.randomUUID()];
  proxy.fault = async ({ method }) => {
    if (method === "PUT") await agent.api("PUT", "/v1/acl/token", { AccessorID: accessorId });
    return undefined;
  };
  await expect(token.up({ accessorId })).rejects.toThrow(`already has "${accessorId}"`);
  expect(token.saved).toBeUndefined();
});

test("a token whose create was cut off is taken up by the next run, and a forced replacement is still new", async () => {
  await using proxy = await startProxy(agent);
  await using lossy = await Provider.start("consul", settingsFor("consul", proxy));
  const [token, inputs] = [lossy.resource("AclToken", "killed"), { description: "killed" }];
  const tokens = async () => (await agent.api("GET", "/v1/acl/tokens")).filter((each) => each.Description === "killed");
  // As after a kill, the run never learns that the token was made.
  proxy.breakNext(/^PUT/, { status: 400, afterActing: true });
  await expect(token.up(inputs)).rejects.toThrow("answered 400 to PUT /v1/acl/token");
  expect(token.saved).toBeUndefined();

  await lossy.configure();
  await token.up(inputs);
  const first = token.id;
  expect(await tokens()).toMatchObject([{ AccessorID: first }]);
  await lossy.configure();
  await token.up(inputs, { replace: true });
  expect(token.id).not.toBe(first);
  expect(await tokens()).toMatchObject([{ AccessorID: token.id }]);
});
