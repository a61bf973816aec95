import type { Place } from "../../model/cluster.ts";
import type { ResourceContext } from "../../model/context.ts";
import { type Fields, isKept, zeroOf } from "../../model/field.ts";
import { coerce, normalize } from "../../model/normalize.ts";
import { adopt } from "../../model/ownership.ts";
import { inheriting, type Package } from "../../model/package.ts";
import { graftAll, parsePath } from "../../model/path.ts";
import type { Resource } from "../../model/resource.ts";
import { namesOf } from "../../model/resource.ts";
import { keepProgramSpelling, zeroFilled } from "../../model/spelling.ts";
import { nameIn, typeIn } from "../../model/urn.ts";
import { asBag, type Bag, containsUnknown, isZero, mapValues } from "../../model/value.ts";
import { OwnershipRules } from "../ownership/rules.ts";
import type { Run } from "../ownership/run.ts";
import { conceal, reveal } from "../secrets.ts";
import type { Connection, Session, TaskContext } from "../session.ts";
import { closeState, type OpenState, openState } from "../state/record.ts";
import { upgradeState } from "../state/upgrade.ts";
import type { ResourceRequest } from "./request.ts";

const WRITES = ["create", "update", "delete"];

/** Older engines send the type only inside the URN. */
export const typeOf = ({ type, urn }: ResourceRequest): string => type || typeIn(urn);

const stateIn = ({ oldOutputs = {} }: ResourceRequest): OpenState => openState(upgradeState(oldOutputs));

/** One engine call about one resource: it turns the request into what handlers see, and their results into state. */
export class ResourceCall {
  readonly pkg: Package;
  readonly resource: Resource<unknown>;
  readonly fields: Fields;
  readonly context: ResourceContext<unknown, Bag> & TaskContext;
  readonly ownership: OwnershipRules;
  readonly run: Run;
  readonly connect: Connection["client"];
  /** The recorded outputs with their secret marks, the `internal` ones among them. */
  readonly oldOutputs: Bag;
  /** Where requests go, once `locate` has found that. */
  place: Place = {};
  readonly #session: Session;
  readonly #task: TaskContext;
  readonly #request: Required<Pick<ResourceRequest, "news" | "oldInputs">> & ResourceRequest;
  #old: (Bag & { id: string }) | undefined;

  private constructor(session: Session, request: ResourceRequest, state: OpenState, context: TaskContext) {
    const { urn, news = {}, oldInputs = {}, ignoreChanges = [] } = request;
    const resource = session.resource(typeOf(request));
    const { run, settings, client } = session.connection;
    this.resource = resource;
    this.fields = { ...resource.inputs, ...resource.outputs };
    this.pkg = session.pkg;
    this.run = run;
    this.connect = client;
    this.oldOutputs = state.outputs;
    this.#session = session;
    this.#task = context;
    this.#request = { ...request, news, oldInputs };
    this.ownership = new OwnershipRules(run, urn, state.record, context);
    this.ownership.adopts = coerce(adopt, reveal(news.adopt ?? settings.adopt)) === true;
    this.context = {
      ...context,
      urn,
      declared: isZero(oldInputs) ? undefined : normalize(resource.inputs, reveal(oldInputs)),
      isImport: false,
      isReachable: false,
      ignored: ignoreChanges.map(parsePath),
      ownership: this.ownership,
      readOnce: (_key, read) => read(),
      isUnfinished: state.record.isUnfinished ?? false,
    };
  }

  static run<T>(session: Session, verb: string, request: ResourceRequest, work: (call: ResourceCall) => Promise<T>) {
    const resource = session.resource(typeOf(request));
    const { urn, id, news, oldInputs, timeout, isPreview, abandoned } = request;
    const state = stateIn(request);
    // A derived output is secret as a whole. Masking each name and number in it would make every message unreadable.
    const maskedOutputs = mapValues(state.outputs, (value, key) =>
      resource.outputs?.[key]?.traits.derivedFrom ? undefined : value,
    );
    // A create may read the object that it replaces.
    const replaced = verb === "create" ? session.connection.run.predecessors.get(urn)?.oldInputs : undefined;
    const marked = [news, oldInputs, maskedOutputs, replaced].filter((bag): bag is Bag => !isZero(bag));
    const action = `${verb} ${resource.name} "${verb === "import" ? id : nameIn(urn)}"`;
    return session.run({ action, urn, member: resource, marked, timeout, isPreview, abandoned }, async (context) => {
      const { claims } = session.connection.run;
      try {
        return await work(new ResourceCall(session, request, state, context));
      } finally {
        if (!isPreview && WRITES.includes(verb)) claims.noteWrite();
      }
    });
  }

  /** The same operation, about the resource that this create replaces, if the engine has shown one. */
  get predecessor(): ResourceCall | undefined {
    const request = this.run.predecessors.get(this.context.urn);
    return request && new ResourceCall(this.#session, request, stateIn(request), this.#task);
  }

  /** The recorded state. What the server never reports comes from the old inputs. */
  get old(): Bag & { id: string } {
    if (!this.#old) {
      const { omitted = [] } = this.ownership.record;
      const standIns = mapValues(this.#request.oldInputs, (value, key) => (omitted.includes(key) ? value : undefined));
      const outputs = normalize(this.fields, reveal({ ...this.oldOutputs, ...standIns }));
      const state = keepProgramSpelling(this.fields, this.context.declared ?? outputs, outputs);
      // An object that was made with no scope stays without one, whatever the provider's settings are now.
      const scope = mapValues(this.resource.inputs, (field) => (field.traits.inherited ? zeroOf(field) : undefined));
      this.#old = { ...scope, ...state, id: this.#request.id ?? "" };
    }
    return this.#old;
  }

  /** The new inputs as the program gives them. */
  get given(): Bag {
    return normalize(this.resource.inputs, reveal(this.#request.news));
  }

  /** The new inputs of an existing resource, with the recorded values for what is ignored or left to the server. */
  get wanted(): Bag {
    const { old, given } = this;
    const { declared = old, ignored } = this.context;
    const recorded = mapValues(this.resource.inputs, ({ traits: { computed, inherited } }, key) => {
      const isLeftToServer = computed ? (given[key] ?? "") === "" : inherited && !given[key] && !declared[key];
      return isLeftToServer ? old[key] : undefined;
    });
    const inputs = asBag(graftAll({ ...given, ...recorded }, old, ignored));
    return ignored.length === 0 ? inputs : normalize(this.resource.inputs, inputs);
  }

  /** Adds the provider's namespace and the like to the inputs of a new object. */
  inheriting(inputs: Bag): Promise<Bag> {
    return inheriting(this.pkg, this.resource, inputs, this.context.client);
  }

  /** The values with each blank datacenter, namespace and partition filled in, as requests will send them. */
  placed(values: Bag): Bag {
    const parts = Object.entries(this.place);
    const blanks = mapValues(this.resource.inputs, ({ traits }, key) =>
      traits.inherited && !values[key] ? parts.find(([part]) => key.toLowerCase().endsWith(part))?.[1] : undefined,
    );
    return { ...values, ...blanks };
  }

  /** The names of all that a resource in this state owns. */
  owned(state: Bag): string[] {
    if (containsUnknown(state)) return [];
    const placed = this.placed(state);
    return namesOf(this.resource, placed).concat(this.resource.identity.parts?.(placed) ?? []);
  }

  /** Records which objects a handler has seen. A write that failed before it could tell leaves the record alone. */
  recordIdentity({ createIndex }: Bag, isUnfinished: boolean): void {
    const { record, where } = this.ownership;
    const createIndexes = createIndex ? [createIndex].flat().map(String) : undefined;
    record.cluster = where.cluster;
    if (createIndexes || !isUnfinished) record.createIndexes = createIndexes;
    Object.assign(record, { isUnfinished, omitted: undefined });
  }

  /** The state after a handler learned `live` about an object that was meant to be `wanted`. */
  merge(wanted: Bag, live: Bag): Bag {
    const state = keepProgramSpelling(this.fields, wanted, { ...wanted, ...live });
    // A handler may work out a kept value itself, as an import does for the parts of its ID.
    const learned = mapValues(this.fields, (field, key) => (isKept(field) ? live[key] : undefined));
    return { ...learned, ...state, ...zeroFilled(this.resource.outputs ?? {}, state) };
  }

  /** The state to save, with its secret marks. */
  marked(id: string | undefined, state: Bag, ...like: Bag[]): OpenState {
    const outputs = { ...conceal(this.fields, state, { like, taint: this.context.taint }), id };
    return { outputs, record: this.ownership.record };
  }

  /** Like `marked`, in the form that the engine saves. */
  outputs(id: string | undefined, state: Bag, ...like: Bag[]): Bag {
    return closeState(this.fields, this.marked(id, state, ...like));
  }
}
