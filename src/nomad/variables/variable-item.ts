import * as f from "../../model/fields.ts";
import { AlreadyExists, createIndexOf } from "../../model/ownership.ts";
import { mapValues, own } from "../../model/value.ts";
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
  value: f.string("The item's value.").required().secret(),
};

export const variableItem = defineResource({
  name: "VariableItem",
  description:
    "One item of a variable whose other items belong to others. The first item makes the variable, and the last one to go removes it. A `Variable` of the same path would remove it after a refresh.",
  addition: true,
  example: { path: "nomad/jobs/web", key: "greeting", value: "hello" },
  importId: "<path>@<namespace>/<key>",
  inputs,
  filters: {
    path: f.string("The variable whose items to list. Without it there are none, as each is listed as a `Variable`."),
    namespace: namespaceField,
  },

  check: ({ key, value }) => [sizeProblem({ [key]: value })],
  id: (item) => `${variableId(item)}/${item.key}`,
  owns: (item) => itemName(item, item.key),
  partOf: variableName,
  parseId(importId) {
    const [, path, namespace, key] = /^([^@]+)@([^/]+)\/(.+)$/s.exec(importId) ?? [];
    if (!path || !namespace || !key) throw new Error("it needs a path, a namespace and a key");
    return { path, namespace, key };
  },

  write(item, { client, old, lookUp }) {
    const edit = (items: Items) => {
      if (!old && Object.hasOwn(items, item.key)) throw new AlreadyExists("someone else has just made the item");
      return { ...items, [item.key]: item.value };
    };
    return editItems(client, item, edit, lookUp);
  },
  async read(known, { client }) {
    const variable = await findVariable(client, known);
    const value = own(variable?.Items ?? {}, known.key);
    return variable && value !== undefined ? { value, createIndex: createIndexOf(variable) } : undefined;
  },
  delete: (old, { client }) =>
    editItems(client, old, (items) => mapValues(items, (value, key) => (key === old.key ? undefined : value))),
  async list({ path, namespace }, { client }) {
    if (!path) return [];
    const keys = Object.keys((await findVariable(client, { path, namespace }))?.Items ?? {});
    return keys.map((key) => ({ id: `${variableId({ path, namespace })}/${key}`, name: key }));
  },
});
