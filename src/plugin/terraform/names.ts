/** The Terraform providers' names. They are the Pulumi ones in snake case, but for those listed here. */
import { singular } from "../../model/schema.ts";
import { own } from "../../model/value.ts";

/** Lists that Terraform names in the singular: wherever they occur, or as `owner.key` anywhere inside one owner. */
const SINGULAR: Record<string, string> = {
  nomad: `
    alloweds audiences boundIssuers consulConfigs cpus denieds discoveryCaPems disks memories nodePoolConfigs
    periodicConfigs schedulerConfigs updateStrategies vaultConfigs Job.tasks getJob.tasks AclRole.policies AclToken.roles
    CsiVolume.capabilities CsiVolumeRegistration.capabilities ExternalVolume.capabilities Volume.capabilities
    DynamicHostVolume.capabilities DynamicHostVolumeRegistration.capabilities getDynamicHostVolume.capabilities
    DynamicHostVolume.constraints DynamicHostVolumeRegistration.constraints getDynamicHostVolume.constraints
    required.topologies preferred.topologies`,
  consul: `
    cookieConfigs destinations exposes failovers https jwts keys leastRequestConfigs loadBalancers meshGateways
    namespaceRules passiveHealthChecks queryParams redirects removes retryJoins retryJoinWans retryOns ringHashConfigs
    startJoins startJoinWans transparentProxies upstreamConfigs values CatalogEntry.services getService.services
    getCatalogService.services getServiceHealth.services getServiceHealth.nodes Service.checks Service.headers
    Provider.headers ConfigEntryServiceRouter.headers verifyClaims.paths`,
};

const IRREGULAR: Record<string, string> = {
  QuoteSpecification: "quota_specification",
  getSchedulerPolicy: "scheduler_config",
  subkeyCollection: "subkey",
  enforcingConsecutive5xx: "enforcing_consecutive_5xx",
  aclEnforce08Semantics: "acl_enforce_0_8_semantics",
};

export const snakeCase = (name: string) => name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();

/** `nomad_acl_policy`, for both `AclPolicy` and `getAclPolicy`. */
export const memberName = (pkg: string, member: string): string =>
  `${pkg}_${own(IRREGULAR, member) ?? snakeCase(member.replace(/^get/, ""))}`;

/** `owners` holds the resource or function, then each property on the way to this one. */
export function attributeName(pkg: string, owners: string[], key: string, isList: boolean): string {
  const listed = isList ? (SINGULAR[pkg]?.split(/\s+/) ?? []) : [];
  const isSingular = [key, ...owners.map((owner) => `${owner}.${key}`)].some((name) => listed.includes(name));
  return own(IRREGULAR, key) ?? snakeCase(isSingular ? singular(key) : key);
}
