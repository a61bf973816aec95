import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withNames } from "../../../src/cli/import/names.ts";
import { compose } from "../../../src/cli/import/program/compose.ts";
import { inPython } from "../../../src/cli/import/program/languages.ts";
import { packages } from "../../../src/cli/packages.ts";
import { findFields } from "../../../src/model/field.ts";
import { useConsul, useNomad } from "../../support/agents.ts";
import { idleJob } from "../../switching/rows.ts";
import { steppe, useDirectories } from "../command.ts";

const directoryWith = useDirectories();
const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);

async function programOf(name: string, runtime: string, file: string, { address, token }) {
  const cwd = directoryWith({ "Pulumi.yaml": `name: shop\nruntime: ${runtime}\n` });
  await steppe(["import", name, "--address", address, "--token", token], { cwd });
  return readFileSync(join(cwd, file), "utf8").replace(/^.*\n/, "");
}

test("a Nomad program refers to what it declares, and declares that first", async () => {
  await nomad.api("PUT", "/v1/namespace/shop", { Name: "shop" });
  await nomad.api("PUT", "/v1/jobs", { Job: idleJob("web", { Namespace: "shop" }) });
  await nomad.api("PUT", "/v1/acl/policy/deploy", { Name: "deploy", Rules: 'namespace "shop" { policy = "write" }' });
  const { ID } = await nomad.api("PUT", "/v1/acl/role", { Name: "deployer", Policies: [{ Name: "deploy" }] });
  await nomad.api("PUT", "/v1/acl/token", { Name: "ci", Type: "client", Policies: ["absent"], Roles: [{ ID }] });

  const program = await programOf("nomad", "nodejs", "nomad-import.ts", nomad);
  expect(program.slice(program.indexOf("export"))).toBe(`export const aclPolicyDeploy = new nomad.AclPolicy("deploy", {
  name: "deploy",
  rulesHcl: read("acl-policy-deploy.hcl"),
}, { protect: true });

export const aclRoleDeployer = new nomad.AclRole("deployer", {
  name: "deployer",
  policies: [{ name: aclPolicyDeploy.name }],
}, { protect: true });

export const aclTokenCi = new nomad.AclToken("ci", {
  name: "ci",
  type: "client",
  policies: ["absent"],
  roles: [{ id: aclRoleDeployer.id }],
}, { protect: true });

export const namespaceShop = new nomad.Namespace("shop", {
  name: "shop",
}, { protect: true });

export const jobShopWeb = new nomad.Job("shop-web", {
  jobspec: read("job-shop-web.json"),
  json: true,
}, { protect: true, dependsOn: [namespaceShop] });
`);
});

test("a Consul program holds no copied ID", async () => {
  await consul.api("PUT", "/v1/acl/policy", { Name: "read", Rules: 'key_prefix "" { policy = "read" }' });
  await consul.api("PUT", "/v1/acl/role", { Name: "reader", Policies: [{ Name: "read" }] });
  await consul.api("PUT", "/v1/acl/token", { Description: "ci", Roles: [{ Name: "reader" }] });
  await consul.api("PUT", "/v1/catalog/register", { Node: "east", Address: "192.0.2.7", Service: { Service: "db" } });

  const program = await programOf("consul", "python", "consul_import.py", consul);
  for (const line of ["policies=[acl_policy_read.id]", "roles=[acl_role_reader.name]", "node=node_east.name"]) {
    expect(program).toContain(line);
  }
  expect(program).toContain('rules=read("acl-policy-read.hcl")');
});

test("objects that name each other get one reference, to the one in their own namespace", () => {
  const object = (type: string, inputs) => {
    const resource = packages.consul.resources.find(({ name }) => name === type);
    return { resource, name: inputs.name, inputs, outputs: inputs };
  };
  const found = [
    object("AclPolicy", { name: "read", namespace: "a" }),
    object("AclPolicy", { name: "read", namespace: "b" }),
    object("AclRole", { name: "reader", namespace: "b", policies: ["read"] }),
    object("Namespace", { name: "b", roleDefaults: ["reader"] }),
  ];
  const program = compose("consul", withNames(packages.consul, found), inPython, new Map()).source("");
  const uses = Array.from(program.matchAll(/(\w+)\.name/g), ({ 1: variable, index }) => [variable, index]);
  expect(uses.length).toBeGreaterThan(0);
  for (const [variable, index] of uses) expect(program.slice(0, index)).toContain(`\n${variable} = `);
  expect(program).not.toContain("acl_policy_a_read.name");
});

test.each(Object.values(packages))("the declarations of $name name types and outputs that exist", ({ resources }) => {
  const fieldsOf = new Map(resources.map(({ name, inputs, outputs }) => [name, { id: true, ...inputs, ...outputs }]));
  const missing = resources.flatMap(({ inputs, importing: { insteadOf = [], alsoTakes, generic } = {} }) => [
    ...[...insteadOf, alsoTakes, generic].filter((type) => type && !fieldsOf.has(type)),
    ...findFields(inputs, ({ traits }) => traits.refersTo).flatMap(
      ([
        ,
        {
          traits: { refersTo },
        },
      ]) => refersTo.outputs.filter((output) => !fieldsOf.get(refersTo.type)?.[output]),
    ),
  ]);
  expect(missing).toEqual([]);
});
