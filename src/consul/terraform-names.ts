import type { TerraformNames } from "../model/package.ts";

const singular = `
  cookieConfigs destinations exposes failovers https jwts keys leastRequestConfigs loadBalancers meshGateways
  namespaceRules passiveHealthChecks queryParams redirects removes retryJoins retryJoinWans retryOns ringHashConfigs
  startJoins startJoinWans transparentProxies upstreamConfigs values CatalogEntry.services getService.services
  getCatalogService.services getServiceHealth.services getServiceHealth.nodes Service.checks Service.headers
  Provider.headers ConfigEntryServiceRouter.headers verifyClaims.paths`;

export const terraformNames: TerraformNames = {
  singular: singular.trim().split(/\s+/),
  irregular: {
    subkeyCollection: "subkey",
    enforcingConsecutive5xx: "enforcing_consecutive_5xx",
    aclEnforce08Semantics: "acl_enforce_0_8_semantics",
  },
};
