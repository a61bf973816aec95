/** Finds on the cluster the objects that a Terraform state manages. */
import { isUnavailable } from "../../../http/retry.ts";
import { isUuid } from "../../../model/ownership.ts";
import type { Resource } from "../../../model/resource.ts";
import { namesOf } from "../../../model/resource.ts";
import { mapValues } from "../../../model/value.ts";
import { memberName } from "../../../plugin/terraform/names.ts";
import type { Client, Product } from "../../cluster.ts";
import { UsageError } from "../../host.ts";
import { packageNames } from "../../packages.ts";
import { causeOf, type Provider } from "../../provider.ts";
import { type Findings, IN_STACK, refusalOf, type Search, stateOf } from "../discover.ts";
import type { ImportOptions } from "../usage.ts";
import { Translation } from "./attributes.ts";
import { dependenciesAmong } from "./dependencies.ts";
import { linksIn } from "./links.ts";
import { type Candidate, type Taken, takeObject } from "./object.ts";
import type { Instance } from "./state.ts";

export interface Move extends Findings {
  instances: Instance[];
  differences: { address: string; fields: string[] }[];
  /** The addresses of the objects that no longer exist. */
  gone: Set<string>;
  /** Those that are left out because the stack has them already, or will have them under the other address that is given. */
  covered: Map<string, string | undefined>;
}

const REFRESH = "run `tofu apply -refresh-only` and try again";

export async function takeFromState(
  instances: Instance[],
  product: Product,
  types: Resource<unknown>[],
  options: ImportOptions,
  { reader, managed, ownToken, progress }: Search,
): Promise<Move> {
  const move: Move = {
    instances,
    found: [],
    skipped: [],
    unseen: [],
    warnings: [],
    differences: [],
    gone: new Set(),
    covered: new Map(),
  };
  const skip = ({ address }: Instance, reason: string) => void move.skipped.push({ id: address, reason });
  const candidates = await candidatesIn(instances, product, types, options, reader.provider, skip);
  const results = await reader.each(candidates, (candidate) =>
    takeObject(candidate, reader).catch((error) => {
      if (isUnavailable(causeOf(error))) throw error;
      move.unseen.push({ id: candidate.instance.address, reason: refusalOf(error) });
      return "unseen" as const;
    }),
  );
  const evidence = candidates.map((candidate, index) => {
    const result = results[index];
    return result === "unseen" ? undefined : isSameObject(candidate, result);
  });
  if (!evidence.includes(true) && evidence.filter((isSame) => isSame === false).length > 1) {
    throw new Error(
      `the state seems to be of another cluster: none of its objects with a unique ID or a create index is on this one. Check the address. If it is right, ${REFRESH}.`,
    );
  }

  const owners = new Map<string, string>();
  const taken = candidates.flatMap(({ instance }, index): [Instance, Taken][] => {
    const [object, { address }] = [results[index], instance];
    if (object === "unseen") return [];
    if (!object) move.gone.add(address);
    if (!object) return skip(instance, "it is gone from the cluster") ?? [];
    if (evidence[index] === false) return skip(instance, `${OTHER_JOB} ${REFRESH}`) ?? [];
    const { resource } = object;
    const state = stateOf(object);
    if (managed.has(resource, state)) {
      const isCovered = managed.covers(resource, state);
      if (isCovered) move.covered.set(address, undefined);
      return skip(instance, isCovered ? IN_STACK : "the stack already manages a part of it") ?? [];
    }
    const name = namesOf(resource, state).map((name) => `${state.datacenter ?? state.region} ${name}`)[0];
    const owner = name && owners.get(name);
    if (owner) move.covered.set(address, owner);
    if (owner) return skip(instance, `it is the same object as ${owner}`) ?? [];
    if (name) owners.set(name, address);

    const { reasonToSkip, warning } = resource.importing ?? {};
    const isOwnToken = state.id === ownToken && "it is the token in use, which a destroy would revoke";
    for (const reason of [...object.warnings, isOwnToken, reasonToSkip?.(state), warning?.(state)]) {
      if (reason) move.warnings.push({ id: address, reason });
    }
    if (object.differences.length > 0) move.differences.push({ address, fields: object.differences });
    return [[instance, object]];
  });

  const dependenciesOf = dependenciesAmong(taken.map(([instance]) => instance));
  move.found = taken.map(([instance, object]) => ({
    ...object,
    address: instance.address,
    dependencies: dependenciesOf(instance),
  }));
  for (const [type, { length }] of Map.groupBy(move.found, ({ resource }) => resource.name)) progress(type, length);
  return move;
}

const OTHER_JOB =
  "the job of this name has another create index, so it is another cluster's or was registered anew. To take it,";

/** Whether the cluster has the very object of the state, where that can be told from a namesake. */
function isSameObject({ attributes: { id, create_index } }: Candidate, found: Taken | undefined): boolean | undefined {
  if (isUuid(String(id))) return found !== undefined;
  return create_index && found ? create_index === stateOf(found).createIndex : undefined;
}

/** The instances that are this command's to take, as far as the state alone can tell. */
async function candidatesIn(
  instances: Instance[],
  { pkg, ownPath }: Product,
  types: Resource<unknown>[],
  options: ImportOptions,
  provider: Provider,
  skip: (instance: Instance, reason: string) => void,
): Promise<Candidate[]> {
  const shared = pkg.resources.filter(({ addition }) => !addition);
  const translations = new Map(
    shared.map((resource) => [memberName(pkg, resource.name), new Translation(pkg, resource)]),
  );
  const ours = instances.filter(({ provider, isData }) => provider === pkg.name && !isData);
  const alias = chooseAlias(ours, pkg.name, options.providerAlias);
  const linksOf = linksIn(ours);
  const [regions, here] = await provider.run("list the regions", ({ client }) =>
    // The provider is this product's.
    Promise.all([(client as Client).get<string[]>(ownPath), pkg.places.current(client as Client)]),
  );

  function judge(instance: Instance): Candidate | string {
    const { attributes, address } = instance;
    const translation = translations.get(instance.type);
    if (instance.isData) return "it is a data source, which owns nothing";
    if (instance.provider !== pkg.name) {
      const isOurs = packageNames.some((name) => name === instance.provider);
      return isOurs
        ? `\`steppe import ${instance.provider} --from\` takes it`
        : `it belongs to the provider ${instance.provider}`;
    }
    if (instance.alias !== alias) {
      return `it uses another configuration of the provider, which may be another cluster's. --provider-alias ${instance.alias || "default"} takes it`;
    }
    if (!translation) return `Steppe has no type for ${instance.type}`;
    if (instance.isDeposed)
      return "a deposed object is what a failed replacement left behind. Letting go of its address forgets it too";
    if (instance.isTainted) return "it is tainted, so Terraform would replace it. Apply or untaint it first";
    if (!attributes?.id) return `the state has it in an old form, or without an ID, so ${REFRESH}`;

    const { resource } = translation;
    const namespace = resource.importing?.isNamespace ? attributes.name : attributes.namespace;
    const isOutside =
      options.namespace &&
      options.namespace !== "*" &&
      (namespace === "" ? "default" : namespace) !== options.namespace;
    if (!types.includes(resource) || isOutside || !address.startsWith(options.prefix ?? ""))
      return "the options leave it out";

    // A job that names no region has "global".
    const region = attributes.region === "global" && !regions.includes("global") ? undefined : attributes.region;
    const place = mapValues({ region, datacenter: attributes.datacenter }, (name) => (name ? String(name) : undefined));
    const [kind, missing] = Object.entries(place).find(([, name]) => !regions.includes(name)) ?? [];
    if (missing) return `it is on another cluster: this one has no ${kind} ${JSON.stringify(missing)}`;
    const elsewhere = mapValues(place, (name) => (name === (here.region ?? here.datacenter) ? undefined : name));
    const inputs = translation.inputs(attributes);
    return {
      instance,
      translation,
      attributes,
      inputs,
      secret: translation.places(instance.sensitive),
      links: linksOf(instance, inputs),
      elsewhere,
    };
  }

  return instances.flatMap((instance) => {
    const verdict = judge(instance);
    return typeof verdict === "string" ? (skip(instance, verdict) ?? []) : [verdict];
  });
}

/** The state does not say where a provider pointed, so one run takes the objects of one configuration. */
function chooseAlias(instances: Instance[], provider: string, given: string | undefined): string {
  const aliases = [...new Set(instances.map(({ alias }) => alias))];
  const wanted = given === "default" && !aliases.includes(given) ? "" : given;
  const chosen = wanted ?? (aliases.length === 1 ? aliases[0] : undefined) ?? "";
  if (aliases.length === 0 || aliases.includes(chosen)) return chosen;
  const known = aliases.map((alias) => alias || "default").join(", ");
  throw new UsageError(
    `the state has these configurations of the ${provider} provider: ${known}. Name one with --provider-alias.`,
  );
}
