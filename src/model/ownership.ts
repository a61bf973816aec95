/** What a resource declares about the objects that it owns. `docs/ownership.md` gives the rules. */
import { fromApi } from "./api.ts";
import type { Fields } from "./field.ts";
import * as f from "./fields.ts";
import type { Parts, PartsPlan } from "./parts.ts";

/** An object on the server that a write would overwrite. */
export interface Existing {
  /** The default is what the resource's `owns` gives. */
  names?: string[];
  createIndex?: string;
  /** The server itself shows that the object is this resource's, or that it has no owner. */
  isFree?: boolean;
}

/** A create's check-and-set, or the server's own rule, found that someone has just created the object. */
export class AlreadyExists extends Error {}

/** A stack's name is not enough to identify it, since every backend can have a `shop/dev`. */
export interface StackIdentity {
  /** The name, as `<project>/<stack>`. */
  name: string;
  /** The ID of one of its providers. */
  id: string;
}

/** What blocks a write, as the refusal describes it. */
export interface Obstacle {
  what: string;
  importId: string;
  /** The inputs that a write would change. */
  changes?: string[];
}

export interface OwnedParts extends Parts {
  /** The part's names, as `identity.parts` gives them. */
  namesOf(key: string): string[];
  /**
   * Set for a new resource whose next refresh would record all parts. Any part that the stack does not own is then in
   * the way.
   */
  needsEmpty?: boolean;
  /** What the server shows of a part that is in the way. */
  inspect?(key: string): Omit<Existing, "names">;
  /**
   * Whether a part that is in the way can be used as it is. It is then `borrowed`, and still belongs to whoever created
   * it.
   */
  isBorrowable?(key: string): boolean;
  /** Describes the refusal. Without this function, a part that is in the way is shared. */
  describe?(keys: string[]): Obstacle;
  /**
   * For parts that have no check-and-set: describes the refusal of a part that another resource of the stack wants too.
   */
  describeRival?(key: string): string;
}

/** The resource of this run that keeps an object which another is giving up. */
export interface Keeper {
  generation: string | undefined;
  /**
   * The keeper has just been created in the other's place. With `--replace` or taint, a create cannot see that it
   * replaces anything.
   */
  isBlindReplacement: boolean;
}

/** A handler's view of who owns what. */
export interface Ownership {
  readonly stack: StackIdentity;
  /** Tells this resource from any other, and from the one that it replaces. */
  readonly generation: string;
  /** The create indexes that the state records, if it has learned them. */
  readonly createIndexes: ReadonlySet<string> | undefined;
  /** Whether `adopt` is set, on the resource or its provider. */
  readonly adopts: boolean;
  isThisStack(stack: StackIdentity): boolean;
  /** Whether the generation is this resource's, or that of the resource that this create replaces. */
  isThisResource(generation: string): boolean;

  /** Plans a write of the resource's parts, and refuses one that would overwrite someone else's. A preview only warns. */
  plan(parts: OwnedParts): Promise<PartsPlan & { borrowed: string[] }>;
  /** For a refresh: of the parts that the state lacks, returns those that belong to other resources of the stack. */
  leftToOthers(keys: string[], nameOf: (key: string) => string): Promise<Set<string>>;
  /** Refuses to overwrite these, unless they are this resource's or `adopt` is set. A preview only warns. */
  assertMayOverwrite<E extends Existing>(found: E[], describe: (foreign: E[]) => Obstacle): Promise<void>;
  /** For a resource that learns only in a handler what it is to own: claims these, and runs a write that may give up the rest. */
  claimAndWrite<T>(names: string[], work: () => Promise<T>): Promise<T>;
  /** Adds names to what the resource wants. If its write then fails, no other resource's delete removes those objects. */
  want(names: string[]): void;
  /** The other resource of this run that owns the object or part with this name, so that it must not be removed. */
  keeperOf(name: string): Keeper | undefined;
  /** Whether this create replaces a resource that had the object with this name, and this create index if given. */
  isReplacing(name: string, createIndex?: string): boolean;

  /** Whether the object may be one that the state records. It may, if the state has no create index yet. */
  isRecorded(createIndex: string): boolean;
  /** Fails because another object has taken this name. A refresh only warns. */
  reportRecreated(what: string): void;

  /** Returns once the run's other resources have had a moment to make their claims. */
  awaitClaims(): Promise<void>;
  /** The names with this prefix that other resources of the run own or provide, on any cluster. */
  namesInRun(prefix: string): string[];
  /** Returns the function that unlocks, or nothing while any plugin process of this run holds the named lock. */
  tryLock(name: string): (() => void) | undefined;
}

/** In a provided name, this stands for an input that the engine does not know yet. */
export const UNKNOWN_PART = "\0";

export const adopt = f
  .boolean("Takes over an object that already exists, instead of failing. The default is the provider's `adopt`.")
  .local()
  // `adopt` matters only when something is about to be written, so it is never a change itself.
  .meaning(() => null)
  .addition();

/** A UUID is chosen for one object and never used again, so it names that object better than anything else. */
export const isUuid = (text: string): boolean => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);

/**
 * Tells an object from any other that has had its name. If the object has a create time too, this tells clusters apart.
 */
export function createIndexOf(object: object): string | undefined {
  const { CreateIndex, CreateTime }: { CreateIndex?: unknown; CreateTime?: unknown } = object;
  return CreateIndex ? [CreateIndex, CreateTime].filter(Boolean).join("@") : undefined;
}

/** The same for a token, whose ID can be chosen again. Each replica has its own index, but all have the same time. */
export function createTimeOf(token: object): string | undefined {
  const { CreateTime }: { CreateTime?: unknown } = token;
  return typeof CreateTime === "string" ? String(Date.parse(CreateTime)) : undefined;
}

/** Like `fromApi`, with the object's create index. */
export const fromStored = <F extends Fields>(fields: F, object: object | undefined) =>
  object && { ...fromApi(fields, object), createIndex: createIndexOf(object) };
