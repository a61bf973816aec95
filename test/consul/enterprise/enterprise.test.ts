import { describe, expect, test } from "vitest";
import { stopAfterAll, useConsul } from "../../support/agents.ts";
import { inClear, Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { runLifecycle, scenariosIn } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";
import { makePolicy, makeRole, makeToken } from "../acl/support.ts";
import { startFront } from "../stand-in.ts";
import { enterprise, member } from "./stand-in.ts";

const agent = await useConsul();
const standIn = await stopAfterAll(startFront(agent, enterprise(agent)));
const provider = await useProvider("consul", standIn);
const community = await useProvider("consul", agent);

describe("against a stand-in for Consul Enterprise", () => {
  test.each(scenariosIn(import.meta.glob("./stand-in-scenarios/*.ts")))(
    "the lifecycle of $name",
    async ({ name, load }) => {
      await runLifecycle(provider, await (await load())(standIn, name));
    },
  );

  test("the lifecycle of license", () =>
    runLifecycle(provider, {
      type: "License",
      rows: [{ inputs: { license: "eno" }, stored: { License: { license_id: "one" } } }],
      stored: () => standIn.api("GET", "/v1/operator/license"),
      drift: () => standIn.api("PUT", "/v1/operator/license", "rehto"),
      unreadable: ["license"],
      resetsTo: { License: { license_id: "builtin" } },
    }));

  test("a licence is written, put back when another displaced it, imported and reset", async () => {
    const license = await provider.create("License", { license: "tsrif\n" });
    expect(license.id).toBe("first");
    expect(license.outputs).toMatchObject({
      valid: true,
      licenseId: "first",
      customerId: "customer-7",
      installationId: "*",
      issueTime: "2026-01-02 03:04:05.678 +0000 UTC",
      startTime: "2026-01-02 00:00:00 +0000 UTC",
      expirationTime: "2036-01-02 23:59:59.999 +0000 UTC",
      product: "consul",
      features: ["Namespaces", "Network Segments"],
      warnings: ["expires in ten years"],
    });
    expect(inClear(license.saved)).not.toContain("tsrif");
    expect(await license.refresh()).toEqual([]);

    await standIn.api("PUT", "/v1/operator/license", "rehto");
    expect(await license.refresh()).toEqual(["license"]);
    await license.up({ license: "tsrif\n" });
    expect(await provider.list("License")).toEqual([{ id: "first", name: "license" }]);
    expect((await (await provider.import("License", "any")).preview({ license: "tsrif" })).op).toBe("update");

    await provider.configure();
    await license.destroy();
    expect(await standIn.api("GET", "/v1/operator/license")).toMatchObject({ License: { license_id: "builtin" } });
  });

  test("a Consul that no longer takes a licence says where it goes", async () => {
    await using proxy = await startProxy(standIn);
    proxy.breakNext(/^PUT/, { status: 405, body: "method PUT not allowed" });
    await using newer = await Provider.start("consul", settingsFor("consul", proxy));
    await expect(newer.create("License", { license: "signed" })).rejects.toThrow("license_path");
  });

  test("a namespace's update keeps what attachments gave it", async () => {
    await makePolicy(agent, "attached");
    const namespace = await provider.create("Namespace", { name: "shared" });
    await provider.create("NamespacePolicyAttachment", { namespace: "shared", policy: "attached" });
    await namespace.up({ name: "shared", description: "v2" });
    expect(await standIn.api("GET", "/v1/namespace/shared")).toMatchObject({
      Description: "v2",
      ACLs: { PolicyDefaults: [{ Name: "attached" }] },
    });
  });

  test("an existing namespace is not taken over, and one that is being deleted is waited for", async () => {
    await standIn.api("PUT", "/v1/namespace", { Name: "taken" });
    await expect(provider.create("Namespace", { name: "taken" })).rejects.toThrow("already has");
    await standIn.api("DELETE", "/v1/namespace/taken");
    expect((await provider.create("Namespace", { name: "taken" })).logged()).toContain("waiting");
  });

  test.each([
    ["Namespace", "/v1/namespace", { name: "once" }],
    ["AdminPartition", "/v1/partition", { name: "once" }],
    ["NetworkArea", "/v1/operator/area", { peerDatacenter: "once" }],
  ])("%s is made once when the reply is lost", async (type, path, inputs) => {
    await using front = await startFront(agent, enterprise(agent));
    await using proxy = await startProxy(front);
    proxy.breakNext(new RegExp(`^(PUT|POST) ${path}`), "cut");
    await using lossy = await Provider.start("consul", settingsFor("consul", proxy));
    const { id } = await lossy.create(type, inputs);
    expect(await lossy.list(type)).toEqual([{ id, name: "once" }]);
  });

  test("a namespace is written to its partition", async () => {
    const namespace = await provider.create("Namespace", { name: "inner", partition: "north" });
    await namespace.up({ name: "inner", partition: "north", description: "v2" });
    expect(await standIn.api("GET", "/v1/namespace/inner?partition=north")).toMatchObject({ Description: "v2" });
    expect((await standIn.fetch("GET", "/v1/namespace/inner")).status).toBe(404);
  });

  test("an area outlives its own token", async () => {
    const { AccessorID, SecretID: token } = await makeToken(agent);
    const area = await provider.create("NetworkArea", { peerDatacenter: "outliving", token });
    const path = `/v1/operator/area/${area.id}`;
    await agent.api("DELETE", `/v1/acl/token/${AccessorID}`);
    expect(await area.refresh()).toEqual([]);
    expect(area.logged("warning")).toContain("the provider's token is used");
    await area.destroy();
    expect((await standIn.fetch("GET", path)).status).toBe(404);
  });

  test("functions give areas' members, segments and templated policies", async () => {
    const { id: uuid } = await provider.create("NetworkArea", { peerDatacenter: "dc2" });
    expect(await provider.invoke("getNetworkAreaMembers", { uuid })).toEqual({
      id: `consul-network-area-members-${uuid}`,
      uuid,
      datacenter: "dc1",
      members: [
        {
          id: member.ID,
          name: "east-1.dc2",
          address: "192.0.2.7",
          port: 8300,
          datacenter: "dc2",
          role: "server",
          build: "1.20.1",
          protocol: 2,
          status: "alive",
          rtt: 256478,
        },
      ],
    });
    expect(await provider.invoke("getNetworkSegments")).toEqual({
      id: "consul-segments-dc1",
      datacenter: "dc1",
      segments: ["", "alpha"],
    });

    await makeRole(standIn, "templated", {
      TemplatedPolicies: [{ TemplateName: "builtin/node", TemplateVariables: { Name: "n" } }],
    });
    expect((await provider.invoke("getAclRole", { name: "templated" })).templatedPolicies).toEqual([
      { templateName: "builtin/node", templateVariables: [{ name: "n" }], datacenters: [] },
    ]);
  });

  test("a newer Consul's 'cannot find' to a dead token is no deletion", async () => {
    const { AccessorID, SecretID } = await makeToken(agent, { Policies: [{ Name: "global-management" }] });
    await using doomed = await Provider.start("consul", settingsFor("consul", standIn, SecretID));
    const policy = await doomed.create("AclPolicy", { rules: "" });
    await agent.api("DELETE", `/v1/acl/token/${AccessorID}`);
    await expect(policy.destroy()).rejects.toThrow("Check the provider's token");
    await expect(policy.refresh()).rejects.toThrow("Check the provider's token");
  });
});

describe("on a community server", () => {
  test.each([
    ["Namespace", { name: "ce" }],
    ["AdminPartition", { name: "ce" }],
    ["NamespacePolicyAttachment", { namespace: "default", policy: "global-management" }],
    ["NetworkArea", { peerDatacenter: "ce" }],
    ["License", { license: "signed" }],
    ["AclPolicy", { rules: "", namespace: "shop" }],
  ])("%s asks for Enterprise, and is never taken for deleted", async (type, inputs) => {
    await expect(community.create(type, inputs)).rejects.toThrow("needs Consul Enterprise");
    const resource = await provider.create(type, inputs);
    await community.configure();
    resource.provider = community;
    await expect(resource.refresh()).rejects.toThrow("needs Consul Enterprise");
    await expect(resource.destroy()).rejects.toThrow("needs Consul Enterprise");
  });

  test.each(["Namespace", "AdminPartition", "NetworkArea", "License"])("there is no %s to list", async (type) => {
    expect(await community.list(type)).toEqual([]);
  });

  test.each([
    ["AclRole", { templatedPolicies: [{ templateName: "builtin/dns" }] }, "Consul 1.17"],
    ["AclBindingRule", { authMethod: "m", bindType: "role", bindName: "r", bindVars: { name: "n" } }, "Consul 1.17"],
    ["AclAuthMethod", { type: "jwt", configJson: "{}", namespaceRules: [{ bindNamespace: "n" }] }, "Consul Enterprise"],
  ])("%s names the Consul that a property needs", async (type, inputs, needed) => {
    await expect(community.create(type, inputs)).rejects.toThrow(`needs ${needed}`);
  });
});
