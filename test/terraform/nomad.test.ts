/**
 * A move of every Nomad type. HashiCorp's Nomad provider cannot be installed here, so the state is written by hand to
 * its schema, as of release 2.6.1. Nomad and Pulumi are real, and a stand-in adds quotas and Sentinel.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nomad as pkg } from "../../src/nomad/index.ts";
import { startEnterprise } from "../nomad/cluster/enterprise/stand-in.ts";
import { nodeIdOf, writer } from "../nomad/support/fixtures.ts";
import { pluginId, startCsiPlugin } from "../nomad/volumes/csi/start.ts";
import { stopAfterAll, useNomad } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { startProxy } from "../support/proxy.ts";
import { useStack } from "../support/pulumi.ts";
import { idleJob, idleJobspec } from "../switching/rows.ts";
import { resourcesIn } from "../switching/state.ts";
import { block, sensitive, stateOf } from "./state.ts";
import { filesWith, stepsIn, writesAmong } from "./support.ts";

const nomad = await useNomad();
await startCsiPlugin(nomad);
const enterprise = await stopAfterAll(startEnterprise(nomad));
const proxy = await stopAfterAll(startProxy(enterprise));
const project = await useStack({ nomad: proxy });
const steps = stepsIn(project, "nomad");

const withEnv = (id: string, lines: string) => idleJobspec(id).replace("{ GREETING = var.greeting }", `{\n${lines}\n}`);

/** Registers a job as the Terraform provider does, and gives its attributes. Its early releases sent no source. */
async function job(jobspec: string, attributes = {}, { vars = {}, sendsSource = true } = {}) {
  const Variables = JSON.stringify(vars);
  const Job = attributes.json
    ? JSON.parse(jobspec)
    : await nomad.api("POST", "/v1/jobs/parse", { JobHCL: jobspec, Variables });
  const Submission = sendsSource
    ? { Source: jobspec, Format: attributes.json ? "json" : "hcl2", VariableFlags: vars }
    : undefined;
  await nomad.api("PUT", "/v1/jobs", { Job, Submission });
  const { ID, Namespace, CreateIndex } = await nomad.api(
    "GET",
    `/v1/job/${Job.ID}?namespace=${Job.Namespace ?? "default"}`,
  );
  const defaults = {
    deregister_on_destroy: true,
    deregister_on_id_change: true,
    detach: true,
    json: null,
    purge_on_destroy: null,
  };
  const hcl2 = Object.keys(vars).length > 0 ? [{ allow_fs: false, vars }] : [];
  return {
    ...defaults,
    id: ID,
    name: ID,
    namespace: Namespace,
    region: "global",
    create_index: CreateIndex,
    jobspec,
    hcl2,
    ...attributes,
  };
}

async function jobs() {
  const web = idleJobspec("web").replace("  group", '  namespace = "shop"\n  group');
  const leaky = withEnv("leaky", 'DB_PASSWORD = "made-up \\"1\\""\nDSN = "web:made-up-2@tcp(db)/x"\nMODE = "fast"');
  const task = { Name: "run", Driver: "raw_exec", Config: { command: "/bin/true" }, Env: { API_TOKEN: "made-up-3" } };
  const json = JSON.stringify(idleJob("json", { TaskGroups: [{ Name: "app", Count: 0, Tasks: [task] }] }), null, 2);
  const edited = await job(idleJobspec("edited"));
  await job(idleJobspec("edited").replace('"hello"', '"by hand"'));
  const stopped = await job(idleJobspec("stopped"), {}, { sendsSource: false });
  await nomad.api("DELETE", "/v1/job/stopped");
  const reading = async (id: string) => ({
    ...(await job(withEnv(id, 'MOTD = "hi"'), {}, { sendsSource: false })),
    jobspec: withEnv(id, `MOTD = file("${id}.txt")`),
    hcl2: [{ allow_fs: true, vars: null }],
  });
  writeFileSync(join(project.directory, "copied.txt"), "hi");
  const options = { detach: false, deregister_on_destroy: false, purge_on_destroy: true };
  return [
    block('module.app["shop"].nomad_job.web', {
      attributes: await job(web, options, { vars: { greeting: "hi" } }),
      dependencies: ["nomad_namespace.shop", "nomad_variable.db"],
    }),
    block("nomad_job.old", {
      attributes: await job(
        idleJobspec("old"),
        { vault_token: null, hcl1: false },
        { vars: { greeting: "made-up-4" }, sendsSource: false },
      ),
      sensitive_attributes: [sensitive("hcl2", 0, "vars", ["greeting"])],
    }),
    block("nomad_job.leaky", { attributes: await job(leaky) }),
    block("nomad_job.json", { attributes: await job(json, { json: true }) }),
    block("nomad_job.marked", {
      attributes: await job(withEnv("marked", 'PIN = "made-up-5"')),
      sensitive_attributes: [sensitive("jobspec")],
    }),
    block("nomad_job.stopped", { attributes: stopped }),
    block("nomad_job.copied", { attributes: await reading("copied") }),
    block("nomad_job.uncopied", { attributes: await reading("uncopied") }),
    block("nomad_job.edited", { attributes: edited }),
    block("nomad_job.worker", [
      { index_key: 0, attributes: await job(idleJobspec("worker-0")) },
      { index_key: 1, attributes: await job(idleJobspec("worker-1")), status: "tainted" },
      { index_key: 0, attributes: await job(idleJobspec("worker-old")), deposed: "00000001" },
    ]),
    block("nomad_job.gone", { attributes: { id: "gone", namespace: "default", jobspec: idleJobspec("gone") } }),
    block("nomad_job.namesake", { attributes: await job(idleJobspec("namesake"), { create_index: 1 }) }),
    block("nomad_job.abroad", { attributes: { id: "abroad", namespace: "default", region: "mars" } }),
  ];
}

/** Each type is made from its inputs, and then given the attributes that Terraform would record. */
async function otherTypes() {
  await using provider = await Provider.start("nomad", settingsFor("nomad", enterprise));
  const made = async (type: string, inputs: object, address: string, attributes: object) =>
    block(address, { attributes: { id: (await provider.create(type, inputs)).id, ...attributes } });
  const [nodeId, hostPath] = [await nodeIdOf(nomad), join(nomad.directory, "registered")];
  mkdirSync(hostPath);
  const capability = [{ access_mode: writer.accessMode, attachment_mode: writer.attachmentMode }];
  const csi = (name: string) => ({ volumeId: name, name, pluginId, capabilities: [writer] });
  const csiAttributes = (name: string) => ({
    volume_id: name,
    name,
    plugin_id: pluginId,
    namespace: "default",
    capability,
    secrets: null,
  });
  const [rules, policy] = ['namespace "shop" { policy = "read" }', "main = rule { true }"];
  const oidc = {
    oidcDiscoveryUrl: nomad.address,
    oidcClientId: "nomad",
    oidcClientSecret: "made-up-6",
    allowedRedirectUris: [nomad.address],
  };
  const blocks = [
    await made(
      "Namespace",
      { name: "shop", capabilities: { enabledTaskDrivers: ["raw_exec"] } },
      "nomad_namespace.shop",
      {
        name: "shop",
        description: "Edited since",
        quota: "",
        meta: {},
        node_pool_config: [],
        capabilities: [{ enabled_task_drivers: ["raw_exec"], disabled_task_drivers: [] }],
      },
    ),
    await made("Variable", { path: "db", namespace: "shop", items: { password: "made-up-7" } }, "nomad_variable.db", {
      path: "db",
      namespace: "shop",
      items: { password: "made-up-7" },
      items_wo: null,
      items_wo_version: null,
    }),
    await made("AclPolicy", { name: "read", rulesHcl: rules }, "nomad_acl_policy.read", {
      name: "read",
      description: "",
      rules_hcl: rules,
      job_acl: [],
    }),
    await made("AclRole", { name: "reader", policies: [{ name: "read" }] }, "nomad_acl_role.reader", {
      name: "reader",
      description: "",
      policy: [{ name: "read" }],
    }),
    await made(
      "AclToken",
      { name: "ci", type: "client", policies: ["read"], expirationTtl: "1h" },
      "nomad_acl_token.ci",
      {
        name: "ci",
        type: "client",
        policies: ["read"],
        role: [],
        global: false,
        expiration_ttl: "1h0m0s",
      },
    ),
    await made(
      "AclAuthMethod",
      { name: "sso", type: "OIDC", tokenLocality: "local", maxTokenTtl: "1h", config: oidc },
      "nomad_acl_auth_method.sso",
      {
        name: "sso",
        type: "OIDC",
        token_locality: "local",
        max_token_ttl: "1h",
        default: false,
        token_name_format: "${auth_method_type}-${auth_method_name}",
        config: {
          oidc_discovery_url: nomad.address,
          oidc_client_id: "nomad",
          oidc_client_secret: "made-up-6",
          allowed_redirect_uris: [nomad.address],
          expiration_leeway: "0s",
          oidc_enable_pkce: false,
          bound_audiences: null,
          oidc_client_assertion: null,
        },
      },
    ),
    await made(
      "AclBindingRule",
      { authMethod: "sso", bindType: "role", bindName: "reader" },
      "nomad_acl_binding_rule.sso",
      {
        auth_method: "sso",
        bind_type: "role",
        bind_name: "reader",
        description: null,
        selector: null,
      },
    ),
    await made("NodePool", { name: "gpu" }, "nomad_node_pool.gpu", {
      name: "gpu",
      description: "",
      meta: null,
      node_identity_ttl: "24h0m0s",
      scheduler_config: [],
    }),
    await made("SchedulerConfig", { schedulerAlgorithm: "spread" }, "nomad_scheduler_config.this", {
      scheduler_algorithm: "spread",
      memory_oversubscription_enabled: false,
    }),
    await made(
      "QuoteSpecification",
      { name: "small", limits: [{ region: "global", regionLimit: { cpu: 100 } }] },
      "nomad_quota_specification.small",
      {
        name: "small",
        description: "",
        limits: [{ region: "global", region_limit: [{ cpu: 100, memory_mb: 0, devices: [], storage: [] }] }],
      },
    ),
    await made(
      "SentinelPolicy",
      { name: "all", scope: "submit-job", enforcementLevel: "advisory", policy },
      "nomad_sentinel_policy.all",
      {
        name: "all",
        description: "",
        scope: "submit-job",
        enforcement_level: "advisory",
        policy,
      },
    ),
    await made(
      "DynamicHostVolume",
      { name: "made", pluginId: "mkdir", capabilities: [writer] },
      "nomad_dynamic_host_volume.made",
      {
        name: "made",
        namespace: "default",
        plugin_id: "mkdir",
        capability,
        constraint: [],
        node_id: nodeId,
        node_pool: "default",
        capacity_min: "0 B",
        capacity_max: "0 B",
      },
    ),
    await made(
      "DynamicHostVolumeRegistration",
      { name: "given", nodeId, hostPath, capabilities: [writer] },
      "nomad_dynamic_host_volume_registration.given",
      {
        name: "given",
        namespace: "default",
        node_id: nodeId,
        host_path: hostPath,
        capability,
        capacity: "0 B",
      },
    ),
    await made(
      "CsiVolume",
      {
        ...csi("data"),
        secrets: { key: "made-up-8" },
        snapshotId: "snap-1",
        mountOptions: { fsType: "ext4", mountFlags: ["noatime"] },
      },
      "nomad_csi_volume.data",
      {
        ...csiAttributes("data"),
        secrets: { key: "made-up-8" },
        snapshot_id: "snap-1",
        mount_options: [{ fs_type: "ext4", mount_flags: ["noatime"] }],
        topology_request: [],
      },
    ),
    await made(
      "CsiVolumeRegistration",
      { ...csi("disk"), externalId: "disk-1" },
      "nomad_csi_volume_registration.disk",
      {
        ...csiAttributes("disk"),
        external_id: "disk-1",
        deregister_on_destroy: false,
      },
    ),
    await made("ExternalVolume", csi("older"), "nomad_external_volume.older", {
      ...csiAttributes("older"),
      type: "csi",
    }),
    await made("Volume", { ...csi("oldest"), externalId: "disk-2" }, "nomad_volume.oldest", {
      ...csiAttributes("oldest"),
      type: "csi",
      external_id: "disk-2",
      deregister_on_destroy: true,
      access_mode: null,
      attachment_mode: null,
    }),
  ];
  return blocks;
}

const others = await otherTypes();
writeFileSync(join(project.scratch, "terraform.tfstate"), stateOf(...others, ...(await jobs())));

test("a bare ID finds its object in any namespace, or the error lists the candidates", async () => {
  await using provider = await Provider.start("nomad", settingsFor("nomad", nomad));
  const idOf = (type: string) => others.find((one) => one.type === type).instances[0].attributes.id;
  expect((await provider.import("Job", "web")).outputs).toMatchObject({ name: "web", namespace: "shop" });
  expect((await provider.import("CsiVolume", "data")).inputs).toMatchObject({ volumeId: "data" });
  expect((await provider.import("DynamicHostVolume", idOf("nomad_dynamic_host_volume"))).inputs.name).toBe("made");
  await nomad.api("PUT", "/v1/jobs", { Job: idleJob("web") });
  await expect(provider.import("Job", "web")).rejects.toThrow("Import one of web@default, web@shop");
  await expect(provider.import("Job", "we")).rejects.toThrow("nothing has this ID");
});

test("one command and `pulumi import` move it, with no secret in plaintext", { timeout: 600_000 }, async () => {
  const said = await steps.shell("steppe import nomad --from ../terraform.tfstate");
  expect(said.replaceAll(project.scratch, "")).toMatchInlineSnapshot(`
    "Left out:
      nomad_job.worker[1]: it is tainted, so Terraform would replace it. Apply or untaint it first
      nomad_job.worker[0]: a deposed object is what a failed replacement left behind. Letting go of its address forgets it too
      nomad_job.abroad: it is on another cluster: this one has no region "mars"
      nomad_job.gone: it is gone from the cluster
      nomad_job.namesake: the job of this name has another create index, so it is another cluster's or was registered anew. To take it, run \`tofu apply -refresh-only\` and try again
    The cluster differs from Terraform's state in these, and the program follows the cluster:
      nomad_namespace.shop: description
      nomad_job.edited: group "app", task "run" Env[GREETING]
    To look at after the import:
      nomad_acl_auth_method.sso: the cluster does not reveal config.oidcClientSecret, so the first \`pulumi up\` takes it in with an update
      nomad_dynamic_host_volume.made: Nomad destroys its data when it is deleted, so keep it protected or set retainOnDelete
      nomad_job.stopped: it is stopped, and an update could start it again
      nomad_job.uncopied: the program has the job as Nomad holds it, since Terraform's text cannot be read here: the job is not valid:
      - line 10, column 8: file(): there is no file "/project/uncopied.txt"
    Taken as secrets:
      Job old: hcl2.vars.greeting
      Job leaky: jobspec, lines 10, 11
      Job json: jobspec, line 15
      Job marked: jobspec
    Wrote 27 resources to nomad-import.json, and their code to nomad-import.ts.
    Wrote 11 files that it reads to nomad-import-files/.
    Stored 8 secrets in the configuration of stack dev.
    Next:
      1. Run: pulumi import --file nomad-import.json --stack dev --generate-code=false
      2. Add to your program: import "./nomad-import";
      3. Run, and expect no changes but those named above: pulumi preview --stack dev
    Then have Terraform let go, which destroys nothing:
      In Terraform's directory, run: sh /project/nomad-import-terraform/state-rm.sh tofu
      Take what it names out of the configuration, and expect no changes from \`tofu plan\`.
      Terraform keeps some instances of nomad_job.worker.
    "
  `);
  expect(steps.read("nomad-import-files/job-stopped.nomad.hcl")).toBe(idleJobspec("stopped"));
  expect(steps.read("nomad-import-files/job-copied.nomad.hcl")).toContain('file("copied.txt")');
  expect(steps.read("nomad-import-files/job-old.nomad.hcl")).toBe(idleJobspec("old"));
  expect(steps.read("nomad-import-files/job-leaky.nomad.hcl")).toContain(
    'DB_PASSWORD = "${var.db_password}"\nDSN = "web:${var.secret}@tcp(db)/x"\nMODE = "fast"',
  );
  expect(steps.read("nomad-import-files/job-json.json")).toContain('"API_TOKEN": "@@secret:jobJsonApiToken@@"');
  expect(steps.read("nomad-import-terraform/removed.tf")).toContain("from = module.app.nomad_job.web\n");
  expect(steps.read("nomad-import-terraform/removed.tf")).not.toMatch(/worker|namesake|abroad/);

  expect(await steps.import()).not.toContain("failed to validate");
  const imported = resourcesIn(await project.stack.exportStack());
  const expected = pkg.resources.filter(({ addition }) => !addition).map(({ name }) => name);
  expect(new Set(imported.map(({ type }) => type.split(":").at(-1)))).toEqual(new Set(expected));
  const inputsOf = (name: string) => imported.find(({ urn }) => urn.endsWith(`::${name}`)).inputs;
  expect(inputsOf("app-shop-web")).toMatchObject({
    detach: false,
    deregisterOnDestroy: false,
    purgeOnDestroy: true,
    hcl2: { vars: { greeting: "hi" } },
  });
  expect(inputsOf("data")).toMatchObject({
    snapshotId: "snap-1",
    mountOptions: { mountFlags: ["noatime"] },
    secrets: { plaintext: '{"key":"made-up-8"}' },
  });
  expect(inputsOf("disk")).toMatchObject({ deregisterOnDestroy: false });
  expect(filesWith(project.scratch, "made-up")).toEqual(["terraform.tfstate"]);

  const method = await nomad.api("GET", "/v1/acl/auth-method/sso");
  const program = await steps.program();
  const first = await project.stack.up({ program, diff: true });
  // The one update sends the OIDC client secret again, which Nomad finds to be no change.
  expect(first.summary.resourceChanges, first.stdout).toEqual({ same: imported.length, update: 1 });
  expect(await nomad.api("GET", "/v1/acl/auth-method/sso")).toEqual(method);
  const { changeSummary, stdout } = await project.stack.preview({ program, refresh: true, diff: true });
  expect(changeSummary, stdout).toEqual({ same: imported.length + 1 });
  expect(writesAmong(proxy.requests)).toEqual([expect.stringContaining("/v1/acl/auth-method")]);
  expect(filesWith(project.scratch, "made-up")).toEqual(["terraform.tfstate"]);
});
