import type { Places } from "./cluster.ts";
import type { Context, Operation } from "./context.ts";
import type { Refusal } from "./errors.ts";
import { type Fields, findFields, type Values } from "./field.ts";
import * as f from "./fields.ts";
import type { ProviderFunction } from "./function.ts";
import type { Listed } from "./importing.ts";
import { normalize } from "./normalize.ts";
import type { Member } from "./releases.ts";
import type { Resource } from "./resource.ts";
import { type Bag, mapValues, withoutUnset } from "./value.ts";

export type Environment = Record<string, string | undefined>;

/** One Pulumi package. */
export interface Package<C = unknown, S extends Fields = Fields> {
  name: string;
  displayName: string;
  version: string;
  description: string;
  settings: S;
  /** Rules that span the settings that the program gives. */
  check(settings: Values<S>): (string | false | undefined)[];
  /** This reaches no server, so that a preview works before the cluster exists. Each operation gets a client. */
  connect(settings: Values<S>, environment: Environment): (operation: Operation) => C;
  /** The API's names of the fields that a refusal says the server does not know; none, if it lacks the endpoint. */
  lacking?(refusal: Refusal, member: Member): string[] | undefined;
  /** Ends what the run began on the server, such as a login. A later operation still works. */
  disconnect?(client: C): Promise<void>;
  /** The provider's value for an `inherited` field. */
  inherit?(field: string, client: C): Promise<string | undefined>;
  places: Places<C>;
  resources: Resource<C>[];
  functions: ProviderFunction<C>[];
  terraformNames: TerraformNames;
  bareIds?: BareIds<C>;
}

/**
 * For each type whose resource ID, which is Terraform's too, is no import ID: the import IDs of the objects that such an
 * ID may mean. `args` are those of `get` or `exists`.
 */
export type BareIds<C> = Record<string, BareId<C>["resolve"]>;

/** Declared as a method, this lets a package with its own client type pass for a package of any client. */
interface BareId<C> {
  resolve(id: string, args: Bag, context: Context<C>): Promise<string[]>;
}

/** The Terraform provider's names that are not the Pulumi ones in snake case. */
export interface TerraformNames {
  /** Lists that are named in the singular: wherever they occur, or as `owner.key` anywhere inside one owner. */
  singular: string[];
  irregular: Record<string, string>;
}

/** What the bridged provider lacks: whole members, and the inputs of the others. Settings are under `Provider`. */
export function additionsOf({ resources, functions, settings }: Package) {
  const members = [...resources, ...functions, { name: "Provider", inputs: settings, addition: false }];
  const added = (fields: Fields) => findFields(fields, ({ traits }) => traits.addition).map(([path]) => path);
  const shared = members.filter(({ addition }) => !addition);
  return {
    members: members.filter(({ addition }) => addition).map(({ name }) => name),
    inputs: Object.fromEntries(shared.map(({ name, inputs }) => [name, added(inputs)])),
  };
}

/** The resources and functions that a package's topics export, by name. */
export function membersOf<C>(topics: Record<string, Resource<C> | ProviderFunction<C>>[]) {
  const members = topics.flatMap((topic) => Object.values(topic)).sort((a, b) => (a.name < b.name ? -1 : 1));
  return {
    resources: members.flatMap((member) => ("call" in member ? [] : [member])),
    functions: members.flatMap((member) => ("call" in member ? [member] : [])),
  };
}

export const tokenOf = (pkg: { name: string }, member: string): string =>
  `${pkg.name}:index/${member.charAt(0).toLowerCase()}${member.slice(1)}:${member}`;

/** Reads an environment variable as Go reads a boolean. */
export const isTrue = (text: string | undefined): boolean => /^(1|t|true)$/i.test(text?.trim() ?? "");

/** The settings, with each one that is unset taken from its environment variables. */
export function withEnvironment(fields: Fields, settings: Bag, environment: Environment): Bag {
  const resolved = mapValues(fields, ({ traits: { env = [], shape } }, key) => {
    if ((settings[key] ?? "") !== "") return settings[key];
    const text = env.map((variable) => environment[variable]).find(Boolean);
    return text && shape.kind === "boolean" ? isTrue(text) : text;
  });
  return normalize(fields, resolved);
}

/** Adds the provider's value for each inherited field that is left out. */
export async function inheriting<C, T extends Bag>(
  pkg: Package<C>,
  resource: Resource<C>,
  values: T,
  client: C,
): Promise<T> {
  const inherited: Bag = {};
  for (const [key, { traits }] of Object.entries(resource.inputs)) {
    if (traits.inherited && !values[key]) inherited[key] = (await pkg.inherit?.(key, client)) ?? "";
  }
  return { ...values, ...inherited };
}

/** What `read` is told on an import. `located` holds what the import ID, and any arguments, say of the object. */
export function importReference<C>(pkg: Package<C>, resource: Resource<C>, importId: string, located: Bag, client: C) {
  const given = withoutUnset(located);
  const known = { ...normalize({ ...resource.inputs, ...resource.outputs }, given), ...given };
  return inheriting(pkg, resource, { ...known, id: String(given.id ?? importId) }, client);
}

const prefix = f.string("Keeps only the objects whose name starts with this.");

export const listFilters = <C>(resource: Resource<C>): Fields => ({ prefix, ...resource.filters });

/** The importable objects of one type, in a stable order. */
export async function listObjects<C>(resource: Resource<C>, query: Bag, context: Context<C>): Promise<Listed[]> {
  const filters = normalize(listFilters(resource), query);
  const found = await resource.list(filters, context);
  return found
    .filter(({ name }) => name.startsWith(String(filters.prefix ?? "")))
    .sort((a, b) => (a.id < b.id ? -1 : Number(a.id > b.id)));
}
