import { createOnce } from "../../http/create.ts";
import { ignoring, isRefusal } from "../../http/errors.ts";
import type { ResourceContext } from "../../model/context.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { parseJson } from "../../model/json.ts";
import { createIndexOf } from "../../model/ownership.ts";
import type { Live, NoFields } from "../../model/resource.ts";
import { asBag, isZero, mapValues } from "../../model/value.ts";
import type { NomadClient } from "../client/client.ts";
import { namespaceField, namespaceFilter, splitNamespace } from "../client/namespaced.ts";
import { defineResource } from "../define.ts";
import {
  type ApiVariable,
  editItems,
  findVariable,
  type Items,
  itemName,
  requireNamespace,
  sizeProblem,
  variableId,
  variableName,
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

type Variable = Values<typeof inputs>;

const itemsOf = ({ items = {}, itemsWo }: Variable): Items =>
  itemsWo ? mapValues(asBag(parseJson(itemsWo)), String) : items;

async function read(known: Partial<Variable> & { path: string; namespace: string }, client: NomadClient) {
  const found = await findVariable(client, known);
  return found && { createIndex: createIndexOf(found), ...(!known.itemsWoVersion && { items: found.Items ?? {} }) };
}

/** Puts `wanted` in the place of the items that the state holds. Those that others have added since are theirs. */
async function replaceItems(
  old: Variable,
  wanted: Items,
  { client, ownership, log }: ResourceContext<NomadClient, unknown>,
) {
  // The state cannot say which items `itemsWo` wrote.
  const isRecorded = (key: string) => Boolean(old.itemsWoVersion) || Object.hasOwn(old.items ?? {}, key);
  const edit = async (live: Items) => {
    const inTheWay = Object.keys(wanted).filter((key) => Object.hasOwn(live, key) && !isRecorded(key));
    await ownership.take(
      inTheWay.map((key) => ({ names: [itemName(old, key)], isFree: live[key] === wanted[key] })),
      () => ({ what: `an item that the program adds to "${old.path}"`, importId: variableId(old) }),
    );
    const isKept = (key: string) => !isRecorded(key) || ownership.isClaimed(itemName(old, key));
    const kept = mapValues(live, (value, key) => (!Object.hasOwn(wanted, key) && isKept(key) ? value : undefined));
    if (!isZero(kept))
      log.info(`Items that this resource does not own stay in the variable: ${Object.keys(kept).length}.`);
    return { ...kept, ...wanted };
  };
  await editItems(client, old, edit).catch((error) => {
    if (!isRefusal(error, 403)) throw error;
    // A token may be allowed to write what it cannot read.
    const [method, body] = isZero(wanted) ? ["DELETE"] : ["PUT", { Namespace: old.namespace, Items: wanted }];
    return client.request(method, variableUrl(old), { body, query: { namespace: old.namespace } });
  });
}

export const variable = defineResource({
  name: "Variable",
  description: "An encrypted set of keys and values that jobs can read.",
  example: { path: "nomad/jobs/web", items: { greeting: "hello" } },
  importId: "<path>@<namespace>",
  inputs,
  filters: namespaceFilter,

  check: ({ items, itemsWo, itemsWoVersion, ...address }) => [
    sizeProblem(itemsOf({ items, itemsWo, ...address })),
    isZero(items) === !itemsWo && "exactly one of items and itemsWo is required, and it cannot be empty",
    !itemsWo !== !itemsWoVersion && "itemsWo and itemsWoVersion need each other",
  ],
  id: variableId,
  owns: variableName,
  parts: (variable) => Object.keys(itemsOf(variable)).map((key) => itemName(variable, key)),
  async find(variable, { client }) {
    const live = await read(variable, client).catch(ignoring(403));
    return live && { ...live, id: variableId(variable) };
  },
  parseId(importId) {
    const { id, namespace } = splitNamespace(importId);
    return { path: id, namespace };
  },

  async write(variable, context) {
    const { client, old, declared, lookUp } = context;
    const { namespace, itemsWo, itemsWoVersion } = variable;
    if (itemsWo && itemsWoVersion === declared?.itemsWoVersion) return;
    if (old) return replaceItems(old, itemsOf(variable), context);
    await requireNamespace(client, namespace);
    return createOnce<object, Live<typeof inputs, NoFields>>(client, {
      path: variableUrl(variable),
      body: { Namespace: namespace, Items: itemsOf(variable) },
      query: { namespace, cas: 0 },
      lookUp,
      stateOf: (made) => ({ createIndex: createIndexOf(made) }),
      taken: 409,
    });
  },
  read: (known, { client }) => read(known, client),
  delete: (old, context) => replaceItems(old, {}, context),
  async list({ namespace, prefix }, { client }) {
    const variables = await client.list<ApiVariable>("/v1/vars", { query: { namespace, prefix } });
    // A lock belongs to the program that holds it, and Nomad lets nobody else write it.
    return variables
      .filter(({ Lock }) => !Lock)
      .map(({ Path, Namespace }) => ({ id: `${Path}@${Namespace}`, name: Path }));
  },
});
