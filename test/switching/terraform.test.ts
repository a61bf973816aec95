import * as pulumi from "@pulumi/pulumi";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import * as published from "published-consul";
import { expect, test } from "vitest";
import { decode } from "../../scripts/pulumi/structs.ts";
import { Provider, Secret } from "../support/driver.ts";
import { openStack } from "../support/pulumi.ts";

async function mappingOf(name: "nomad" | "consul") {
  await using provider = await Provider.start(name);
  const response = await provider.call("getMapping", new pb.GetMappingRequest().setKey("terraform").setProvider(name));
  expect(response.getProvider()).toBe(name);
  return JSON.parse(Buffer.from(response.getData_asU8()).toString());
}

const mappings = { nomad: await mappingOf("nomad"), consul: await mappingOf("consul") };

/** Follows an address as the converter does, and gives its Pulumi form: `[]` marks a list, and `{}` a map. */
function converted(address: string): string {
  const [type, ...path] = address.replace(/^data\./, "").split(".");
  const mapping = mappings[type.split("_")[0] as "nomad"];
  const kind = address.startsWith("data.") ? "dataSources" : "resources";
  let [schemas, infos] = [mapping.provider[kind][type], mapping[kind][type].fields];
  const steps = path.map((step) => {
    const [schema, info] = [schemas[step], infos[step]];
    [schemas, infos] = [schema.element?.resource, info.element?.fields];
    const isList = [5, 7].includes(schema.type) && schema.maxItems !== 1;
    return info.name + (isList ? "[]" : schema.type === 6 ? "{}" : "");
  });
  return [mapping[kind][type].tok.split(":").at(-1), ...steps].join(".");
}

test.each([
  ["nomad_job.hcl2.allow_fs", "Job.hcl2.allowFs"],
  ["nomad_job.task_groups.task.volume_mounts", "Job.taskGroups[].tasks[].volumeMounts[]"],
  ["nomad_acl_role.policy.name", "AclRole.policies[].name"],
  ["nomad_acl_token.policies", "AclToken.policies[]"],
  ["nomad_acl_token.role.id", "AclToken.roles[].id"],
  ["nomad_acl_auth_method.config.bound_issuer", "AclAuthMethod.config.boundIssuers[]"],
  ["nomad_namespace.capabilities.enabled_task_drivers", "Namespace.capabilities.enabledTaskDrivers[]"],
  ["nomad_namespace.node_pool_config.allowed", "Namespace.nodePoolConfig.alloweds[]"],
  ["nomad_csi_volume.capability.access_mode", "CsiVolume.capabilities[].accessMode"],
  ["nomad_csi_volume.topologies", "CsiVolume.topologies[]"],
  [
    "nomad_volume.topology_request.required.topology.segments",
    "Volume.topologyRequest.required.topologies[].segments{}",
  ],
  ["nomad_quota_specification.limits.region_limit.memory_mb", "QuoteSpecification.limits[].regionLimit.memoryMb"],
  ["data.nomad_scheduler_config.preemption_config", "getSchedulerPolicy.preemptionConfig{}"],
  ["data.nomad_acl_role.policies", "getAclRole.policies[]"],
  ["consul_keys.key.path", "Keys.keys[].path"],
  ["consul_key_prefix.subkey.flags", "KeyPrefix.subkeyCollection[].flags"],
  ["consul_key_prefix.subkeys", "KeyPrefix.subkeys{}"],
  ["consul_service.check.header.value", "Service.checks[].headers[].values[]"],
  ["consul_prepared_query.failover.targets", "PreparedQuery.failover.targets[]"],
  ["consul_config_entry_service_resolver.failover.targets", "ConfigEntryServiceResolver.failovers[].targets[]"],
  [
    "consul_config_entry_service_router.routes.match.http.header",
    "ConfigEntryServiceRouter.routes[].match.http.headers[]",
  ],
  [
    "consul_config_entry_service_intentions.sources.permissions.http.headers",
    "ConfigEntryServiceIntentions.sources[].permissions[].https[].headers[]",
  ],
  ["data.consul_service_health.results.node.address", "getServiceHealth.results[].nodes[].address"],
  ["data.consul_nodes.nodes", "getNodes.nodes[]"],
])("Terraform's %s is %s", (address, expected) => {
  expect(converted(address)).toBe(expected);
});

test("the mapping is offered only for Terraform, and only for the plugin's own provider", async () => {
  await using provider = await Provider.start("nomad");
  const offered = async (key: string) =>
    (await provider.call("getMappings", new pb.GetMappingsRequest().setKey(key))).getProvidersList();
  const size = async (key: string, name: string) =>
    (await provider.call("getMapping", new pb.GetMappingRequest().setKey(key).setProvider(name))).getData_asU8().length;
  expect([await offered("terraform"), await offered("kubernetes")]).toEqual([["nomad"], []]);
  expect([await size("kubernetes", ""), await size("terraform", "aws")]).toEqual([0, 0]);
  expect(await size("terraform", "")).toBeGreaterThan(0);
});

test("terraformConfig gives the resolved settings that Terraform knows, each one secret", async () => {
  const settings = { authJwt: { authMethod: "ci", loginToken: "jwt" }, waitForReady: "1m", vaultToken: "old" };
  await using provider = await Provider.start("nomad", settings, { env: { NOMAD_ADDR: "http://nomad.invalid" } });
  const call = (token: string) => provider.call("call", new pb.CallRequest().setTok(token));
  expect(decode((await call("pulumi:providers:nomad/terraformConfig")).getReturn())).toEqual({
    result: {
      address: new Secret("http://nomad.invalid"),
      auth_jwt: new Secret([{ auth_method: "ci", login_token: "jwt" }]),
    },
  });
  await expect(call("pulumi:providers:nomad/other")).rejects.toThrow("no method");
});

test("the published SDK's terraformConfig works through Pulumi", async () => {
  const headers = [{ name: "X-Team", value: "retail" }];
  const program = () => {
    const provider = new published.Provider("east", { address: "consul.invalid:8500", token: "t0ken", headers });
    return { config: pulumi.output(provider.terraformConfig()).result };
  };
  const project = await openStack({ program });
  const { outputs } = await project.stack.up().finally(project.stop);
  expect(outputs.config).toEqual({
    secret: true,
    value: { address: "consul.invalid:8500", token: "t0ken", header: headers },
  });
});
