import { createOnce } from "../../http/create.ts";
import { ignoring, isRefusal } from "../../http/errors.ts";
import type { ResourceContext } from "../../model/context.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { parseJson } from "../../model/json.ts";
import { createIndexOf } from "../../model/ownership.ts";
import type { Live } from "../../model/resource.ts";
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
  keyDigest,
  modifyIndexOf,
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

const outputs = {
  /** The last modify index at which the variable held only this resource's items. */
  __ownIndex: f.integer().internal(),
  /** Digests of the keys that `itemsWo` wrote. */
  __keysWo: f.string().secret().internal(),
};

type Variable = Values<typeof inputs> & Partial<Values<typeof outputs>>;
type Context = ResourceContext<NomadClient, unknown>;

const itemsOf = ({ items = {}, itemsWo }: Variable): Items =>
  itemsWo ? mapValues(asBag(parseJson(itemsWo)), String) : items;

async function read(known: Partial<Variable> & { path: string; namespace: string }, { client, ownership }: Context) {
  const found = await findVariable(client, known);
  if (!found) return undefined;
  if (known.itemsWoVersion) return { createIndex: createIndexOf(found) };
  const { Items = {}, ModifyIndex } = found;
  const added = Object.keys(Items).filter((key) => !Object.hasOwn(known.items ?? {}, key));
  const others = await ownership.leftToOthers(added, (key) => itemName(known, key));
  const items = mapValues(Items, (value, key) => (others.has(key) ? undefined : value));
  return { createIndex: createIndexOf(found), items, __ownIndex: others.size > 0 ? known.__ownIndex : ModifyIndex };
}

function recordedKeys({ items = {}, itemsWoVersion, __keysWo }: Variable, live: Items): Set<string> {
  if (!itemsWoVersion) return new Set(Object.keys(items));
  // State from the bridged provider cannot say which items `itemsWo` wrote.
  const digests = new Set(__keysWo?.split(" "));
  return new Set(Object.keys(live).filter((key) => !__keysWo || digests.has(keyDigest(key))));
}

/**
 * Replaces the items that the state holds with `wanted`, and keeps the items that others have added since. Returns the
 * new modify index if there are no such items.
 */
async function replaceItems(old: Variable, wanted: Items, context: Context) {
  const { client, ownership, log } = context;
  let kept: string[] = [];
  const edit = async (live: Items) => {
    const { claimedByOthers, unowned } = await ownership.plan({
      recorded: recordedKeys(old, live),
      wanted: new Set(Object.keys(wanted)),
      live: new Set(Object.keys(live)),
      namesOf: (key) => [itemName(old, key)],
      inspect: (key) => ({ isFree: live[key] === wanted[key] }),
      describe: () => ({ what: `an item that the program adds to "${old.path}"`, importId: variableId(old) }),
    });
    kept = [...claimedByOthers, ...unowned];
    if (kept.length > 0) log.info(`Items that this resource does not own stay in the variable: ${kept.length}.`);
    return { ...mapValues(live, (value, key) => (kept.includes(key) ? value : undefined)), ...wanted };
  };
  return editItems(client, old, edit).then(
    (index) => (kept.length === 0 ? index : undefined),
    (error) => (isRefusal(error, 403) ? replaceUnread(old, wanted, context) : Promise.reject(error)),
  );
}

/** A token may be allowed to write what it cannot read. It can only replace all items, so none may be anyone else's. */
async function replaceUnread(old: Variable, wanted: Items, { client, ownership }: Context) {
  const { namespace, __ownIndex } = old;
  const [method, body] = isZero(wanted) ? ["DELETE"] : ["PUT", { Namespace: namespace, Items: wanted }];
  const send = async (cas?: number) =>
    modifyIndexOf((await client.request(method, variableUrl(old), { body, query: { namespace, cas } })).body);
  return send(__ownIndex || undefined).catch(async (error) => {
    if (!isRefusal(error, 409)) throw error;
    // The conflict has no index if the variable is gone.
    const index = modifyIndexOf(parseJson(error.text)) ?? 0;
    const what = `a later write to "${old.path}" that the token may not read`;
    if (index > 0) await ownership.assertMayOverwrite([{}], () => ({ what, importId: variableId(old) }));
    return send(index);
  });
}

export const variable = defineResource({
  name: "Variable",
  description: "An encrypted set of keys and values that jobs can read.",
  example: { path: "nomad/jobs/web", items: { greeting: "hello" } },
  importId: "<path>@<namespace>",
  inputs,
  outputs,
  filters: namespaceFilter,

  check: ({ items, itemsWo, itemsWoVersion, ...address }) => [
    sizeProblem(itemsOf({ items, itemsWo, ...address })),
    isZero(items) === !itemsWo && "exactly one of items and itemsWo is required, and it cannot be empty",
    !itemsWo !== !itemsWoVersion && "itemsWo and itemsWoVersion need each other",
  ],
  identity: {
    id: variableId,
    isUnique: true,
    owns: variableName,
    parts: (variable) => Object.keys(itemsOf(variable)).map((key) => itemName(variable, key)),
    async find(variable, context) {
      const live = await read(variable, context).catch(ignoring(403));
      return live && { ...live, id: variableId(variable), madeAt: Number.parseInt(live.createIndex ?? "", 10) };
    },
  },
  parseId(importId) {
    const { id, namespace } = splitNamespace(importId);
    return { path: id, namespace };
  },

  async write(variable, context) {
    const { client, old, declared, lookUp } = context;
    const { namespace, itemsWo, itemsWoVersion } = variable;
    if (itemsWo && itemsWoVersion === declared?.itemsWoVersion) return;
    const items = itemsOf(variable);
    const __keysWo = itemsWo ? Object.keys(items).map(keyDigest).join(" ") : "";
    if (old) return { __keysWo, __ownIndex: (await replaceItems(old, items, context)) ?? old.__ownIndex };
    await requireNamespace(client, namespace);
    const made = await createOnce<object, Live<typeof inputs, typeof outputs>>(client, {
      path: variableUrl(variable),
      body: { Namespace: namespace, Items: items },
      query: { namespace, cas: 0 },
      lookUp,
      stateOf: (made) => ({
        createIndex: createIndexOf(made),
        __ownIndex: modifyIndexOf(made),
        madeAt: modifyIndexOf(made),
      }),
      taken: 409,
    });
    return { ...made, __keysWo };
  },
  read: (known, context) => read(known, context),
  delete: (old, context) => replaceItems(old, {}, context),
  async list({ namespace, prefix }, { client }) {
    const variables = await client.list<ApiVariable>("/v1/vars", { query: { namespace, prefix } });
    // A lock belongs to the program that holds it, and Nomad lets nobody else write it.
    return variables
      .filter(({ Lock }) => !Lock)
      .map(({ Path, Namespace }) => ({ id: `${Path}@${Namespace}`, name: Path }));
  },
});
