import * as f from "../../model/fields.ts";
import { parseJson } from "../../model/json.ts";
import { asBag, isZero, mapValues } from "../../model/value.ts";
import { namespaceField, namespaceFilter, splitNamespace } from "../client/namespaced.ts";
import { defineResource } from "../define.ts";
import {
  type ApiVariable,
  editItems,
  findVariable,
  itemIdentity,
  someItemIdentity,
  variableId,
  variableIdentity,
  variablePath,
  variableUrl,
} from "./api.ts";

const inputs = {
  path: variablePath,
  namespace: namespaceField,
  items: f.stringMap("The keys and values.").secret(),
  itemsWo: f
    .json("The items as a JSON object of strings, kept out of the outputs. Sent only when `itemsWoVersion` changes.")
    .secret()
    .writeOnly()
    .validate((text) => {
      const values = Object.values(asBag(parseJson(text || "{}")));
      if (text && values.length === 0) return "must hold at least one item";
      return values.every((value) => typeof value === "string") ? undefined : "must hold only strings as values";
    }),
  itemsWoVersion: f
    .integer("Raise it to send `itemsWo` again.")
    .local()
    .validate((version) => (version >= 1 ? undefined : "must be 1 or more")),
};

export const variable = defineResource({
  name: "Variable",
  description: "An encrypted set of keys and values that jobs can read.",
  example: { path: "nomad/jobs/web", items: { greeting: "hello" } },
  importId: "<path>@<namespace>",
  inputs,
  filters: namespaceFilter,

  check: ({ items, itemsWo, itemsWoVersion }) => [
    isZero(items) === !itemsWo && "exactly one of items and itemsWo is required, and it cannot be empty",
    !itemsWo !== !itemsWoVersion && "itemsWo and itemsWoVersion need each other",
  ],
  id: variableId,
  identity: variableIdentity,
  parseId(importId) {
    const { id, namespace } = splitNamespace(importId);
    return { path: id, namespace };
  },

  async write({ path, namespace, items, itemsWo, itemsWoVersion }, { client, old }) {
    if (itemsWo && itemsWoVersion === old?.itemsWoVersion) return;
    const body = { Path: path, Namespace: namespace, Items: itemsWo ? parseJson(itemsWo) : items };
    await client.put(variableUrl({ path }), body, { query: { namespace } });
  },
  async read(known, { client }) {
    const found = await findVariable(client, known);
    return found && (known.itemsWoVersion ? {} : { items: found.Items ?? {} });
  },
  delete(old, { client, ownership }) {
    if (!ownership.hasSuccessor(someItemIdentity(old))) {
      return client.delete(variableUrl(old), { query: { namespace: old.namespace } });
    }
    const keepIfTakenOver = (value: string, key: string) =>
      ownership.hasSuccessor(itemIdentity(old, key)) ? value : undefined;
    return editItems(client, old, (items) => mapValues(items, keepIfTakenOver));
  },
  async list({ namespace, prefix }, { client }) {
    const variables = await client.list<ApiVariable>("/v1/vars", { query: { namespace, prefix } });
    // A lock belongs to the program that holds it, and Nomad lets nobody else write it.
    return variables
      .filter(({ Lock }) => !Lock)
      .map(({ Path, Namespace }) => ({ id: `${Path}@${Namespace}`, name: Path }));
  },
});
