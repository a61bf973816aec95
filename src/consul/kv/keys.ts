import * as f from "../../model/fields.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, namespace, partition, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { matches, naming } from "./entry.ts";
import * as list from "./key-list.ts";
import { declare, forget } from "./owners.ts";
import { listKeys, readKeys } from "./read.ts";
import { cas, entryProblems, flags, guard, logChanges } from "./review.ts";
import { sync } from "./sync.ts";

/** Every Keys resource has this ID. */
const id = "consul";

const inputs = {
  keys: f
    .objectSet("The keys. An entry with a `name` and no `value` is only read; any other is written.", {
      path: f.string("The key's whole path.").required(),
      value: f.string("The value to write."),
      flags,
      delete: f.boolean("Deletes the key when its entry or the resource goes.").default(false),
      name: f.string("The name of its value in `var`.").default("").deprecated("read keys with getKeys instead."),
      default: f.string("What `var` holds when the key is missing or empty.").default(""),
    })
    .keyedBy((key) => JSON.stringify([key.path, key.name, key.delete, key.default]))
    .csharpName("KeysCollection"),
  adopt: f
    .boolean(
      "What to do with a key that already exists with other contents: `true` overwrites it and `false` fails. " +
        "When left out, it is overwritten with a warning, unless `cas` is set.",
    )
    .local()
    .keepsZero()
    .addition(),
  cas: cas.addition(),
  datacenter,
  namespace,
  partition,
  token,
};

export const keys = defineResource({
  name: "Keys",
  description: "Single keys anywhere in the key/value store. Keys beside them are left alone.",
  example: { keys: [{ path: "shop/config/currency", value: "EUR", delete: true }] },
  importId: "<path>,<path>,…",
  inputs,
  outputs: { var: f.stringMap("The values of the entries that have a `name`.").derivedFrom("keys") },

  parseId: (importId): { paths?: string[] } => ({ paths: list.parsePaths(importId) }),
  check({ keys, datacenter, namespace, partition }, context) {
    const entries = list.entriesOf(keys);
    declare(context, { scope: { datacenter, namespace, partition }, keys: new Set(entries.keys()) });
    return entryProblems(entries, list.writtenKeys(keys), context.log);
  },
  async diff(given, old, context) {
    const { keys = [] } = given;
    await guard(given, old, (resource) => list.entriesOf(resource.keys), context);
    // The bridged provider recorded the live flags of keys that it only read.
    const isOnlyRead = (key?: list.Key) => key && list.isOnlyRead(key);
    return { changes: context.changes.filter(({ path }) => path[2] !== "flags" || !isOnlyRead(keys[Number(path[1])])) };
  },
  async preview({ keys }, old, { log }) {
    if (old) logChanges(list.entriesOf(old.keys), list.entriesOf(keys), list.departures(old.keys, keys).removed, log);
  },

  async write(given, context) {
    const { client, old, log, checkpoint } = context;
    const { keys = [], cas, adopt } = given;
    const consul = client.in(given);
    const [recorded, wanted] = [list.entriesOf(old?.keys), list.entriesOf(keys)];
    const { removed, kept } = list.departures(old?.keys, keys);

    const read = async (paths: string[]) => {
      const live = await readKeys(consul, paths);
      const found = [...wanted].filter(([path]) => live.has(path) && !recorded.has(path));
      const foreign = found.filter(([path, entry]) => !matches(live.get(path), entry)).map(([path]) => path);
      if (foreign.length === 0 || adopt) return live;
      const fact = `Consul already holds other contents in ${naming(foreign)}.`;
      if (cas || adopt === false) throw new Error(`${fact} Use \`pulumi import\`, or set adopt to overwrite them.`);
      log.warn(`${fact} They are overwritten; set adopt to true to allow that, or to false to forbid it.`);
      return live;
    };
    const onInterrupted = (applied: Set<string>) => {
      const untouched = old?.keys?.filter(({ path }) => !applied.has(path)) ?? [];
      checkpoint({ id, keys: [...untouched, ...keys.filter(({ path }) => applied.has(path))] });
    };
    await sync(consul, { scope: given, cas, adopt: true, recorded, wanted, removed, read, onInterrupted }, context);
    checkpoint({ id });
    if (kept.length > 0) log.info(staying(kept));
    return { var: list.variables(keys, await readKeys(consul, list.pathsOf(keys.filter(({ name }) => name)))) };
  },
  async read(known, context) {
    const keys =
      known.keys ?? known.paths?.map((path) => ({ path, flags: 0, delete: false, name: "", default: "" })) ?? [];
    const live = await inRecordedScope(known, context, (consul) => readKeys(consul, list.pathsOf(keys)));
    const found = list.refreshed(keys, live);
    if (keys.length > 0 && found.length === 0) return undefined;
    const missing = known.keys ? [] : list.pathsOf(keys).filter((path) => !live.has(path));
    if (missing.length > 0) throw new Error(`Consul has no key ${naming(missing)}`);
    return { id, keys: found, var: list.variables(keys, live) };
  },
  async delete(old, context) {
    const { removed, kept } = list.departures(old.keys);
    const transition = { scope: old, cas: old.cas, recorded: list.entriesOf(old.keys), wanted: new Map(), removed };
    await inRecordedScope(old, context, (consul) => sync(consul, transition, context));
    forget(context);
    if (kept.length > 0) context.log.info(staying(kept));
  },
  async list({ prefix }, { client }) {
    return prefix ? (await listKeys(client, prefix)).map((path) => ({ id: list.importIdOf(path), name: path })) : [];
  },
});

const staying = (paths: string[]) => `Left in Consul, because delete is not set: ${naming(paths)}.`;
