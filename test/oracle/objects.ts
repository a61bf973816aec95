/** Which struct of the Go clients each resource and function stands for. Config entries and jobs have tests of their own. */

interface Managed {
  resource: string;
  type: string;
  /** Properties that the handlers map themselves, each with the API's fields that it stands for. */
  byHand?: Record<string, string[]>;
  /** Fields with no property, which an update sends back as they are. */
  kept?: string[];
  /** Fields that are neither, by reason. */
  excepted?: Record<string, string[]>;
}

/** What the servers keep for themselves, and what says which object is meant. */
export const EVERYWHERE = /^(ID|Namespace|Partition|Datacenter|DeletedAt|(Create|Modify)(Index|Time))$|Hash$/;

const CSI_USE = ["AccessMode", "AttachmentMode", "ReadAllocs", "WriteAllocs", "Allocations", "ResourceExhausted"];
const QUOTA_RESOURCES = ["Devices.Constraints", "Devices.Affinities", "NUMA", "SecretsMB"];
const SERVICE_SETTINGS = ["Kind", "SocketPath", "TaggedAddresses", "Proxy", "Connect", "AI", "Locality"];

export const managed: Managed[] = [
  { resource: "nomad.AclAuthMethod", type: "nomad.ACLAuthMethod" },
  { resource: "nomad.AclBindingRule", type: "nomad.ACLBindingRule" },
  { resource: "nomad.AclPolicy", type: "nomad.ACLPolicy" },
  { resource: "nomad.AclRole", type: "nomad.ACLRole" },
  { resource: "nomad.AclToken", type: "nomad.ACLToken" },
  { resource: "nomad.CsiVolume", type: "nomad.CSIVolume", excepted: { "follows from its use": CSI_USE } },
  {
    resource: "nomad.CsiVolumeRegistration",
    type: "nomad.CSIVolume",
    excepted: {
      "follows from its use": CSI_USE,
      "counts only when Nomad makes the storage": ["RequestedTopologies.Preferred", "CloneID", "SnapshotID"],
    },
  },
  ...["DynamicHostVolume", "DynamicHostVolumeRegistration"].map((name) => ({
    resource: `nomad.${name}`,
    type: "nomad.HostVolume",
    excepted: { "follows from its use": ["Allocations"] },
  })),
  { resource: "nomad.Namespace", type: "nomad.Namespace" },
  { resource: "nomad.NodePool", type: "nomad.NodePool" },
  {
    resource: "nomad.QuoteSpecification",
    type: "nomad.QuotaSpec",
    kept: [
      "Limits.VariablesLimit",
      ...QUOTA_RESOURCES.flatMap((path) => [`Limits.RegionLimit.${path}`, `Limits.RegionLimit.NodePools.${path}`]),
    ],
  },
  {
    resource: "nomad.SchedulerConfig",
    type: "nomad.SchedulerConfiguration",
    kept: ["RejectJobRegistration", "PauseEvalBroker"],
  },
  { resource: "nomad.SentinelPolicy", type: "nomad.SentinelPolicy" },
  {
    resource: "nomad.Variable",
    type: "nomad.Variable",
    byHand: { itemsWo: [] },
    excepted: { "only the lock's holder can write it": ["Lock"] },
  },

  {
    resource: "consul.AclAuthMethod",
    type: "consul.ACLAuthMethod",
    byHand: { configJson: [] },
    kept: ["TokenNameFormat"],
  },
  { resource: "consul.AclBindingRule", type: "consul.ACLBindingRule" },
  { resource: "consul.AclPolicy", type: "consul.ACLPolicy" },
  { resource: "consul.AclRole", type: "consul.ACLRole", byHand: { policies: ["Policies"] } },
  {
    resource: "consul.AclToken",
    type: "consul.ACLToken",
    byHand: { policies: ["Policies"], roles: ["Roles"] },
    kept: ["Name", "AuthMethod", "AuthMethodNamespace"],
    excepted: { "Consul turns it into ExpirationTime": ["ExpirationTTL"] },
  },
  { resource: "consul.AdminPartition", type: "consul.Partition" },
  {
    resource: "consul.AgentService",
    type: "consul.AgentServiceRegistration",
    byHand: { name: ["Name"] },
    kept: [...SERVICE_SETTINGS, "Ports", "EnableTagOverride", "Meta", "Weights"],
    excepted: { "the agent keeps the checks that a registration leaves out": ["Check", "Checks"] },
  },
  { resource: "consul.AutopilotConfig", type: "consul.AutopilotConfiguration", kept: ["MinQuorum"] },
  {
    resource: "consul.CertificateAuthority",
    type: "consul.CAConfig",
    byHand: { connectProvider: ["Provider"], configJson: [] },
    excepted: {
      "Consul sets it": ["State"],
      "it would let a later write break the mesh": ["ForceWithoutCrossSigning"],
    },
  },
  {
    resource: "consul.Intention",
    type: "consul.Intention",
    kept: ["SourcePartition", "DestinationPartition", "SourceType", "DefaultAddr", "DefaultPort"],
    excepted: {
      "Consul sets it": ["Precedence", "CreatedAt", "UpdatedAt"],
      "the legacy API lacks it, and ServiceIntention has it": ["SourcePeer", "SourceSamenessGroup", "Permissions"],
    },
  },
  {
    resource: "consul.License",
    type: "consul.LicenseReply",
    byHand: { license: [] },
    excepted: {
      "it is a part of the licence's own text": ["termination_time", "ignore_termination", "flags", "modules"].map(
        (name) => `License.${name}`,
      ),
    },
  },
  { resource: "consul.Namespace", type: "consul.Namespace", byHand: { policyDefaults: ["ACLs"], roleDefaults: [] } },
  { resource: "consul.NetworkArea", type: "consul.Area" },
  {
    resource: "consul.Node",
    type: "consul.Node",
    byHand: { name: ["Node"] },
    kept: ["TaggedAddresses", "Locality"],
    excepted: { "only what a peer exports has it": ["PeerName"] },
  },
  {
    resource: "consul.Peering",
    type: "consul.Peering",
    byHand: { peerName: ["Name"], peeringToken: [] },
    excepted: { "Consul sets it": ["StreamStatus", "Remote"] },
  },
  {
    resource: "consul.PreparedQuery",
    type: "consul.PreparedQueryDefinition",
    kept: ["SamenessGroup", "Namespace", "Partition", "Failover.Targets.Partition", "Failover.Targets.Namespace"].map(
      (path) => `Service.${path}`,
    ),
  },
  {
    resource: "consul.Service",
    type: "consul.AgentService",
    byHand: { node: [], checks: [] },
    kept: SERVICE_SETTINGS,
    excepted: { "only what a peer exports has it": ["PeerName"] },
  },
];

/** A function gives a selection of the fields, so only what it declares is checked. A third part names a list in its result. */
export const lookedUp: { result: string; type: string; byHand?: string[] }[] = [
  { result: "nomad.getAclPolicy", type: "nomad.ACLPolicy" },
  { result: "nomad.getAclRole", type: "nomad.ACLRole" },
  { result: "nomad.getAclToken", type: "nomad.ACLToken" },
  { result: "nomad.getAllocations.allocations", type: "nomad.AllocationListStub" },
  { result: "nomad.getDynamicHostVolume", type: "nomad.HostVolume" },
  { result: "nomad.getJob", type: "nomad.Job", byHand: ["taskGroups"] },
  { result: "nomad.getNamespace", type: "nomad.Namespace" },
  { result: "nomad.getNode", type: "nomad.Node" },
  { result: "nomad.getNodePool", type: "nomad.NodePool" },
  { result: "nomad.getNodes.nodes", type: "nomad.NodeListStub" },
  { result: "nomad.getPlugin", type: "nomad.CSIPlugin" },
  { result: "nomad.getScalingPolicy", type: "nomad.ScalingPolicy" },
  { result: "nomad.getService.registrations", type: "nomad.ServiceRegistration" },
  { result: "consul.getAclRole", type: "consul.ACLRole" },
  { result: "consul.getAclToken", type: "consul.ACLToken" },
  { result: "consul.getAutopilotHealth", type: "consul.OperatorHealthReply" },
  { result: "consul.getNetworkAreaMembers.members", type: "consul.SerfMember" },
  { result: "consul.getNodes.nodes", type: "consul.Node" },
  { result: "consul.getPeering", type: "consul.Peering" },
  { result: "consul.getService.services", type: "consul.CatalogService" },
];
