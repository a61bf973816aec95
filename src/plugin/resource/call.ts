import type { ResourceContext } from "../../model/context.ts";
import { type Fields, isKept, zeroOf } from "../../model/field.ts";
import { coerce, normalize } from "../../model/normalize.ts";
import { adopt, namesOf, type Place } from "../../model/ownership.ts";
import { inheriting, type Package } from "../../model/package.ts";
import { graft, type Path, parsePath } from "../../model/path.ts";
import type { Resource } from "../../model/resource.ts";
import { settle, zeroFilled } from "../../model/settle.ts";
import { nameIn, typeIn } from "../../model/urn.ts";
import { asBag, asList, type Bag, containsUnknown, isZero, mapValues } from "../../model/value.ts";
import { Owner } from "../ownership/owner.ts";
import { readRecord, writeRecord } from "../ownership/record.ts";
import { IN_INPUTS } from "../partial.ts";
import { conceal, reveal } from "../secrets.ts";
import type { Session, TaskContext } from "../session.ts";

/** What the engine sends about a resource. The bags carry their secret marks, and are empty when not sent. */
export interface ResourceRequest {
  urn: string;
  type: string;
  id?: string;
  news?: Bag;
  oldInputs?: Bag;
  oldOutputs?: Bag;
  ignoreChanges?: string[];
  timeout?: number;
  isPreview?: boolean;
  abandoned?: Promise<void>;
}

const WRITES = ["create", "update", "delete"];

/** Older engines send the type only inside the URN. */
export const typeOf = ({ type, urn }: ResourceRequest): string => type || typeIn(urn);

/** One engine call about one resource: it turns the request into what handlers see, and their results into state. */
export class ResourceCall {
  readonly pkg: Package;
  readonly resource: Resource<unknown>;
  readonly fields: Fields;
  readonly context: ResourceContext<unknown, Bag> & TaskContext;
  readonly owner: Owner;
  /** Whether the cluster answered when `locate` asked. */
  isReachable = false;
  readonly #request: Required<Pick<ResourceRequest, "news" | "oldInputs" | "oldOutputs">> & ResourceRequest;
  #place: Place = {};
  #old: (Bag & { id: string }) | undefined;

  private constructor(session: Session, resource: Resource<unknown>, request: ResourceRequest, context: TaskContext) {
    const { urn, news = {}, oldInputs = {}, oldOutputs = {}, ignoreChanges = [] } = request;
    this.resource = resource;
    this.fields = { ...resource.inputs, ...resource.outputs };
    this.pkg = session.pkg;
    this.#request = { ...request, news, oldInputs, oldOutputs };
    const { claims, settings } = session.connection;
    this.owner = new Owner(claims, urn, readRecord(oldOutputs), context);
    this.owner.adopts = coerce(adopt, reveal(news.adopt ?? settings.adopt)) === true;
    this.context = {
      ...context,
      urn,
      declared: isZero(oldInputs) ? undefined : normalize(resource.inputs, reveal(oldInputs)),
      isImport: false,
      ignored: ignoreChanges.map(parsePath),
      ownership: this.owner,
      readOnce: (_key, read) => read(),
      isUnfinished: this.owner.record.isUnfinished,
    };
  }

  static run<T>(session: Session, verb: string, request: ResourceRequest, work: (call: ResourceCall) => Promise<T>) {
    const resource = session.resource(typeOf(request));
    const { urn, id, news, oldInputs, oldOutputs, timeout, isPreview, abandoned } = request;
    // A derived output is secret as a whole. Masking each name and number in it would blot out every message.
    const maskedOutputs = mapValues(oldOutputs ?? {}, (value, key) =>
      resource.outputs?.[key]?.traits.derivedFrom ? undefined : value,
    );
    const marked = [news, oldInputs, maskedOutputs].filter((bag): bag is Bag => !isZero(bag));
    const action = `${verb} ${resource.name} "${verb === "import" ? id : nameIn(urn)}"`;
    return session.run({ action, urn, member: resource, marked, timeout, isPreview, abandoned }, async (context) => {
      const { claims } = session.connection;
      try {
        return await work(new ResourceCall(session, resource, request, context));
      } finally {
        if (!isPreview && WRITES.includes(verb)) claims.noteWrite();
      }
    });
  }

  /** The recorded state. What the server never reports comes from the old inputs. */
  get old(): Bag & { id: string } {
    if (!this.#old) {
      const { oldInputs, oldOutputs } = this.#request;
      const standIns = mapValues(oldInputs, (value, key) =>
        asList(oldOutputs[IN_INPUTS]).includes(key) ? value : undefined,
      );
      const outputs = normalize(this.fields, reveal({ ...oldOutputs, ...standIns }));
      const state = settle(this.fields, this.context.declared ?? outputs, outputs);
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
    const carried = mapValues(this.resource.inputs, ({ traits: { computed, inherited } }, key) => {
      const isCarried = computed ? (given[key] ?? "") === "" : inherited && !given[key] && !declared[key];
      return isCarried ? old[key] : undefined;
    });
    const regraft = (inputs: unknown, path: Path) => graft(inputs, old, path);
    const inputs = asBag(ignored.reduce(regraft, { ...given, ...carried }));
    return ignored.length === 0 ? inputs : normalize(this.resource.inputs, inputs);
  }

  /** Adds the provider's namespace and the like to the inputs of a new object. */
  inheriting(inputs: Bag): Promise<Bag> {
    return inheriting(this.pkg, this.resource, inputs, this.context.client);
  }

  /** Sends every later request to the place that the state records. A state that records none learns it now. */
  async locate(known: Bag, isOptional = this.context.isPreview): Promise<void> {
    const { context, owner, resource } = this;
    const { places } = this.pkg;
    const cluster = await places.cluster(context.client);
    this.isReachable = cluster !== undefined;
    const regionIn = (place?: Place) => place?.region ?? place?.datacenter;
    const learn = async () => {
      const named = (await resource.identity.regionOf?.(known, context.client)) ?? known.datacenter;
      return places.current(context.client, typeof named === "string" ? named : undefined);
    };

    let { place } = owner.record;
    // A global object outlives the region that it was written through.
    if (place && resource.identity.isGlobal && cluster?.regions.includes(regionIn(place) ?? "") === false) {
      const { region, datacenter, ...tenancy } = place;
      place = { ...(await learn()), ...tenancy };
    }
    if (!place && (cluster || !isOptional)) place = await (isOptional ? learn().catch(() => undefined) : learn());
    this.#place = place ?? {};
    owner.record.place = regionIn(place) ? place : undefined;
    owner.where = {
      region: resource.identity.isGlobal ? undefined : regionIn(place),
      servers: cluster?.servers.length ? cluster.servers : undefined,
    };
    if (place) context.client = places.at(context.client, place);
  }

  /** The values with each blank datacenter, namespace and partition filled in, as requests will have it. */
  placed(values: Bag): Bag {
    const parts = Object.entries(this.#place);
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
  learn({ createIndex }: Bag, isUnfinished: boolean): void {
    const { record, where } = this.owner;
    record.servers = where.servers ?? record.servers;
    if (createIndex || !isUnfinished) record.createIndexes = createIndex ? [createIndex].flat().map(String) : undefined;
    record.isUnfinished = isUnfinished;
  }

  /** The state after a handler learned `live` about an object that was meant to be `wanted`. */
  merge(wanted: Bag, live: Bag): Bag {
    const state = settle(this.fields, wanted, { ...wanted, ...live });
    // A handler may work out a kept value itself, as an import does for the parts of its ID.
    const learned = mapValues(this.fields, (field, key) => (isKept(field) ? live[key] : undefined));
    return { ...learned, ...state, ...zeroFilled(this.resource.outputs ?? {}, state) };
  }

  /** The outputs to send, with their secret marks. */
  outputs(id: string | undefined, state: Bag, ...like: Bag[]): Bag {
    const marked = conceal(this.fields, state, { like, taint: this.context.taint });
    return { ...marked, id, ...writeRecord(this.owner.record) };
  }
}
