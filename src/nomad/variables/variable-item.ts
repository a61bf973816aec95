import * as f from "../../model/fields.ts";
import { mapValues, own } from "../../model/value.ts";
import { namespaceField } from "../client/namespaced.ts";
import { defineResource } from "../define.ts";
import {
  editItems,
  findVariable,
  itemIdentity,
  someItemIdentity,
  variableId,
  variableIdentity,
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
  value: f.string("The item's value.").required().secret(),
};

export const variableItem = defineResource({
  name: "VariableItem",
  description:
    "One item of a variable whose other items belong to others. The first item makes the variable, and the last one to go removes it. Do not also manage the path with a `Variable`.",
  addition: true,
  example: { path: "nomad/jobs/web", key: "greeting", value: "hello" },
  importId: "<path>@<namespace>/<key>",
  inputs,
  filters: {
    path: f.string("The variable whose items to list. Without it there are none, as each is listed as a `Variable`."),
    namespace: namespaceField,
  },

  id: (item) => `${variableId(item)}/${item.key}`,
  identity: (item) => itemIdentity(item, item.key),
  parseId(importId) {
    const [, path, namespace, key] = /^([^@]+)@([^/]+)\/(.+)$/s.exec(importId) ?? [];
    if (!path || !namespace || !key) throw new Error("it needs a path, a namespace and a key");
    return { path, namespace, key };
  },

  async write(item, { client, ownership }) {
    await editItems(client, item, (items) => ({ ...items, [item.key]: item.value }));
    ownership.claim(someItemIdentity(item));
  },
  async read(known, { client }) {
    const value = own((await findVariable(client, known))?.Items ?? {}, known.key);
    return value === undefined ? undefined : { value };
  },
  async delete(old, { client, ownership }) {
    if (ownership.hasSuccessor(variableIdentity(old))) return;
    await editItems(client, old, (items) => mapValues(items, (value, key) => (key === old.key ? undefined : value)));
  },
  async list({ path, namespace }, { client }) {
    if (!path) return [];
    const keys = Object.keys((await findVariable(client, { path, namespace }))?.Items ?? {});
    return keys.map((key) => ({ id: `${variableId({ path, namespace })}/${key}`, name: key }));
  },
});
