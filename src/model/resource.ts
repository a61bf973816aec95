import type { Comparing, Context, ResourceContext, WriteContext } from "./context.ts";
import type { Change } from "./diff.ts";
import type { Draft, Field, Fields, ValueOf, Values } from "./field.ts";
import type { Health } from "./health.ts";
import type { ImportRules, Listed } from "./importing.ts";
import { adopt, type Existing, isUuid, type Keeper } from "./ownership.ts";
import type { Bag } from "./value.ts";

export type NoFields = Record<never, Field>;

/** What a handler learned from the server. A top-level property that it leaves out keeps its value. */
export type Live<I extends Fields, O extends Fields> = Partial<Values<I> & Values<O>> & {
  id?: string;
  /** The result of `createIndexOf`. A resource that is made of parts gives those of all its parts. */
  createIndex?: string | number | string[];
  /** The Raft index of its creation, for a type that `isUnique`. */
  madeAt?: number;
};

/** An object that `find` has found, with its resource ID. */
export type ExistingObject<State> = Omit<State, "createIndex"> & Existing & { id: string };

type Defaults<I extends Fields> = {
  [K in keyof I as I[K] extends Field<unknown, "defaulted"> ? Exclude<K, "name"> : never]: ValueOf<I[K]>;
};

/** What is known when an object is read. On import that is only its ID, what `parseId` gives, and the defaults. */
export type Reference<I extends Fields, O extends Fields> = Live<I, O> & Defaults<I> & { id: string };

/** The recorded state of a resource. */
export type State<I extends Fields, O extends Fields> = Values<I> & Partial<Values<O>> & { id: string };

// biome-ignore lint/suspicious/noConfusingVoidType: a handler that learns nothing from a write returns nothing
type Written<I extends Fields, O extends Fields> = Promise<Live<I, O> | undefined | void>;
type Owned<I extends Fields, O extends Fields> = Values<I> & Partial<Values<O>> & { id?: string };
type WriteContextOf<C, I extends Fields, O extends Fields> = WriteContext<C, Values<I>, Live<I, O>>;

/** Which objects a resource owns, and where they are. `docs/ownership.md` gives the rules that follow from it. */
export interface Identity<C, I extends Fields, O extends Fields, L> {
  /** The resource ID, where the inputs decide it. A create then first reads that ID, and refuses what it finds. */
  id?(inputs: Values<I>): string;
  /** Finds the object that is in a create's way, where reading `id` would not. */
  find?(inputs: Values<I>, context: ResourceContext<C, Values<I>>): Promise<ExistingObject<Live<I, O>> | undefined>;
  /**
   * Names the object, in the same words for every type that can own it. The default is the type and `id`. The region or
   * datacenter is no part of a name. Before a create, the state has only the inputs.
   */
  owns?(state: Owned<I, O>): string | undefined;
  /** Names the parts that other resources can own singly. The handlers plan those with `ownership.plan`. */
  parts?(state: Owned<I, O>): string[];
  /** Names the object that the resource is one part of, and whose create index it has. */
  partOf?(state: Owned<I, O>): string;
  /** Names what jobs can use once the resource exists, for their checks. These names give no ownership. */
  provides?(inputs: Values<I>): string[];
  /** The object has data or a secret that its inputs do not give, so writing over it does not replace it. */
  holdsData?: true;
  /** The server refuses a duplicate by itself, so most creates need not look first. Creates and `find` give `madeAt`. */
  isUnique?: true;
  /** Whether the object always exists, so that a create is never refused. */
  builtIn?: true | ((inputs: Values<I>) => boolean);
  /** Whether the object is the same one in all the regions or datacenters of a federation. */
  isGlobal?: true;
  /** The region or datacenter of a new object, where that is not simply the provider's. */
  regionOf?(known: Partial<Values<I>> & Partial<L>, client: C): Promise<string | undefined> | string | undefined;
}

/**
 * A resource: its fields and its API calls. Handlers get checked, fully known, plain values.
 * It has either `write`, or `create` with an optional `update`; without one, every change replaces.
 */
export interface ResourceDefinition<C, I extends Fields, O extends Fields, L, Q extends Fields> {
  name: string;
  description: string;
  deprecated?: string;
  /** The bridged provider lacks this resource, so a program that uses it needs Steppe. */
  addition?: true;
  /** The first server release that has it: `1.17`, or `Enterprise 1.17`. */
  since?: string;
  /** The resource's handlers fail by themselves if the server drops an input, so a write is not read back for that. */
  checksStored?: true;
  /** The handlers change only what the program gives, so an update need not copy what others have set. */
  editsInPlace?: true;
  example: Draft<Values<NoInfer<I>>>;
  /** The form of the import ID, such as `<path>@<namespace>`. */
  importId: string;
  inputs: I;
  outputs?: O;
  /** Inputs of `list`, beside the `prefix` that every resource has. */
  filters?: Q;
  importing?: ImportRules<State<NoInfer<I>, NoInfer<O>>>;

  /** Inputs that follow from others, used where the program leaves them out. It may see only some inputs. */
  defaults?(inputs: Partial<Values<I>>): Partial<Values<I>>;
  /** Rules that span fields. The result has a sentence for each problem; anything falsy is skipped. */
  check?(inputs: Values<I>, context: Context<C> & { urn: string }): (string | false | undefined)[];

  identity?: Identity<C, I, O, NoInfer<L>>;

  /** The import ID, where that is not the resource ID. */
  importIdOf?(state: State<I, O>): string;
  /** Parses an import ID. The result is added to the reference that `read` gets, `id` included. */
  parseId?(importId: string): L;
  /** Leaves out of an import the inputs that the others imply. */
  trim?(inputs: Partial<Values<I>>): Partial<Values<I>>;

  /** Corrects the changes found field by field. It is not called while an input is unknown. */
  diff?(
    inputs: Values<I>,
    old: State<I, O>,
    context: ResourceContext<C, Values<I>> & Comparing,
  ): Promise<{ changes: Change[]; deleteFirst?: boolean }> | { changes: Change[]; deleteFirst?: boolean };
  /** May ask the server, log a plan, fail, and predict outputs. It is not called while an input is unknown. */
  preview?(inputs: Values<I>, old: State<I, O> | undefined, context: ResourceContext<C, Values<I>>): Written<I, O>;
  /** Runs instead of `preview` while an input is unknown, to log what the update will do. It sees the known inputs. */
  previewUnknown?(known: Partial<Values<I>>, context: Context<C>): void;

  /** Creates or updates, for an API that does both with one call. An object that is taken over comes as `old`. */
  write?(inputs: Values<I>, context: WriteContextOf<C, I, O> & { old: State<I, O> | undefined }): Written<I, O>;
  create?(inputs: Values<I>, context: WriteContextOf<C, I, O>): Written<I, O>;
  /** This is also called with nothing changed, to resume after a partial failure. */
  update?(inputs: Values<I>, old: State<I, O>, context: WriteContextOf<C, I, O>): Written<I, O>;
  /** Gives `undefined` only when the object is proven gone. */
  read(known: Reference<I, O> & NoInfer<L>, context: ResourceContext<C, Values<I>>): Promise<Live<I, O> | undefined>;
  /** Succeeds when the object is already gone. */
  delete(old: State<I, O>, context: ResourceContext<C, Values<I>>): Promise<unknown>;
  /** Runs instead of `delete` when another resource of the run keeps the object. */
  handOver?(old: State<I, O>, keeper: Keeper, context: ResourceContext<C, Values<I>>): Promise<void>;
  /** The importable objects, without built-in and derived ones. Names that lack the prefix are dropped afterwards. */
  list(filters: Values<Q> & { prefix?: string }, context: Context<C>): Promise<Listed[]>;
  /** For `steppe status`: whether each job that it runs is up. The state has just been refreshed. */
  health?(state: State<I, O>, context: ResourceContext<C, Values<I>>): Promise<Health[]>;
}

/** A resource as the plugin sees it, with its field types erased. */
export interface Resource<C> extends ResourceDefinition<C, Fields, Fields, Bag, Fields> {
  identity: Identity<C, Fields, Fields, Bag>;
}

/** Gives one package's `defineResource`, which infers every handler's types from the fields. */
export const resourcesOf =
  <C>() =>
  <I extends Fields, O extends Fields = NoFields, L extends object = object, Q extends Fields = NoFields>(
    definition: ResourceDefinition<C, I, O, L, Q>,
  ): Resource<C> => {
    // The plugin checks values against these same fields before any handler sees them.
    const resource = { identity: {}, ...definition } as unknown as Resource<C>;
    const { id, find, parts, builtIn } = resource.identity;
    const canMeetObject = (id || find || parts) && builtIn !== true;
    return canMeetObject ? { ...resource, inputs: { ...resource.inputs, adopt } } : resource;
  };

/** The names of the one object that a resource owns as a whole. */
export function namesOf<C>(resource: Resource<C>, state: Bag): string[] {
  const own = resource.identity.owns
    ? resource.identity.owns(state)
    : resource.identity.id && `${resource.name} ${resource.identity.id(state)}`;
  const byUuid = !resource.identity.id && isUuid(String(state.id)) && `${resource.name} ${state.id}`;
  return [own, byUuid].filter((name) => typeof name === "string");
}
