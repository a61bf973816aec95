import { describe, expect, test } from "vitest";
import { oldVersions, useConsul } from "../../support/agents.ts";
import { Provider, settingsFor } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { kubernetesConfig, makeToken } from "./support.ts";

const agents = await Promise.all([useConsul(), useConsul({ version: oldVersions.consul })]);

describe.each([
  { version: "1.14", agent: agents[0] },
  { version: oldVersions.consul, agent: agents[1] },
])("on Consul $version", ({ agent }) => {
  const start = (token = agent.token) => Provider.start("consul", settingsFor("consul", agent, token));

  async function createAll(provider: Provider) {
    const policy = await provider.create("AclPolicy", { rules: 'key_prefix "orchard/" { policy = "read" }' });
    const role = await provider.create("AclRole", { serviceIdentities: [{ serviceName: "till" }] });
    const token = await provider.create("AclToken", { policies: [policy.outputs.name], exposeSecretId: true });
    const local = await provider.create("AclToken", { local: true });
    const link = await provider.create("AclRolePolicyAttachment", { roleId: role.id, policy: policy.outputs.name });
    const method = await provider.create("AclAuthMethod", {
      type: "kubernetes",
      config: await kubernetesConfig(agent),
    });
    const rule = await provider.create("AclBindingRule", {
      authMethod: method.outputs.name,
      bindType: "role",
      bindName: "r",
    });
    return { policy, role, token, local, link, method, rule };
  }

  test("policies, roles and tokens are updated, imported, found to be gone and made again", async () => {
    await using provider = await start();
    const { policy, role, token } = await createAll(provider);
    for (const [kind, type, resource] of [
      ["token", "AclToken", token],
      ["role", "AclRole", role],
      ["policy", "AclPolicy", policy],
    ] as const) {
      const inputs = { ...resource.inputs, description: "v2" };
      expect((await resource.up(inputs)).op).toBe("update");
      expect(await resource.refresh()).toEqual([]);
      expect((await provider.import(type, resource.id)).inputs).toMatchObject({ description: "v2" });
      await agent.api("DELETE", `/v1/acl/${kind}/${resource.id}`);
      expect(await resource.refresh()).toBe("gone");
      expect((await resource.up(inputs)).op).toBe("create");
    }
  });

  test.each([
    ["a dead token", "may have expired or been deleted"],
    ["a token without rights", "and its policies"],
    ["no token", "and its policies"],
  ])("%s makes nothing look deleted, and no delete look done", async (caller, advice) => {
    await using provider = await start();
    const resources = Object.values(await createAll(provider));
    const { AccessorID, SecretID } = await makeToken(agent);
    if (caller === "a dead token") await agent.api("DELETE", `/v1/acl/token/${AccessorID}`);
    await provider.configure(settingsFor("consul", agent, caller === "no token" ? "" : SecretID));
    const blame = new RegExp(`Check the provider's token.*${advice}`);
    for (const resource of resources) {
      await expect(resource.refresh()).rejects.toThrow(blame);
      await expect(resource.destroy()).rejects.toThrow(blame);
    }
  });

  test.each(["", "404 page not found", "<html><h1>Not Found</h1></html>"])(
    "a proxy's 404 (%j) is no absence",
    async (page) => {
      await using provider = await start();
      const resources = Object.values(await createAll(provider));
      await using proxy = await startProxy(agent);
      proxy.fault = () => ({ status: 404, body: page });
      await provider.configure(settingsFor("consul", proxy));
      for (const resource of resources) {
        await expect(resource.refresh()).rejects.toThrow("404");
        await expect(resource.destroy()).rejects.toThrow("404");
      }
    },
  );
});
