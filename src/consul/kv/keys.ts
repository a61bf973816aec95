import * as f from "../../model/fields.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, namespace, partition, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { keyNamesIn, naming } from "./entry.ts";
import { byFolder, warningOfInexact } from "./importing.ts";
import * as list from "./key-list.ts";
import { listKeys, readKeys } from "./read.ts";
import { cas, entryProblems, flags, logChanges, refuseInexactMove, warnOfKeysInTheWay } from "./review.ts";
import type { Held, Transition } from "./sync.ts";
import { refreshedIndexes, sync } from "./sync.ts";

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
  cas: cas.addition(),
  datacenter,
  namespace,
  partition,
  token,
};

const outputs = {
  var: f.stringMap("The values of the entries that have a `name`.").derivedFrom("keys"),
  /** The paths of keys that already existed with the wanted contents, and so still belong to whoever created them. */
  __borrowed: f.stringList("").internal(),
};

type Recorded = { keys?: list.Key[]; __borrowed?: string[] };

function transitionOf({ keys: old = [], __borrowed }: Recorded = {}, keys: list.Key[] = [], cas?: boolean): Transition {
  return {
    cas,
    recorded: list.entriesOf(old),
    wanted: list.entriesOf(keys),
    removed: list.keysLeaving(old, keys).removed,
    borrowed: new Set(__borrowed),
    borrowable: new Set(keys.filter((key) => !key.delete).map(({ path }) => path)),
    importId: (paths) => (paths.length === 1 ? list.importIdOf(paths.join()) : JSON.stringify(paths.slice(0, 10))),
  };
}

export const keys = defineResource({
  name: "Keys",
  description: "Single keys anywhere in the key/value store. Keys beside them are left alone.",
  example: { keys: [{ path: "shop/config/currency", value: "EUR", delete: true }] },
  importId: "<path>,<path>,…",
  importing: {
    holdsKeys: true,
    group: { inputsOf: ({ name }) => ({ keys: [{ path: name }] }), join: byFolder },
    warning: ({ keys }) => warningOfInexact(list.entriesOf(keys)),
  },
  inputs,
  outputs,
  editsInPlace: true,

  parseId: (importId): { paths?: string[] } => ({ paths: list.parsePaths(importId) }),
  check: ({ keys }, { log }) => entryProblems(list.entriesOf(keys), list.writtenKeys(keys), log),
  identity: { parts: (given) => Array.from(list.entriesOf(given.keys).keys(), keyNamesIn(given)) },

  async diff(given, old, context) {
    const { keys = [] } = given;
    if (context.changes.some(({ replaces }) => replaces)) {
      await refuseInexactMove(context.client.in(old), list.entriesOf(old.keys), list.entriesOf(keys));
    }
    // The bridged provider recorded the live flags of keys that it only read.
    const isOnlyRead = (key?: list.Key) => key && list.isOnlyRead(key);
    return { changes: context.changes.filter(({ path }) => path[2] !== "flags" || !isOnlyRead(keys[Number(path[1])])) };
  },
  async preview(given, old, context) {
    const transition = transitionOf(old, given.keys);
    if (old) logChanges(transition, context.log);
    await warnOfKeysInTheWay(context.client.in(given), transition, context);
  },

  async write(given, context) {
    const { client, old, log, checkpoint } = context;
    const { keys = [], cas } = given;
    const consul = client.in(given);
    const onInterrupted = (sent: Set<string>, { createIndex, borrowed }: Held) => {
      const untouched = old?.keys?.filter(({ path }) => !sent.has(path)) ?? [];
      checkpoint({
        id,
        createIndex,
        __borrowed: borrowed,
        keys: [...untouched, ...keys.filter(({ path }) => sent.has(path))],
      });
    };
    const { createIndex, borrowed } = await sync(consul, { ...transitionOf(old, keys, cas), onInterrupted }, context);
    checkpoint({ id, createIndex, __borrowed: borrowed });
    const { kept } = list.keysLeaving(old?.keys, keys);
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
    const borrowed = new Set(known.__borrowed?.filter((path) => live.has(path)));
    const own = new Map([...live].filter(([path]) => !borrowed.has(path)));
    const createIndex = refreshedIndexes(own, list.entriesOf(known.keys).keys(), context);
    return { id, createIndex, __borrowed: [...borrowed], keys: found, var: list.variables(keys, live) };
  },
  async delete(old, context) {
    await inRecordedScope(old, context, (consul) => sync(consul, transitionOf(old, [], old.cas), context));
    const { kept } = list.keysLeaving(old.keys);
    if (kept.length > 0) context.log.info(staying(kept));
  },
  async list({ prefix }, { client }) {
    return prefix ? (await listKeys(client, prefix)).map((path) => ({ id: list.importIdOf(path), name: path })) : [];
  },
});

const staying = (paths: string[]) => `Left in Consul, because delete is not set: ${naming(paths)}.`;
