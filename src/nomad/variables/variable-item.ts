import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { AlreadyExists, createIndexOf } from "../../model/ownership.ts";
import { mapValues, own } from "../../model/value.ts";
import type { NomadClient } from "../client/client.ts";
import { namespaceField } from "../client/namespaced.ts";
import { defineResource } from "../define.ts";
import {
  editItems,
  findVariable,
  type Items,
  itemName,
  sizeProblem,
  variableId,
  variableName,
  variablePath,
} from "./api.ts";

const inputs = {
  path: variablePath,
  namespace: namespaceField,
  key: f
    .string("The item's key.")
    .required()
    .replaces()
    .validate((key) => (key === "" ? "cannot be empty" : undefined)),
  value: f.string("The item's value. With `seed`, the output is the value that is there now.").required().secret(),
  seed: f
    .boolean(
      "Writes `value` only if the key is missing, and leaves later values to others. A key that is already there " +
        "needs no `adopt`, and stays when the resource is deleted.",
    )
    .local(),
};

const outputs = {
  /** With `seed`, the key already existed, so it belongs to someone else. */
  __isForeign: f.boolean().internal(),
};

type Item = Pick<Values<typeof inputs>, "path" | "namespace" | "key"> & Values<typeof outputs>;

const idOf = (item: Item) => `${variableId(item)}/${item.key}`;

async function readItem(client: NomadClient, item: Item) {
  const variable = await findVariable(client, item);
  const value = own(variable?.Items ?? {}, item.key);
  if (!variable || value === undefined) return undefined;
  // The owner of a foreign item may recreate the variable, so no create index is recorded.
  return { value, createIndex: item.__isForeign ? undefined : createIndexOf(variable) };
}

export const variableItem = defineResource({
  name: "VariableItem",
  description:
    "One item of a variable whose other items belong to others. The first item makes the variable, and the last one to go removes it. Another stack's `Variable` of the same path would remove it after a refresh.",
  addition: true,
  example: { path: "nomad/jobs/web", key: "greeting", value: "hello" },
  importId: "<path>@<namespace>/<key>",
  importing: { partOf: "Variable" },
  inputs,
  outputs,
  filters: {
    path: f.string("The variable whose items to list. Without it there are none, as each is listed as a `Variable`."),
    namespace: namespaceField,
  },

  check: ({ key, value }) => [sizeProblem({ [key]: value })],
  identity: {
    id: idOf,
    async find(item, { client }) {
      const live = await readItem(client, item);
      return live && { ...live, id: idOf(item), isFree: item.seed };
    },
    owns: (item) => itemName(item, item.key),
    partOf: variableName,
  },
  parseId(importId) {
    const [, path, namespace, key] = /^([^@]+)@([^/]+)\/(.+)$/s.exec(importId) ?? [];
    if (!path || !namespace || !key) throw new Error("it needs a path, a namespace and a key");
    return { path, namespace, key };
  },

  diff: ({ seed }, _old, { changes }) => ({ changes: changes.filter(({ path }) => !(seed && path[0] === "value")) }),
  async preview(item, _old, { client }) {
    // The cluster or the namespace may not be there yet.
    return item.seed ? readItem(client, item).catch(() => undefined) : undefined;
  },

  async write(item, { client, old, declared, ownership, lookUp }) {
    let written = { value: item.value, __isForeign: false };
    const edit = async (items: Items) => {
      const live = own(items, item.key);
      const isForeign = live !== undefined && (declared ? old?.__isForeign : item.seed);
      if (item.seed && live !== undefined) {
        written = { value: live, __isForeign: Boolean(isForeign) };
        return items;
      }
      if (!old && live !== undefined) throw new AlreadyExists("someone else has just made the item");
      if (isForeign)
        await ownership.assertMayOverwrite([{}], () => ({ what: `"${idOf(item)}"`, importId: idOf(item) }));
      written = { value: item.value, __isForeign: false };
      return { ...items, [item.key]: item.value };
    };
    await editItems(client, item, edit, lookUp);
    return written;
  },
  read: (known, { client }) => readItem(client, known),
  async delete(old, { client, log }) {
    if (old.__isForeign) return log.info("The item stays, because it was there before this resource.");
    await editItems(client, old, (items) => mapValues(items, (value, key) => (key === old.key ? undefined : value)));
  },
  async list({ path, namespace }, { client }) {
    if (!path) return [];
    const keys = Object.keys((await findVariable(client, { path, namespace }))?.Items ?? {});
    return keys.map((key) => ({ id: idOf({ path, namespace, key }), name: key }));
  },
});
