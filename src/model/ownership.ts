/** What a resource declares about the objects that it owns. `docs/ownership.md` gives the rules. */
import { fromApi } from "./api.ts";
import type { Fields } from "./field.ts";
import * as f from "./fields.ts";
import type { Resource } from "./resource.ts";
import type { Bag } from "./value.ts";

/** Where requests go. An empty part is left out of them, whatever the environment says. */
export type Place = Partial<Record<"region" | "datacenter" | "namespace" | "partition", string>>;

/** How a package finds out where its requests go, and sends them elsewhere. */
export interface Places<C> {
  /** Where requests go now, or would go in this region or datacenter. */
  current(client: C, region?: string): Promise<Place>;
  at(client: C, place: Place): C;
  /** Asked once in a run, with no token and no retry. It is `undefined` when the cluster does not answer. */
  cluster(client: C): Promise<Cluster | undefined>;
}

export interface Cluster {
  /** Nomad's regions or Consul's datacenters. */
  regions: string[];
  /** The servers of the first of those, which are the same through any agent of the federation. */
  servers: string[];
}

/** An object on the server that a write would overwrite. */
export interface Existing {
  /** The default is what the resource's `owns` gives. */
  names?: string[];
  createIndex?: string;
  /** The server itself shows that it is this resource's, or that it is nobody's. */
  isFree?: boolean;
}

/** A create's check-and-set, or the server's own rule, found that someone has just made the object. */
export class AlreadyExists extends Error {}

/** A handler's view of who owns what. */
export interface Ownership {
  /** Whether another resource of this run owns the object or part with this name, so that it must not be removed. */
  isClaimed(name: string): boolean;
  /** For a resource that learns only in a handler what it is to own: claims these, and runs a write that may give up the rest. */
  owning<T>(names: string[], work: () => Promise<T>): Promise<T>;
  /** Returns once the run's other resources have had a moment to make their claims. */
  awaitClaims(): Promise<void>;
  /** Gives the function that unlocks, or nothing while any plugin process of this run holds the lock of this name. */
  tryLock(name: string): (() => void) | undefined;
  /** Refuses to overwrite these, unless they are this resource's or `adopt` is set. A preview only warns. */
  take<E extends Existing>(found: E[], describe: (foreign: E[]) => { what: string; importId: string }): Promise<void>;
  /** Whether the object may be one that the state records. It may, if the state has no create index yet. */
  isRecorded(createIndex: string): boolean;
  /** Fails because another object has taken this name. A refresh only warns. */
  reportRemade(what: string): void;
  /** The create indexes that the state records, if it has learned them. */
  readonly createIndexes: ReadonlySet<string> | undefined;
}

export const adopt = f
  .boolean("Takes over an object that already exists, instead of failing. The default is the provider's `adopt`.")
  .local()
  // It matters only when something is about to be written, so it is never a change itself.
  .meaning(() => null)
  .addition();

/** A UUID is chosen for one object and never used again, so it names that object better than anything else. */
export const isUuid = (text: string): boolean => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);

/** The names of the one object that a resource owns as a whole. */
export function namesOf<C>(resource: Resource<C>, state: Bag): string[] {
  const own = resource.identity.owns
    ? resource.identity.owns(state)
    : resource.identity.id && `${resource.name} ${resource.identity.id(state)}`;
  const byUuid = !resource.identity.id && isUuid(String(state.id)) && `${resource.name} ${state.id}`;
  return [own, byUuid].filter((name) => typeof name === "string");
}

/** Tells an object from any other that has had its name. Where there is a time too, it tells clusters apart. */
export function createIndexOf(object: object): string | undefined {
  const { CreateIndex, CreateTime }: { CreateIndex?: unknown; CreateTime?: unknown } = object;
  return CreateIndex ? [CreateIndex, CreateTime].filter(Boolean).join("@") : undefined;
}

/** As `fromApi`, with the object's create index. */
export const fromStored = <F extends Fields>(fields: F, object: object | undefined) =>
  object && { ...fromApi(fields, object), createIndex: createIndexOf(object) };
