import type { PackageName } from "./packages.ts";

interface Additions {
  /** Resources and functions that only Steppe has. */
  members: string[];
  /** Inputs that only Steppe has, by resource. Dots lead into objects and lists. */
  inputs: Record<string, string[]>;
}

export const ADDITIONS: Record<PackageName, Additions> = {
  nomad: {
    members: ["VariableItem", "JobDispatch", "AclBootstrap", "getService", "getServices"],
    inputs: {
      Job: ["spec", "namespace", "waitFor", "promote", "runOnce", "triggers", "stopChildren", "preserveResources"],
      Provider: ["waitForReady", "caPath", "tlsServerName"],
    },
  },
  consul: {
    members: [
      "ServiceIntention",
      "AclBootstrap",
      "ConfigEntryProxyDefaults",
      "ConfigEntryMesh",
      "ConfigEntryIngressGateway",
      "ConfigEntryTerminatingGateway",
      "ConfigEntryExportedServices",
    ],
    inputs: {
      AclToken: ["secretId", "exposeSecretId"],
      AclRolePolicyAttachment: ["namespace", "partition"],
      AclTokenPolicyAttachment: ["namespace", "partition"],
      AclTokenRoleAttachment: ["namespace", "partition"],
      NamespacePolicyAttachment: ["partition"],
      NamespaceRoleAttachment: ["partition"],
      ConfigEntryServiceDefaults: ["rateLimits", "upstreamConfigs.overrides.envoyClusterJson"],
      ConfigEntryServiceIntentions: [
        "sources.permissions.jwts",
        "sources.permissions.https.headers.contains",
        "sources.permissions.https.headers.ignoreCase",
      ],
      ConfigEntryServiceResolver: ["prioritizeByLocality", "failovers.policy"],
      ConfigEntryServiceRouter: ["routes.match.http.caseInsensitive"],
      Service: ["checks.body", "checks.grpc", "checks.grpcUseTls", "checks.tlsServerName"],
      Keys: ["adopt", "cas"],
      KeyPrefix: ["adopt", "cas"],
      Provider: ["waitForReady", "tokenFile", "tlsServerName"],
    },
  },
};
