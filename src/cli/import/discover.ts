/** Lists each type through the provider's own `list`, and gives each object to the first type that fits it. */
import { ApiError, isRefusal } from "../../http/errors.ts";
import { isUnavailable } from "../../http/retry.ts";
import type { Listed } from "../../model/importing.ts";
import { normalize } from "../../model/normalize.ts";
import { inheriting } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import type { Bag } from "../../model/value.ts";
import { reveal } from "../../plugin/secrets.ts";
import { causeOf, reasonOf } from "../provider.ts";
import { Claims } from "./claims.ts";
import { type Filters, listType } from "./listing.ts";
import type { Importable } from "./object.ts";
import type { Reader } from "./reader.ts";

export interface Remark {
  type?: string;
  id?: string;
  reason: string;
}

/** What a search of the cluster finds. */
export interface Findings {
  found: Importable[];
  /** Objects that are left out on purpose. */
  skipped: Remark[];
  /** What the token or the server would not show. */
  unseen: Remark[];
  /** Objects that are imported, but need attention. */
  warnings: Remark[];
}

export interface Search {
  reader: Reader;
  filters: Filters;
  /** What the stack already manages. */
  managed: Claims;
  /** The accessor of the token in use. */
  ownToken: string | undefined;
  progress(type: string, count: number): void;
}

export class Discovery implements Findings {
  found: Importable[] = [];
  readonly skipped: Remark[] = [];
  readonly unseen: Remark[] = [];
  readonly warnings: Remark[] = [];
  readonly #search: Search;
  readonly #claims: Claims;

  constructor(search: Search) {
    this.#search = search;
    this.#claims = new Claims();
  }

  async discover(resources: Resource<unknown>[]): Promise<void> {
    for (const resource of resources) {
      const before = this.found.length;
      const listed = await this.#list(resource);
      const trials = await this.#search.reader.each(listed, (object) => this.#try(resource, object));
      for (const trial of trials) if (trial) this.#judge(resource, trial);
      this.#search.progress(resource.name, this.found.length - before);
    }
  }

  async #list(resource: Resource<unknown>): Promise<Listed[]> {
    const { reader, filters, managed } = this.#search;
    const { provider } = reader;
    const type = resource.name;
    const urn = provider.newUrn(type);
    const listing = () =>
      provider.run(`list ${type} objects`, (context) => listType(provider.pkg, resource, filters, context), { urn });
    const [listed, hidden] = await provider.withWarnings(urn, listing).catch((error): [Listed[], string[]] => {
      const cause = causeOf(error);
      if (!(cause instanceof ApiError) || isUnavailable(cause)) throw error;
      return [[], isAbsentFeature(cause) ? [] : [refusalOf(error)]];
    });
    for (const reason of hidden) this.unseen.push({ type, reason });
    const group = resource.importing?.group;
    if (!group) return listed;
    const scope = await provider.run("find the scope", ({ client }) => inheriting(provider.pkg, resource, {}, client));
    const { free = [], taken = [] } = Object.groupBy(listed, (part) =>
      managed.has(resource, { ...normalize(resource.inputs, group.inputsOf(part)), ...scope, id: part.id })
        ? "taken"
        : "free",
    );
    for (const { id } of taken) this.skipped.push({ type, id, reason: IN_STACK });
    return group.join(free);
  }

  /** Reads an object in advance, since one unreadable object would fail the whole `pulumi import`. */
  async #try(resource: Resource<unknown>, object: Listed): Promise<Trial | undefined> {
    try {
      const read = await this.#search.reader.read(resource, object.id);
      return (
        read && { object: { ...object, resource, inputs: read.inputs, outputs: read.outputs }, warnings: read.warnings }
      );
    } catch (error) {
      if (isUnavailable(causeOf(error))) throw error;
      this.unseen.push({ type: resource.name, id: object.id, reason: refusalOf(error) });
      return undefined;
    }
  }

  #judge(resource: Resource<unknown>, { object, warnings }: Trial): void {
    const state = stateOf(object);
    const rules = resource.importing;
    if (this.#claims.has(resource, state) || rules?.isUntouched?.(state)) return;
    this.#claims.add(resource, state);
    const reasonToSkip =
      (this.#search.managed.has(resource, state) && IN_STACK) ||
      (state.id === this.#search.ownToken && "it is the token in use, which a destroy would revoke") ||
      rules?.reasonToSkip?.(state);
    if (reasonToSkip) this.skipped.push(remarkOn(object, reasonToSkip));
    else {
      this.found.push(object);
      for (const reason of [...warnings, rules?.warning?.(state)])
        if (reason) this.warnings.push(remarkOn(object, reason));
    }
  }
}

export const stateOf = ({ outputs }: Importable): Bag & { id: string } => ({
  ...reveal(outputs),
  id: String(reveal(outputs.id)),
});

export const remarkOn = ({ resource, id, address }: Importable, reason: string): Remark =>
  address ? { id: address, reason } : { type: resource.name, id, reason };

interface Trial {
  object: Importable;
  warnings: string[];
}

export const IN_STACK = "the stack already manages it";

export const refusalOf = (error: unknown): string =>
  isRefusal(causeOf(error), 403) ? "the token may not read this" : reasonOf(error);

/** Whether the edition, version or configuration has no such objects at all. A proxy's 404 has another text. */
const isAbsentFeature = ({ status, text }: ApiError): boolean =>
  status === 501 ||
  (status === 404 && /^$|^Invalid URL path/.test(text)) ||
  /ACL support disabled|Enterprise|must be enabled/i.test(text);
