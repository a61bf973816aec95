/** The servers for a run of every member, and where an example names something that must be made or changed for it. */
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { writeAtomically } from "../../../scripts/files.ts";
import { versions } from "../../../scripts/tools/index.ts";
import { compareVersions } from "../../../src/model/releases.ts";
import { jwtIssuer } from "../../consul/acl/support.ts";
import { startStandIn } from "../../consul/config-entries/stand-in.ts";
import { enterprise } from "../../consul/enterprise/stand-in.ts";
import { startFront } from "../../consul/stand-in.ts";
import { startEnterprise } from "../../nomad/cluster/enterprise/stand-in.ts";
import { pluginId, startCsiPlugin } from "../../nomad/volumes/csi/start.ts";
import { freePort, startConsul, startNomad, stopAfterAll, useConsul, useNomad } from "../../support/agents.ts";
import { eventually } from "../../support/eventually.ts";
import { type Needs, Output } from "./program.ts";

const of = (member: string, path = "name") => new Output(member, path);

const usePeer = async (datacenter: string) =>
  useConsul({ datacenter, config: { ports: { grpc_tls: await freePort() } } });

const idleJobspec = `job "web" {
  group "web" {
    count = 0
    scaling { max = 1 }
    task "server" {
      driver = "raw_exec"
      config { command = "/bin/true" }
    }
  }
}
`;

/** At the top of a test file. It gives the function that readies the servers for one run, inside a test. */
export async function useServers() {
  // Deleting a Node drains it, so that one runs nothing.
  const [nomad, drained, consul, peer] = await Promise.all([useNomad(), useNomad(), usePeer("dc1"), usePeer("west")]);
  const [licensedNomad, licensedConsul, newerConsul] = await Promise.all([
    stopAfterAll(startEnterprise(nomad)),
    stopAfterAll(startFront(consul, enterprise(consul))),
    stopAfterAll(startStandIn()),
    startCsiPlugin(nomad),
  ]);
  const [[node], [idleNode]] = await Promise.all([nomad, drained].map((each) => each.api("GET", "/v1/nodes")));
  const hostPath = join(nomad.directory, "archive");
  await mkdir(hostPath);
  const source = join(nomad.directory, "pack");
  await writeAtomically(join(source, "metadata.hcl"), 'pack {\n  name = "redis"\n  version = "1.0.0"\n}\n');
  await writeAtomically(join(source, "variables.hcl"), 'variable "app_count" {\n  type = number\n  default = 1\n}\n');
  await writeAtomically(join(source, "templates", "redis.nomad.tpl"), idleJobspec.replace("web", "redis"));
  const task = { Name: "run", Driver: "raw_exec", Config: { command: "/bin/true" } };
  const report = {
    ID: "report",
    Type: "batch",
    ParameterizedJob: { MetaOptional: ["month"] },
    TaskGroups: [{ Name: "run", Tasks: [task] }],
  };
  await nomad.api("PUT", "/v1/jobs", { Job: report });
  await eventually(async () =>
    expect(await nomad.api("GET", `/v1/plugin/csi/${pluginId}`)).toMatchObject({
      ControllersHealthy: 1,
      NodesHealthy: 1,
    }),
  );

  return async (run: string) => {
    const [freshNomad, freshConsul] = await Promise.all([
      startNomad({ acl: "fresh", client: false }),
      startConsul({ acl: "fresh" }),
    ]);
    onTestFinished(async () => void (await Promise.all([freshNomad.stop(), freshConsul.stop()])));
    const { PeeringToken } = await peer.api("POST", "/v1/peering/token", { PeerName: run });
    const volume = (volumeId: string, keeps: string[] = []) => ({ set: { volumeId, pluginId }, keeps });
    const service = of("consul.ConfigEntryServiceDefaults");
    const [policy, role] = [of("consul.AclPolicy"), of("consul.AclRole")];
    const tokenId = of("consul.AclToken", "accessorId");
    const namespace = of("consul.Namespace");

    const table: Record<string, Needs> = {
      "nomad.AclBindingRule": { set: { authMethod: of("nomad.AclAuthMethod") }, keeps: ["bindName"] },
      "nomad.AclBootstrap": { on: freshNomad },
      "nomad.AclRole": { set: { policies: [{ name: of("nomad.AclPolicy") }] } },
      "nomad.AclToken": { keeps: ["policies"] },
      "nomad.CsiVolume": volume("created"),
      "nomad.CsiVolumeRegistration": volume("registered", ["capabilities"]),
      "nomad.DynamicHostVolumeRegistration": { set: { nodeId: node.ID, hostPath } },
      "nomad.ExternalVolume": volume("created-the-old-way"),
      "nomad.Job": { set: { jobspec: idleJobspec }, keeps: ["jobspec"] },
      "nomad.JobPromotion": { set: { deploymentId: of("nomad.Job", "deploymentId") } },
      "nomad.Node": { on: drained, set: { name: idleNode.Name }, keeps: ["name"] },
      "nomad.Pack": { set: { source } },
      "nomad.QuoteSpecification": { on: licensedNomad },
      "nomad.SentinelPolicy": { on: licensedNomad },
      "nomad.Variable": { keeps: ["items"] },
      "nomad.VariableItem": { set: { path: "shared" } },
      "nomad.Volume": volume("registered-the-old-way", ["capabilities"]),
      "nomad.getAclPolicy": { set: { name: of("nomad.AclPolicy") } },
      "nomad.getAclRole": { set: { id: of("nomad.AclRole", "id") } },
      "nomad.getAclToken": { set: { accessorId: of("nomad.AclToken", "accessorId") } },
      "nomad.getDynamicHostVolume": { set: { id: of("nomad.DynamicHostVolume", "id") } },
      "nomad.getJob": { after: ["nomad.Job"] },
      "nomad.getNamespace": { set: { name: of("nomad.Namespace") } },
      "nomad.getNode": { set: { nodeId: node.ID } },
      "nomad.getNodePool": { set: { name: of("nomad.NodePool") } },
      "nomad.getPack": { set: { source } },
      "nomad.getPlugin": { set: { pluginId } },
      "nomad.getScalingPolicies": { set: { jobId: "web" }, keeps: ["jobId"], after: ["nomad.Job"] },
      "nomad.getScalingPolicy": { set: { id: of("nomad.getScalingPolicies", "policies[0].id") } },
      "nomad.getVariable": { after: ["nomad.Variable"] },

      "consul.AclAuthMethod": {
        set: { configJson: JSON.stringify({ ...jwtIssuer().config, ClaimMappings: { team: "team" } }) },
        keeps: ["configJson"],
      },
      "consul.AclBindingRule": { set: { authMethod: of("consul.AclAuthMethod") } },
      "consul.AclBootstrap": { on: freshConsul },
      "consul.AclRole": { set: { policies: [policy] } },
      "consul.AclRolePolicyAttachment": { set: { roleId: of("consul.AclRole", "id"), policy: "global-management" } },
      "consul.AclToken": { set: { policies: [policy] } },
      "consul.AclTokenPolicyAttachment": { set: { tokenId, policy: "global-management" } },
      "consul.AclTokenRoleAttachment": { set: { tokenId, role } },
      "consul.AdminPartition": { on: licensedConsul },
      "consul.AgentService": { set: { name: "on-the-agent" } },
      "consul.CatalogEntry": { set: { node: "db-2" } },
      "consul.CertificateAuthority": { keeps: ["configJson"] },
      "consul.ConfigEntry": { set: { name: "untyped" } },
      "consul.ConfigEntryIngressGateway": { after: ["consul.ConfigEntryServiceDefaults"] },
      "consul.ConfigEntryServiceIntentions": { set: { name: "whole" }, keeps: ["sources"] },
      "consul.ConfigEntryServiceRouter": {
        set: { name: service },
        keeps: ["name"],
        after: ["consul.ConfigEntryProxyDefaults"],
      },
      "consul.ConfigEntryServiceSplitter": {
        set: { name: service, splits: [{ service, weight: 100 }] },
        keeps: ["name"],
        after: ["consul.ConfigEntryProxyDefaults"],
      },
      "consul.ConfigEntryV2ExportedServices": { on: newerConsul },
      "consul.Intention": { set: { destinationName: "the-old-way" } },
      "consul.Keys": { set: { keys: [{ path: "shop/currency", value: "EUR", delete: true }] } },
      "consul.License": { on: licensedConsul },
      "consul.Namespace": { on: licensedConsul, set: { policyDefaults: [policy] } },
      "consul.NamespacePolicyAttachment": { on: licensedConsul, set: { namespace, policy: "global-management" } },
      "consul.NamespaceRoleAttachment": { on: licensedConsul, set: { namespace, role } },
      "consul.NetworkArea": { on: licensedConsul },
      "consul.Peering": { set: { peerName: run, peeringToken: PeeringToken } },
      "consul.PeeringToken": { set: { peerName: `after-${run}` } },
      "consul.Service": { set: { node: of("consul.Node") } },
      "consul.ServiceIntention": { keeps: ["action"] },
      "consul.getAclAuthMethod": { set: { name: of("consul.AclAuthMethod") } },
      "consul.getAclPolicy": { set: { name: policy } },
      "consul.getAclRole": { set: { name: role } },
      "consul.getAclTokenSecretId": { set: { accessorId: tokenId } },
      "consul.getConfigEntry": { set: { name: service } },
      "consul.getConfigEntryV2ExportedServices": {
        on: newerConsul,
        set: { name: of("consul.ConfigEntryV2ExportedServices") },
      },
      "consul.getNetworkAreaMembers": { on: licensedConsul, set: { uuid: of("consul.NetworkArea", "id") } },
      "consul.getNetworkSegments": { on: licensedConsul },
      "consul.getPeering": { set: { peerName: of("consul.Peering", "peerName") } },
      "consul.getServiceHealth": { set: { name: of("consul.Service") } },
    };

    return ({ key, pkg, since = "0" }) => {
      const isNewer = since.startsWith("Enterprise") || compareVersions(since, versions.consul) > 0;
      const usual = pkg === "nomad" ? nomad : key.includes(".ConfigEntry") && isNewer ? newerConsul : consul;
      return { on: usual, ...table[key] };
    };
  };
}
