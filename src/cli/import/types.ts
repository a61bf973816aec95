/** Which types to import as. Several can own the same object, and each object must get exactly one owner. */
import { additionsOf } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { UsageError } from "../host.ts";
import { type PackageName, packages } from "../packages.ts";

/** Types that cover the same objects. The first, whose delete destroys the least, is used unless another is asked for. */
const RIVALS = [
  ["Keys", "KeyPrefix"],
  ["ConfigEntryServiceIntentions", "ServiceIntention"],
  ["Intention", "ServiceIntention"],
];

/** Types that also take what another type lists, unless that one is asked for, since its delete destroys storage. */
export const STANDS_IN_FOR: Record<string, string> = { CsiVolumeRegistration: "CsiVolume" };

/** Types that are never imported, and what owns their objects instead. */
const PARTS: Record<PackageName, Record<string, string>> = {
  nomad: {
    AclBootstrap: "the cluster itself",
    JobDispatch: "Job",
    Node: "the agent",
    VariableItem: "Variable",
    ExternalVolume: "CsiVolume",
    Volume: "CsiVolumeRegistration",
  },
  consul: {
    AclBootstrap: "the cluster itself",
    AgentService: "the agent",
    AclRolePolicyAttachment: "AclRole",
    AclTokenPolicyAttachment: "AclToken",
    AclTokenRoleAttachment: "AclToken",
    NamespacePolicyAttachment: "Namespace",
    NamespaceRoleAttachment: "Namespace",
    CatalogEntry: "Node and Service",
  },
};

/** It takes the config entries that no typed resource can express in full. */
export const GENERIC_ENTRY = "ConfigEntry";
export const isTypedEntry = (type: string): boolean => /^ConfigEntry(?!V2)./.test(type);

export const isKeyType = (type: string): boolean => type === "Keys" || type === "KeyPrefix";

export interface TypeOptions {
  keys?: string[];
  type?: string[];
  excludeType?: string[];
  prefer?: string[];
}

/** The types to list, in the order in which they may claim an object. Steppe's own types need Steppe's SDK. */
export function chooseTypes(name: PackageName, options: TypeOptions, hasOurSdk: boolean): Resource<unknown>[] {
  const resources: Resource<unknown>[] = packages[name].resources;
  const resolved = (given: string[] = []) => given.map((type) => resolveType(name, type));
  const [only, excluded, preferred] = [resolved(options.type), resolved(options.excludeType), resolved(options.prefer)];
  const asked = [...only, ...preferred];
  const part = asked.find((type) => type in PARTS[name]);
  if (part) throw new UsageError(`${part} is never imported, since its objects belong to ${PARTS[name][part]}.`);
  const losers = RIVALS.flatMap((rivals) => {
    const [winner = rivals[0], other] = rivals.filter((type) => asked.includes(type));
    if (other) throw new UsageError(`${winner} and ${other} would own the same objects. Choose one.`);
    return rivals.filter((type) => type !== winner);
  });
  const isDefault = (type: string) =>
    (only.length === 0 || (options.keys !== undefined && isKeyType(type))) &&
    !(type in PARTS[name] || losers.includes(type) || Object.values(STANDS_IN_FOR).includes(type)) &&
    !(isTypedEntry(type) && preferred.includes(GENERIC_ENTRY)) &&
    (hasOurSdk || !additionsOf(packages[name]).members.includes(type));
  return resources
    .filter(({ name }) => (asked.includes(name) || isDefault(name)) && !excluded.includes(name))
    .sort((a, b) => turnOf(a) - turnOf(b) || (a.name < b.name ? -1 : 1));
}

/** Intentions of the legacy API go first, since a write of their whole entry would lose their IDs and metadata. */
const turnOf = ({ name }: Resource<unknown>): number => (name === "Intention" ? -1 : Number(name === GENERIC_ENTRY));

/** Takes `AclPolicy`, `acl-policy` or the whole token. */
function resolveType(name: PackageName, given: string): string {
  const plain = (text: string) => text.replace(/^.*[:.]|[\s_-]/g, "").toLowerCase();
  const types = packages[name].resources.map(({ name }) => name).sort();
  const type = types.find((type) => plain(type) === plain(given));
  if (type) return type;
  const known = types.filter((type) => !(type in PARTS[name]));
  throw new UsageError(`${name} has no type ${JSON.stringify(given)}. Its types are ${known.join(", ")}.`);
}
