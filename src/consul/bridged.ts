import type { Bridged } from "../model/package.ts";

const singular = `
  cookieConfigs destinations exposes failovers https jwts keys leastRequestConfigs loadBalancers meshGateways
  namespaceRules passiveHealthChecks queryParams redirects removes retryJoins retryJoinWans retryOns ringHashConfigs
  startJoins startJoinWans transparentProxies upstreamConfigs values CatalogEntry.services getService.services
  getCatalogService.services getServiceHealth.services getServiceHealth.nodes Service.checks Service.headers
  Provider.headers ConfigEntryServiceRouter.headers verifyClaims.paths`;

export const bridged: Bridged = {
  additions: {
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
  terraformNames: {
    singular: singular.trim().split(/\s+/),
    irregular: {
      subkeyCollection: "subkey",
      enforcingConsecutive5xx: "enforcing_consecutive_5xx",
      aclEnforce08Semantics: "acl_enforce_0_8_semantics",
    },
  },
};
