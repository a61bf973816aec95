import * as f from "../../model/fields.ts";
import { createIndexOf } from "../../model/ownership.ts";
import { formatPath, graftAll } from "../../model/path.ts";
import { asBag } from "../../model/value.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { bodyOf, fold, LOCATION_KEYS, withUndeclared } from "./body.ts";
import { formatEntry, parseEntry } from "./json.ts";
import { factsOf, impliedName, knownKinds } from "./kinds.ts";
import { entryName, partsOf, readEntry, removeEntry, tenancyFilters, writeEntry } from "./lifecycle.ts";
import { formatImportId, nameOfEntry, parseImportId } from "./location.ts";
import { differences, isEdited } from "./meaning.ts";
import { findEntry, listAllKinds, listKind, locationOf } from "./store.ts";

export const configEntry = defineResource({
  name: "ConfigEntry",
  description: "A config entry of any kind, given as JSON. Every field goes to Consul as it is written.",
  example: { kind: "service-defaults", name: "shop", configJson: '{"Protocol": "http"}' },
  importId: "[<partition>/<namespace>/]<kind>/<name>",
  inputs: {
    kind: f
      .string("The kind of entry, such as `service-defaults`.")
      .validate((kind) => (/^[^\s/]+$/.test(kind) ? undefined : 'must be a kind such as "service-defaults"'))
      .required()
      .replaces(),
    name: entryName.describe("The entry's name. A `mesh`, `proxy-defaults` or `exported-services` entry needs none."),
    configJson: f
      .json("The entry's other fields, as a JSON object.")
      // An empty file is more often a failed export than a wish to blank the entry.
      .validate((text) => (text === "" ? 'is empty; give "{}" for an entry with no fields' : undefined)),
    namespace,
    partition,
  },
  outputs: {
    __stored: f
      .string("What Consul made of `configJson`. It is empty when that text came from Consul itself.")
      .internal()
      .derivedFrom("configJson"),
  },
  filters: { kind: f.string("Keeps only the entries of this kind."), ...tenancyFilters },

  defaults: ({ kind = "", partition }) => ({ name: impliedName(kind, partition) }),
  check(entry, { log }) {
    const fixedName = factsOf(entry.kind)?.fixedName ?? entry.name;
    const problems = fixedName === entry.name ? [] : [`name must be "${fixedName}" for a ${entry.kind} entry`];
    for (const [key, value] of Object.entries(parseEntry(entry.configJson))) {
      const input = LOCATION_KEYS.find((name) => name === fold(key));
      if (!input || !value || value === (entry[input] || "default")) continue;
      const clash = `configJson has a ${key} that differs from the resource's ${input}`;
      // The bridged provider overrode the other spellings, so programs may rely on that.
      if (key === "Kind" || key === "Name") problems.push(`${clash}: set ${input} to it, or take it out`);
      else log.warn(`${clash}, and is ignored.`);
    }
    return problems;
  },

  identity: {
    id: ({ kind, name }) => `${kind}-${name}`,
    owns: nameOfEntry,
    parts: (entry) => partsOf(entry, parseEntry(entry.configJson)),
    isGlobal: true,
  },
  importIdOf: (entry) => formatImportId(entry, entry.kind, entry.name),
  parseId(id) {
    // `get` is given a resource ID, in which a dash follows the kind.
    const prefix = knownKinds.find((kind) => id.startsWith(`${kind}-`) && !id.includes("/"));
    const { parts, ...tenancy } = parseImportId(prefix ? id.replace(`${prefix}-`, `${prefix}/`) : id, 2);
    const [kind = "", name = ""] = parts;
    return { id: `${kind}-${name}`, kind, name, ...tenancy };
  },

  diff(entry, old, { changes }) {
    const [before, after] = [parseEntry(old.configJson), parseEntry(entry.configJson)];
    const isChanged = old.__stored ? isEdited(old, before, after) : differences(old, before, after).length > 0;
    return { changes: changes.filter(({ path }) => isChanged || path[0] !== "configJson") };
  },

  async write(entry, context) {
    const { client, old, declared } = context;
    const [recorded, wanted] = [old && parseEntry(old.configJson), bodyOf(entry.kind, parseEntry(entry.configJson))];
    // An entry that is adopted is overwritten whole.
    const live = declared && (await findEntry(client, entry));
    const { body, kept } = withUndeclared(wanted, bodyOf(entry.kind, live ?? {}), [
      recorded,
      parseEntry(old?.__stored),
    ]);
    const stored = await writeEntry(context, entry, body, recorded);
    if (!stored) return { __stored: "" };
    const own = asBag(graftAll(stored, undefined, kept));
    return { __stored: formatEntry(entry.kind, own, context), createIndex: createIndexOf(stored) };
  },

  async read(known, context) {
    const live = await readEntry(context, known, parseEntry(known.configJson));
    if (!live) return undefined;
    const text = formatEntry(known.kind, live, context);
    const { declared = known, isImport, isSecret, log } = context;
    const createIndex = createIndexOf(live);
    if (isImport) return { configJson: text, createIndex };

    const drift = differences(known, parseEntry(known.__stored || known.configJson), live);
    if (known.__stored && drift.length === 0) return { __stored: text, createIndex };
    if (differences(known, parseEntry(declared.configJson), live).length === 0) {
      return { configJson: declared.configJson ?? "{}", __stored: "", createIndex };
    }
    // The keys of a secret's maps are secret too.
    const fields = new Set(drift.map((path) => formatPath(isSecret("configJson") ? path.slice(0, 1) : path)));
    if (fields.size > 0) log.warn(`The entry was changed outside Pulumi: ${[...fields].join(", ")}`);
    return { configJson: text, __stored: "", createIndex };
  },

  delete: (old, context) => removeEntry(context, old, parseEntry(old.configJson)),

  async list({ kind, ...tenancy }, { client }) {
    const entries = await (kind ? listKind(client.in(tenancy), kind) : listAllKinds(client.in(tenancy)));
    return entries
      .map(locationOf)
      .map((entry) => ({ id: formatImportId(entry, entry.kind, entry.name), name: entry.name }));
  },
});
