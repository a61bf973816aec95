import type { PackageName } from "./packages.ts";

interface Additions {
  /** Resources and functions that only Steppe has. */
  members: string[];
  /** Inputs that only Steppe has, by resource. */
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
      AclToken: ["secretId"],
      Keys: ["adopt", "cas"],
      KeyPrefix: ["adopt", "cas"],
      Provider: ["waitForReady", "tokenFile", "tlsServerName"],
    },
  },
};
