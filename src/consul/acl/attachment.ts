import type { Field, Fields, Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { mapValues } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { editLinks, type Holder, type LinkList, linkName, namesOfLink, refersTo } from "./links.ts";
import { importIdOf, parseScopedId, scopedId } from "./objects.ts";

interface Attachment {
  name: string;
  description: string;
  since?: string;
  example: Record<string, string>;
  /** The input that names the holder, and its description. */
  from: [input: keyof typeof HOLDERS, description: string];
  /** The inputs that say where the holder is. */
  scope: Record<string, Field<string>>;
  holder(client: ConsulClient, name: string): Holder;
  list: LinkList;
}

/** The type and the output that each such input refers to. */
const HOLDERS = {
  roleId: ["AclRole", "id"],
  tokenId: ["AclToken", "id"],
  namespace: ["Namespace", "name"],
} satisfies Record<string, [string, string]>;

const reference = (description: string) =>
  f
    .string(description)
    .required()
    .replaces()
    .validate((text) => (text === "" ? "must not be empty" : undefined));

/** A resource that owns one link of a role, token or namespace. */
export function defineAttachment({ from: [from, fromDescription], scope, holder, list, ...about }: Attachment) {
  const inputs: Record<string, Field<string>> = {
    ...mapValues(scope, (field) => field.addition()),
    [from]: reference(fromDescription).refersTo(...HOLDERS[from]),
    [list.to]: reference(`The name of the ${list.to}.`).refersTo(list.to === "role" ? "AclRole" : "AclPolicy", "name"),
  };
  const endsOf = (values: Values<Fields>) => [String(values[from]), String(values[list.to])] as const;
  const holderOf = (values: Values<Fields> & Scope, client: ConsulClient) =>
    holder(client.in(values), endsOf(values)[0]);
  const idOf = (values: Values<Fields>) => endsOf(values).join(":");

  async function find(values: Values<Fields>, { client }: { client: ConsulClient }) {
    const parent = holderOf(values, client);
    const link = list.of((await parent.find()) ?? {}).find((link) => refersTo(endsOf(values)[1], link));
    return link && { id: idOf(values), names: namesOfLink(parent, list, link) };
  }

  return defineResource({
    ...about,
    importId: scopedId(`<${from}>:<${list.to}>`),
    importing: { partOf: "the role, token or namespace" },
    inputs,

    parseId(importId) {
      const { id, partition, namespace } = parseScopedId(importId);
      const [, name, target] = /^([^:]+):(.+)$/.exec(id) ?? [];
      if (!target) throw new Error(`"${importId}" has no colon between its two parts`);
      return { id, partition, namespace, [from]: name, [list.to]: target };
    },

    importIdOf: (state) => (scope.namespace ? importIdOf(state) : state.id),
    identity: {
      owns: (state: Values<Fields> & Scope) => linkName(state, String(state[from]), list, String(state[list.to])),
      isGlobal: true,
      find,
    },

    async create(values, context) {
      const parent = holderOf(values, context.client);
      const live = await editLinks(parent, [{ list, add: [endsOf(values)[1]], remove: [] }], context);
      if (!live) throw new Error(`there is no ${parent.label}. Check ${from}.`);
      return { id: idOf(values) };
    },
    read: async (known, context) => (await find(known, context)) && {},
    delete: (old, context) =>
      editLinks(holderOf(old, context.client), [{ list, add: [], remove: [endsOf(old)[1]] }], context),
    // Importing a role, token or namespace imports its links too, and each link must have one owner.
    list: async () => [],
  });
}
