/** A move from real OpenTofu with HashiCorp's Consul provider, by the steps of `docs/terraform.md`. */
import { generateKeyPairSync } from "node:crypto";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { withoutClusterVariables } from "../../scripts/environment.ts";
import { run } from "../../scripts/run.ts";
import { findTool } from "../../scripts/tools/index.ts";
import { consul as pkg } from "../../src/consul/index.ts";
import { useDirectories } from "../cli/command.ts";
import { freePort, stopAfterAll, useConsul } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { startProxy } from "../support/proxy.ts";
import { useStack } from "../support/pulumi.ts";
import { resourcesIn } from "../switching/state.ts";
import { filesWith, stepsIn, writesAmong } from "./support.ts";

const usePeer = async (datacenter: string) =>
  useConsul({ datacenter, config: { ports: { grpc_tls: await freePort() } } });
const [consul, west, tofuPath, plugin] = await Promise.all([
  usePeer("dc1"),
  usePeer("west"),
  findTool("tofu"),
  findTool("terraform-provider-consul"),
]);
const proxy = await stopAfterAll(startProxy(consul));
const project = await useStack({ consul: proxy });
const steps = stepsIn(project, "consul");

// With an override, OpenTofu asks no registry for the provider.
const cwd = useDirectories()({
  tofurc: `provider_installation {\n  dev_overrides { "hashicorp/consul" = ${JSON.stringify(dirname(plugin))} }\n}\n`,
  "public.pem": generateKeyPairSync("ec", { namedCurve: "P-256" }).publicKey.export({ type: "spki", format: "pem" }),
  "terraform.tfvars.json": JSON.stringify({ west: { address: west.address, token: west.token } }),
});
cpSync(join(import.meta.dirname, "consul"), cwd, { recursive: true });
const settings = { TF_CLI_CONFIG_FILE: join(cwd, "tofurc"), TF_CLI_ARGS: "-no-color" };
const env = {
  ...withoutClusterVariables(process.env),
  ...settings,
  CONSUL_HTTP_ADDR: consul.address,
  CONSUL_HTTP_TOKEN: consul.token,
};
const tofu = (...args: string[]) => run(tofuPath, args, { cwd, env });
const stateFile = join(cwd, "terraform.tfstate");
const stateText = () => readFileSync(stateFile, "utf8");

await tofu("get");
await tofu("apply", "-auto-approve");
// After a refresh, a token's and a role's state has the links of their attachments too.
await tofu("apply", "-refresh-only", "-auto-approve");

const ONLY_IN_ENTERPRISE = /^(AdminPartition|ConfigEntryV2ExportedServices|License|Namespace.*|NetworkArea)$/;
const STAYING = [
  "consul_keys.west",
  "consul_peering_token.for_dc1",
  "data.consul_datacenters.all",
  "terraform_data.release",
];

test("Terraform's own IDs work in a plain import, or say what does", async () => {
  await using provider = await Provider.start("consul", settingsFor("consul", consul));
  const ids = new Map(
    JSON.parse(stateText()).resources.map(({ type, instances }) => [type, instances[0].attributes.id]),
  );
  const imported = async (type: string, id: string) => (await provider.import(type, id)).inputs;
  expect(await imported("Node", ids.get("consul_node"))).toMatchObject({ name: "db-1" });
  expect(await imported("CatalogEntry", ids.get("consul_catalog_entry"))).toMatchObject({ node: "old-1" });
  expect(await imported("ConfigEntry", ids.get("consul_config_entry"))).toMatchObject({ kind: "proxy-defaults" });
  expect(await imported("AclAuthMethod", ids.get("consul_acl_auth_method"))).toMatchObject({ name: "ci" });
  expect(await imported("Service", "cart-1")).toMatchObject({ node: "db-1", port: 8001 });
  await expect(imported("Keys", ids.get("consul_keys"))).rejects.toThrow("steppe import consul --from");

  const twin = { Node: "db-2", Address: "192.0.2.12", Service: { Service: "beside" } };
  await consul.api("PUT", "/v1/catalog/register", twin);
  await expect(imported("Service", "beside")).rejects.toThrow("Import one of db-2/beside, old-1/beside");
});

test("one command and `pulumi import` move it, and Terraform then lets go", { timeout: 600_000 }, async () => {
  const before = stateText();
  await consul.api("PUT", "/v1/kv/settings/colour", "red");
  await consul.api("PUT", "/v1/catalog/register", { Node: "db-1", Address: "192.0.2.10", NodeMeta: { rack: "r2" } });
  await consul.api("PUT", "/v1/acl/policy", { Name: "not-terraforms", Rules: 'operator = "read"' });

  const pull = `TF_CLI_CONFIG_FILE='${settings.TF_CLI_CONFIG_FILE}' '${tofuPath}' -chdir='${cwd}' state pull`;
  const said = await steps.shell(`${pull} | steppe import consul --from -`);
  expect(said).toMatchInlineSnapshot(`
    "Left out:
      data.consul_datacenters.all: it is a data source, which owns nothing
      consul_keys.west, consul_peering_token.for_dc1: it uses another configuration of the provider, which may be another cluster's. --provider-alias west takes it
      terraform_data.release: it belongs to the provider terraform
    The cluster differs from Terraform's state in these, and the program follows the cluster:
      consul_key_prefix.settings: key settings/colour
      consul_node.db: meta.rack
    To look at after the import:
      consul_acl_token.mixed: its policies also names links that attachments manage. Take each out of one of the two
      consul_peering.west: the cluster does not reveal peeringToken, so the first \`pulumi up\` takes it in with an update
    Taken as secrets:
      KeyPrefix settings: subkeys["db/dsn"]
      KeyPrefix settings: subkeys.pin
      Keys door: key shop/door
      Keys shop: key shop/db/pwd
    Wrote 43 resources to consul-import.json, and their code to consul-import.ts.
    Wrote 4 files that it reads to consul-import-files/.
    Stored 6 secrets in the configuration of stack dev.
    Next:
      1. Run: pulumi import --file consul-import.json --stack dev --generate-code=false
      2. Add to your program: import "./consul-import";
      3. Run, and expect no changes but those named above: pulumi preview --stack dev
    Then have Terraform let go, which destroys nothing:
      Copy consul-import-terraform/removed.tf into Terraform's directory, delete the blocks that it names, and apply.
    "
  `);
  expect(stateText()).toBe(before);
  expect(steps.read("consul-import.ts")).toContain("  tokenId: aclTokenMixed.id,\n  role: aclRoleByName.name,\n");

  expect(await steps.import()).not.toContain("failed to validate");
  const imported = resourcesIn(await project.stack.exportStack());
  const addresses = (await tofu("state", "list")).trim().split("\n");
  expect(imported).toHaveLength(addresses.length - STAYING.length);
  const expected = pkg.resources.filter(({ name, addition }) => !addition && !ONLY_IN_ENTERPRISE.test(name));
  expect(new Set(imported.map(({ type }) => type.split(":").at(-1)))).toEqual(
    new Set(expected.map(({ name }) => name)),
  );
  expect(imported.find(({ urn }) => urn.endsWith("::app-cart-config")).inputs.keys).toMatchObject([
    {
      path: "cart/nginx.conf",
      value: expect.stringContaining("listen 8001;\nproxy_set_header Host $http_host;"),
      delete: true,
    },
  ]);

  const program = await steps.program();
  const first = await project.stack.up({ program, diff: true });
  // The one update puts the peering's token into the state.
  expect(first.summary.resourceChanges, first.stdout).toEqual({ same: imported.length, update: 1 });
  const { changeSummary, stdout } = await project.stack.preview({ program, refresh: true, diff: true });
  expect(changeSummary, stdout).toEqual({ same: imported.length + 1 });
  expect(writesAmong(proxy.requests)).toEqual([]);
  expect(filesWith(project.scratch, "made-up")).toEqual([]);

  rmSync(join(cwd, "moves.tf"));
  const removed = join(cwd, "removed.tf");
  cpSync(join(project.directory, "consul-import-terraform", "removed.tf"), removed);
  expect(await tofu("apply", "-auto-approve")).toMatch(/ 0 added, 0 changed, 0 destroyed/);
  expect((await tofu("state", "list")).trim().split("\n").sort()).toEqual(STAYING);

  // The way back, and then the other way to let go.
  rmSync(removed);
  writeFileSync(join(cwd, "before.tfstate"), before);
  await tofu("state", "push", "-force", "before.tfstate");
  expect((await tofu("state", "list")).trim().split("\n")).toEqual(addresses);
  await run("sh", [join(project.directory, "consul-import-terraform", "state-rm.sh"), tofuPath], { cwd, env });
  expect(await tofu("plan", "-detailed-exitcode")).toContain("No changes.");
});
