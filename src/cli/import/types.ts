/** Which types to import as. Several can own the same object, and each object must get exactly one owner. */
import type { Package } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { UsageError } from "../host.ts";

export interface TypeOptions {
  from?: string;
  keys?: string[];
  type?: string[];
  excludeType?: string[];
  prefer?: string[];
}

type Type = Resource<unknown>;

export const isKeyType = ({ importing }: Type): boolean => importing?.holdsKeys === true;

/** The types to list, in the order in which they may claim an object. Steppe's own types need Steppe's SDK. */
export function chooseTypes(pkg: Package, options: TypeOptions, hasOurSdk: boolean): Type[] {
  const { resources } = pkg;
  const resolved = (given: string[] = []) => given.map((type) => resolveType(pkg, type));
  const [only, excluded, preferred] = [resolved(options.type), resolved(options.excludeType), resolved(options.prefer)];
  // In a Terraform state, each object already has its type.
  if (options.from !== undefined)
    return (only.length > 0 ? only : resources).filter((type) => !excluded.includes(type));
  const asked = [...only, ...preferred];
  for (const { name, importing: { partOf, insteadOf } = {} } of asked) {
    if (partOf) throw new UsageError(`${name} is never imported, since its objects belong to ${partOf}.`);
    const rival = asked.find((other) => insteadOf?.includes(other.name));
    if (rival) throw new UsageError(`${rival.name} and ${name} would own the same objects. Choose one.`);
  }

  const givesWay = ({ name, importing }: Type) =>
    importing?.partOf ||
    importing?.insteadOf ||
    asked.some((other) => other.importing?.insteadOf?.includes(name)) ||
    preferred.some((other) => other.name === importing?.generic) ||
    resources.some((other) => other.importing?.alsoTakes === name);
  const isDefault = (type: Type) =>
    (only.length === 0 || (options.keys && isKeyType(type))) && (hasOurSdk || !type.addition) && !givesWay(type);
  const turnOf = ({ name, importing }: Type) =>
    importing?.goesFirst ? -1 : Number(resources.some((other) => other.importing?.generic === name));
  return resources
    .filter((type) => (asked.includes(type) || isDefault(type)) && !excluded.includes(type))
    .sort((a, b) => turnOf(a) - turnOf(b));
}

/** Takes `AclPolicy`, `acl-policy` or the whole token. */
function resolveType({ name, resources }: Package, given: string): Type {
  const plain = (text: string) => text.replace(/^.*[:.]|[\s_-]/g, "").toLowerCase();
  const type = resources.find((type) => plain(type.name) === plain(given));
  if (type) return type;
  const known = resources.filter(({ importing }) => !importing?.partOf).map((type) => type.name);
  throw new UsageError(`${name} has no type ${JSON.stringify(given)}. Its types are ${known.join(", ")}.`);
}
