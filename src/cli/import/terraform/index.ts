/** Finds on the cluster the objects that a Terraform state manages. */
import { isUnavailable } from "../../../http/retry.ts";
import { isUuid } from "../../../model/ownership.ts";
import { namesOf, type Resource } from "../../../model/resource.ts";
import type { Product } from "../../cluster.ts";
import { causeOf } from "../../provider.ts";
import { type Findings, IN_STACK, refusalOf, type Search, stateOf } from "../discover.ts";
import type { ImportOptions } from "../usage.ts";
import { candidatesIn, REFRESH } from "./candidates.ts";
import { dependenciesAmong } from "./dependencies.ts";
import { type Candidate, type ImportableInstance, readCandidate } from "./object.ts";
import type { Instance } from "./state.ts";

export interface Move extends Findings {
  instances: Instance[];
  differences: { address: string; fields: string[] }[];
  /** The addresses of the objects that no longer exist. */
  gone: Set<string>;
  /** The addresses whose objects the stack already has, or will have under the other address given. */
  covered: Map<string, string | undefined>;
}

export async function discoverInState(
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
    readCandidate(candidate, reader).catch((error) => {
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
  const accepted = candidates.flatMap(({ instance }, index): [Instance, ImportableInstance][] => {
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

  const dependenciesOf = dependenciesAmong(accepted.map(([instance]) => instance));
  move.found = accepted.map(([instance, object]) => ({
    ...object,
    address: instance.address,
    dependencies: dependenciesOf(instance),
  }));
  for (const [type, { length }] of Map.groupBy(move.found, ({ resource }) => resource.name)) progress(type, length);
  return move;
}

const OTHER_JOB =
  "the job of this name has another create index, so it is another cluster's or was registered anew. To take it,";

/** Whether the cluster has the state's own object, where that can be told from another of the same name. */
function isSameObject(
  { attributes: { id, create_index } }: Candidate,
  found: ImportableInstance | undefined,
): boolean | undefined {
  if (isUuid(String(id))) return found !== undefined;
  return create_index && found ? create_index === stateOf(found).createIndex : undefined;
}
