/** Where the bridged providers record something other than the object's values, and the IDs that they expect. */
import type { PackageName } from "../../src/cli/packages.ts";
import { canonicalJson } from "../../src/model/json.ts";
import { formatSize, parseSize } from "../../src/model/size.ts";
import { asBag, asList, type Bag, mapValues } from "../../src/model/value.ts";

/** Gives the outputs that differ. */
type Quirk = (outputs: Bag, inputs: Bag) => Bag;

const rounded = (size: unknown) => formatSize(parseSize(String(size || "0")) ?? 0n);

const hostVolume: Quirk = (outputs) =>
  mapValues(outputs, (value, key) => (/^capacity(Min|Max)?$/.test(key) ? rounded(value) : undefined));

/** A read fills in both forms of the configuration where it can. */
const bothConfigs: Quirk = ({ config, configJson }) => {
  const values = asBag(configJson ? JSON.parse(String(configJson)) : config);
  const isFlat = Object.values(values).every((value) => typeof value === "string");
  return { config: isFlat ? values : {}, configJson: canonicalJson(values) };
};

const each = (list: unknown, change: (item: Bag) => Bag) =>
  asList(list)
    .map(asBag)
    .map((item) => ({ ...item, ...change(item) }));

export const QUIRKS: Record<PackageName, Record<string, Quirk>> = {
  nomad: {
    DynamicHostVolume: hostVolume,
    DynamicHostVolumeRegistration: hostVolume,
    SchedulerConfig: ({ preemptionConfig }) => ({
      preemptionConfig: {
        ...Object.fromEntries(
          ["batch", "service", "sysbatch", "system"].map((kind) => [`${kind}_scheduler_enabled`, false]),
        ),
        ...asBag(preemptionConfig),
      },
    }),
  },
  consul: {
    AclAuthMethod: bothConfigs,
    CertificateAuthority: bothConfigs,
    AclToken: ({ expirationTime }) => ({ expirationTime: String(expirationTime).replace(/\.\d+/, "") }),
    ConfigEntry: ({ configJson }) => ({ configJson: canonicalJson(JSON.parse(String(configJson))) }),
    ConfigEntryServiceRouter: ({ routes }) => ({
      routes: each(routes, ({ destination }) => ({
        destination: destination && { ...asBag(destination), responseHeaders: null },
      })),
    }),
    ConfigEntryServiceResolver: ({ loadBalancers }) => ({
      loadBalancers: each(loadBalancers, ({ hashPolicies }) => ({
        hashPolicies: each(hashPolicies, ({ cookieConfigs }) => ({
          cookieConfigs: each(cookieConfigs, ({ ttl }) => ({ path: ttl })),
        })),
      })),
    }),
    Service: ({ weights }) => ({ weights: mapValues(asBag(weights), (weight) => (weight === 1 ? undefined : weight)) }),
    PreparedQuery: (_, { datacenter = "" }) => ({ datacenter }),
  },
};

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** The resource ID of each type, where that is not its name. The bridged providers find the object by it. */
export const IDS: Record<PackageName, Record<string, (outputs: Bag) => unknown>> = {
  nomad: {
    AclBindingRule: () => UUID,
    AclRole: () => UUID,
    AclToken: ({ accessorId }) => accessorId,
    CsiVolume: ({ volumeId }) => volumeId,
    CsiVolumeRegistration: ({ volumeId }) => volumeId,
    DynamicHostVolume: () => UUID,
    DynamicHostVolumeRegistration: () => UUID,
    ExternalVolume: ({ volumeId }) => volumeId,
    SchedulerConfig: () => "nomad-scheduler-configuration-global",
    Variable: ({ path, namespace }) => `${path}@${namespace}`,
    Volume: ({ volumeId }) => volumeId,
  },
  consul: {
    AclAuthMethod: ({ name }) => `auth-method-${name}`,
    AclBindingRule: () => UUID,
    AclPolicy: () => UUID,
    AclRole: () => UUID,
    AclRolePolicyAttachment: ({ roleId, policy }) => `${roleId}:${policy}`,
    AclToken: ({ accessorId }) => accessorId,
    AclTokenPolicyAttachment: ({ tokenId, policy }) => `${tokenId}:${policy}`,
    AclTokenRoleAttachment: ({ tokenId, role }) => `${tokenId}:${role}`,
    AutopilotConfig: () => "consul-autopilot-dc1",
    CatalogEntry: ({ node, address, services }) =>
      `${node}-${address}-[${asList(services)
        .map(asBag)
        .map(({ id, name }) => id || name)
        .sort()}]`,
    CertificateAuthority: () => "consul-ca",
    ConfigEntry: ({ kind, name }) => `${kind}-${name}`,
    ConfigEntryV2ExportedServices: ({ kind, partition, namespace = "", name }) =>
      `${kind}${partition}${namespace}${name}`,
    Intention: () => UUID,
    KeyPrefix: ({ pathPrefix }) => pathPrefix,
    Keys: () => "consul",
    License: ({ licenseId }) => licenseId,
    NamespacePolicyAttachment: ({ namespace, policy }) => `${namespace}:${policy}`,
    NamespaceRoleAttachment: ({ namespace, role }) => `${namespace}:${role}`,
    NetworkArea: () => UUID,
    Node: ({ name, address }) => `${name}-${address}`,
    Peering: ({ peerName }) => peerName,
    PeeringToken: ({ peerName }) => peerName,
    PreparedQuery: () => UUID,
    Service: ({ serviceId }) => serviceId,
  },
};
