import { isUnreachable } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, namespace, partition, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { naming } from "./entry.ts";
import { declare, forget, heldInside, isSamePlace, runOf } from "./owners.ts";
import { clearPrefix, contentsOf, entriesOf, partWay, readPrefix, takePrefix } from "./prefix.ts";
import { listKeys } from "./read.ts";
import { cas, entryProblems, flags, guard, logChanges, UNREACHABLE } from "./review.ts";
import { sync } from "./sync.ts";

const inputs = {
  pathPrefix: f
    .string("What every key starts with. It should end in `/`, since nothing is put between it and a subkey.")
    .required()
    .replaces()
    .validate((prefix) => (isUnreachable(prefix) ? `is not valid: ${UNREACHABLE}` : undefined)),
  subkeys: f.stringMap("The values, by their paths after the prefix."),
  subkeyCollection: f
    .objectSet("Keys that need flags. One of these wins over the same path in `subkeys`.", {
      path: f.string("The path after the prefix.").required(),
      value: f.string("The value.").required(),
      flags,
    })
    .keyedBy(({ path }) => path),
  adopt: f
    .boolean("Takes over a prefix that already holds other keys or values, instead of failing.")
    .local()
    .addition(),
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
  inputs,

  check(prefix, context) {
    const { pathPrefix, subkeys = {}, subkeyCollection = [] } = prefix;
    const { datacenter, namespace, partition } = prefix;
    declare(context, { scope: { datacenter, namespace, partition }, prefix: pathPrefix });
    if (!pathPrefix.endsWith("/")) {
      const reach = pathPrefix ? `keys such as "${pathPrefix}-two/a" too` : "the whole key/value store";
      context.log.warn(`pathPrefix does not end in "/", so this resource owns, and will delete, ${reach}.`);
    }
    const twice = subkeyCollection.map(({ path }) => path).filter((path) => Object.hasOwn(subkeys, path));
    if (twice.length > 0) context.log.warn(`subkeyCollection overrides subkeys for ${naming(twice)}.`);
    return entryProblems(entriesOf(prefix), subkeyCollection, context.log);
  },
  async diff(prefix, old, context) {
    if (isSamePlace(prefix, old) && prefix.pathPrefix !== old.pathPrefix) {
      runOf(context.client).formerPrefixes.set(context.urn, old.pathPrefix);
    }
    await guard(prefix, old, entriesOf, context);
    return { changes: context.changes };
  },
  async preview(prefix, old, { log }) {
    if (!old || !(old.subkeyCollection?.length || prefix.subkeyCollection?.length)) return;
    const [recorded, wanted] = [entriesOf(old), entriesOf(prefix)];
    const removed = [...recorded.keys()].filter((key) => !wanted.has(key));
    logChanges(recorded, wanted, removed, log);
  },

  async write(prefix, context) {
    const { client, old, checkpoint } = context;
    const consul = client.in(prefix);
    const id = prefix.pathPrefix || "/";
    const [recorded, wanted] = [entriesOf(old ?? { pathPrefix: "" }), entriesOf(prefix)];
    const isHeld = heldInside(context, prefix, prefix.pathPrefix);
    await sync(
      consul,
      {
        scope: prefix,
        cas: prefix.cas,
        adopt: !old || prefix.adopt,
        recorded,
        wanted,
        removed: [...recorded.keys()].filter((key) => !wanted.has(key) && !isHeld(key)),
        read: old ? undefined : () => takePrefix(consul, prefix, wanted, context),
        onInterrupted: (applied) => checkpoint({ id, ...partWay(old, prefix, applied) }),
      },
      context,
    );
    return { id, subkeys: prefix.subkeys ?? {}, subkeyCollection: prefix.subkeyCollection ?? [] };
  },
  async read(known, context) {
    const prefix = { ...known, pathPrefix: known.pathPrefix ?? (known.id === "/" ? "" : known.id) };
    const expected = [...entriesOf(prefix).keys()];
    const live = await inRecordedScope(known, context, (consul) => readPrefix(consul, prefix.pathPrefix, expected));
    if (live.size === 0 && expected.length > 0) return undefined;
    return { pathPrefix: prefix.pathPrefix, ...contentsOf(live, prefix, !context.declared) };
  },
  async delete(old, context) {
    await inRecordedScope(old, context, (consul) => clearPrefix(consul, old, context));
    forget(context);
  },
  async list({ prefix }, { client }) {
    return prefix && (await listKeys(client, prefix)).length > 0 ? [{ id: prefix, name: prefix }] : [];
  },
});
