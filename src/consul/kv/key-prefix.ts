import { isUnreachable } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, namespace, partition, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { keyNamesIn, naming } from "./entry.ts";
import { warningOfInexact } from "./importing.ts";
import {
  contentsOf,
  entriesOf,
  keysOf,
  partlyWritten,
  readPrefix,
  transitionOf,
  withoutOtherFolders,
  yieldIfSecond,
} from "./prefix.ts";
import { listKeys } from "./read.ts";
import { cas, entryProblems, flags, logChanges, refuseInexactMove, UNREACHABLE, warnOfKeysInTheWay } from "./review.ts";
import type { Hooks } from "./sync.ts";
import { refreshedIndexes, sync } from "./sync.ts";

const inputs = {
  pathPrefix: f
    .string("What every key starts with. It should end in `/`, since nothing is put between it and a subkey.")
    .required()
    .replaces()
    .validate((prefix) => (isUnreachable(prefix) ? `is not valid: ${UNREACHABLE}` : undefined)),
  subkeys: f
    .stringMap(
      "The values, by their paths after the prefix. For more than 1,000 keys use `subkeyCollection`: the time that " +
        "Pulumi takes grows with the square of a map's size.",
    )
    .secretIfUndeclared(),
  subkeyCollection: f
    .objectSet(
      "Keys as a list, which takes flags and is faster for many keys. One of these wins over the same path in `subkeys`.",
      {
        path: f.string("The path after the prefix.").required(),
        value: f.string("The value.").required(),
        flags,
      },
    )
    .keyedBy(({ path }) => path),
  cas: cas.addition(),
  datacenter,
  namespace,
  partition,
  token,
};

export const keyPrefix = defineResource({
  name: "KeyPrefix",
  description:
    "Every key under one prefix of the key/value store. A refresh finds keys that the program does not give, " +
    "and the next update deletes them.",
  example: { pathPrefix: "shop/config/", subkeys: { currency: "EUR", "db/host": "db.internal" } },
  importId: "<path prefix>",
  importing: {
    insteadOf: ["Keys"],
    holdsKeys: true,
    warning: (prefix) => warningOfInexact(entriesOf(prefix)),
  },
  inputs,
  editsInPlace: true,

  check(prefix, context) {
    const { pathPrefix, subkeys = {}, subkeyCollection = [] } = prefix;
    if (!pathPrefix.endsWith("/")) {
      const reach = pathPrefix ? `keys such as "${pathPrefix}-two" too` : "the whole key/value store";
      context.log.warn(
        `pathPrefix does not end in "/", so after a refresh this resource owns, and will delete, ${reach}.`,
      );
    }
    const twice = subkeyCollection.map(({ path }) => path).filter((path) => Object.hasOwn(subkeys, path));
    if (twice.length > 0) context.log.warn(`subkeyCollection overrides subkeys for ${naming(twice)}.`);
    return entryProblems(entriesOf(prefix), subkeyCollection, context.log);
  },
  identity: { parts: (prefix) => keysOf(prefix).map(keyNamesIn(prefix)) },

  async diff(prefix, old, { client, changes }) {
    if (changes.some(({ replaces }) => replaces))
      await refuseInexactMove(client.in(old), entriesOf(old), entriesOf(prefix));
    return { changes };
  },
  async preview(prefix, old, context) {
    const consul = context.client.in(prefix);
    const transition = transitionOf(consul, old, prefix);
    if (old && (old.subkeyCollection?.length || prefix.subkeyCollection?.length)) logChanges(transition, context.log);
    await warnOfKeysInTheWay(consul, transition, context);
  },

  async write(prefix, context) {
    const { client, old, checkpoint } = context;
    const { pathPrefix, subkeys = {}, subkeyCollection = [] } = prefix;
    const [consul, id] = [client.in(prefix), pathPrefix || "/"];
    const transition = transitionOf(consul, old, prefix);
    const hooks: Hooks = {
      onInterrupted: (sent, { createIndex }) => checkpoint({ id, createIndex, ...partlyWritten(old, prefix, sent) }),
      afterFirst: old ? undefined : (written, before) => yieldIfSecond(consul, pathPrefix, written, before, context),
    };
    const { createIndex } = await sync(consul, { ...transition, ...hooks }, context);
    return { id, subkeys, subkeyCollection, createIndex };
  },
  async read(known, context) {
    const prefix = { ...known, pathPrefix: known.pathPrefix ?? (known.id === "/" ? "" : known.id) };
    const expected = keysOf(prefix);
    const recorded = new Set(expected);
    const found = await inRecordedScope(known, context, (consul) => readPrefix(consul, prefix.pathPrefix, expected));
    if (found.size === 0 && expected.length > 0) return undefined;
    const live = context.isImport ? found : withoutOtherFolders(found, prefix.pathPrefix, expected);
    const added = [...live.keys()].filter((key) => !recorded.has(key));
    for (const key of await context.ownership.leftToOthers(added, keyNamesIn(context.client.in(known).scope)))
      live.delete(key);
    const createIndex = refreshedIndexes(live, expected, context);
    return { pathPrefix: prefix.pathPrefix, createIndex, ...contentsOf(live, prefix, context.isImport) };
  },
  delete: (old, context) =>
    inRecordedScope(old, context, async (consul) => {
      const { pathPrefix, cas } = old;
      await sync(consul, transitionOf(consul, old, { pathPrefix, cas }), context);
      const nameOf = keyNamesIn(consul.scope);
      const left = (await listKeys(consul, pathPrefix).catch(() => [])).filter(
        (key) => !context.ownership.keeperOf(nameOf(key)),
      );
      if (left.length > 0)
        context.log.warn(`Left in Consul, because this resource never recorded them: ${naming(left)}.`);
    }),
  async list({ prefix }, { client }) {
    return prefix && (await listKeys(client, prefix)).length > 0 ? [{ id: prefix, name: prefix }] : [];
  },
});
