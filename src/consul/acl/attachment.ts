import type { Field, Fields, Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { mapValues } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { claimLinks, editLinks, type Holder, type LinkList, linkIdentity, refersTo } from "./links.ts";
import { parseScopedId, scopedId } from "./objects.ts";

interface Attachment {
  name: string;
  description: string;
  example: Record<string, string>;
  /** The input that names the holder, and its description. */
  from: [input: string, description: string];
  /** The inputs that say where the holder is. */
  scope: Record<string, Field<string>>;
  holder(client: ConsulClient, name: string): Holder;
  list: LinkList;
}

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
    [from]: reference(fromDescription),
    [list.to]: reference(`The name of the ${list.to}.`),
  };
  const endsOf = (values: Values<Fields>) => [String(values[from]), String(values[list.to])] as const;
  const locate = (values: Values<Fields> & Scope, client: ConsulClient) => {
    const [name, target] = endsOf(values);
    const parent = holder(client.in(values), name);
    return { parent, target, identity: linkIdentity(parent, list, target) };
  };

  return defineResource({
    ...about,
    importId: scopedId(`<${from}>:<${list.to}>`),
    inputs,

    parseId(importId) {
      const { id, partition, namespace } = parseScopedId(importId);
      const [, name, target] = /^([^:]+):(.+)$/.exec(id) ?? [];
      if (!target) throw new Error(`"${importId}" has no colon between its two parts`);
      return { id, partition, namespace, [from]: name, [list.to]: target };
    },

    diff(_, old, { client, changes, ownership }) {
      // If the run that adopted the link stopped early, its former owner is deleted in this one.
      if (ownership.hasTakenOver && changes.length === 0) ownership.claim(locate(old, client).identity);
      return { changes };
    },

    async create(values, { client, ownership, signal }) {
      const { parent, target } = locate(values, client);
      const earlier = await findLinked(parent, list, target);
      const live = earlier ?? (await editLinks(parent, [{ list, add: [target], remove: [] }], signal));
      if (!live) throw new Error(`there is no ${parent.label}. Check ${from}.`);
      if (earlier) ownership.tookOver();
      claimLinks(ownership, parent, list, live, [target]);
      return { id: endsOf(values).join(":") };
    },
    async read(known, { client }) {
      const { parent, target } = locate(known, client);
      return (await findLinked(parent, list, target)) ? {} : undefined;
    },
    async delete(old, { client, ownership, signal }) {
      const { parent, target, identity } = locate(old, client);
      if (!ownership.hasSuccessor(identity)) await editLinks(parent, [{ list, add: [], remove: [target] }], signal);
    },
    // An imported holder brings its links along, and each link must have one owner.
    list: async () => [],
  });
}

/** The holder, if it has the link. */
async function findLinked(holder: Holder, list: LinkList, target: string) {
  const live = await holder.find();
  return live && list.of(live).some((link) => refersTo(target, link)) ? live : undefined;
}
