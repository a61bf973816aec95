/** Makes a resource out of a kind of config entry and its fields. */

import { isUnavailable } from "../../http/retry.ts";
import { toApi } from "../../model/api.ts";
import { type Change, diff } from "../../model/diff.ts";
import type { Draft, Fields, Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import type { Path } from "../../model/path.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { asBag, asList, type Bag, contains, isZero } from "../../model/value.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { bodyOf, relativeTo } from "./body.ts";
import { factsOf, impliedName } from "./kinds.ts";
import { entryName, partsOf, readEntry, removeEntry, tenancyFilters, writeEntry } from "./lifecycle.ts";
import { formatImportId, type Location, nameOfEntry, parseImportId } from "./location.ts";
import { SET_BY_CONSUL } from "./sources.ts";
import { type Entry, findEntry, listIfSupported, locationOf } from "./store.ts";

interface TypedEntry<F extends Fields> {
  name: string;
  kind: string;
  description: string;
  addition?: true;
  example: Draft<Values<NoInfer<F>>> & { name?: string };
  fields: F;
  /** Properties, at any depth, that the bridged provider sent or recorded wrongly. */
  misrecorded?: string[];
}

const meta = f.stringMap("Labels for the entry.");

const outputs = {
  __verified: f.boolean("Whether this state came from Consul's answer, and not from the bridged provider.").internal(),
};

export function defineTypedEntry<F extends Fields>({ kind, fields, misrecorded = [], ...about }: TypedEntry<F>) {
  const content: Fields = { ...fields, meta };
  const { since, isPartitionWide, fixedName } = factsOf(kind) ?? {};
  const isNamed = !impliedName(kind);
  const inputs: Fields = {
    ...(isNamed && { name: entryName }),
    ...(!isPartitionWide && { namespace }),
    partition,
    ...content,
  };

  const locate = (values: Bag): Location => {
    const [name, namespace, partition] = ["name", "namespace", "partition"].map((key) => String(values[key] ?? ""));
    return { kind, name: impliedName(kind, partition) ?? name ?? "", namespace, partition };
  };
  const stateOf = (entry: Entry) => ({ ...fromStored(content, entry), __verified: true });
  const isMisrecorded = (value: unknown) => misrecorded.some((key) => !isZero(asBag(value)[key]));

  return defineResource<Fields, typeof outputs, Bag, typeof tenancyFilters>({
    ...about,
    since,
    example: asBag(about.example),
    importId: `[<partition>/<namespace>/]${isNamed ? "<name>" : (fixedName ?? "<partition>")}`,
    importing: { generic: "ConfigEntry" },
    inputs,
    outputs,
    filters: tenancyFilters,

    identity: {
      id: (entry) => locate(entry).name,
      owns: (entry) => nameOfEntry(locate(entry)),
      parts: (entry) => partsOf(locate(entry), toApi(content, entry)),
      isGlobal: true,
    },
    importIdOf: (entry) => formatImportId(locate(entry), locate(entry).name),
    parseId(id) {
      const { parts, ...tenancy } = parseImportId(id, 1);
      const [name] = parts;
      if (kind === "exported-services") return { id: name, partition: name };
      if (name !== (impliedName(kind) ?? name)) throw new Error(`there is no ${kind} entry named "${name}"`);
      return { id: name, name, ...tenancy };
    },

    async diff(wanted, old, { client, changes }) {
      const location = locate(old);
      const moves = changes.filter((change) => change.replaces);
      const from = (recorded: Bag) => [
        ...moves,
        ...diff(content, relativeTo(location, recorded), relativeTo(location, wanted)),
      ];
      if (old.__verified) return { changes: from(old) };

      // The bridged provider's state can show a rule that never reached Consul, so Consul is asked.
      const asked = contains(wanted, isMisrecorded) ? findEntry(client, location) : undefined;
      const live = await asked?.catch((error) => (isUnavailable(error) ? undefined : Promise.reject(error)));
      return { changes: live ? from(stateOf(live)) : from(old).filter((change) => !dropsZero(change, old)) };
    },

    async write(entry, context) {
      const location = locate(entry);
      const live = context.old && (await findEntry(context.client, location));
      const body = toApiOver(content, entry, live && bodyOf(kind, live), SET_BY_CONSUL);
      const stored = await writeEntry(context, location, body, context.old && toApi(content, context.old));
      return stored && stateOf(stored);
    },

    async read(known, context) {
      const live = await readEntry(context, locate(known), toApi(content, known));
      return live && stateOf(live);
    },

    delete: (old, context) => removeEntry(context, locate(old), toApi(content, old)),

    async list(tenancy, { client }) {
      const entries = await listIfSupported(client.in(tenancy), kind);
      return entries.map(locationOf).map((entry) => ({ id: formatImportId(entry, entry.name), name: entry.name }));
    },
  });
}

const at = (value: unknown, path: Path): unknown =>
  path.reduce((parent, step) => (typeof step === "number" ? asList(parent)[step] : asBag(parent)[step]), value);

/** The bridged provider records a limit that is unset as 0. */
const dropsZero = ({ kind, path }: Change, old: Bag): boolean => kind === "delete" && at(old, path) === 0;
