import type { ResourceContext } from "../../model/context.ts";
import * as f from "../../model/fields.ts";
import type { Bag } from "../../model/value.ts";
import { asBag, asList } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import {
  editLinks,
  type Holder,
  type Link,
  type LinkEdit,
  type LinkList,
  linkName,
  linksTo,
  refersTo,
} from "./links.ts";

/** A holder's own input for a list of links. */
export const linkField = (type: "AclPolicy" | "AclRole", description: string) =>
  f
    .stringSet(`${description} Leave it out to manage them with attachments.`)
    .validate((references) => (references.includes("") ? "must not hold an empty name" : undefined))
    .whenGiven()
    .refersTo(type, "id", "name");

type References<K extends string> = Partial<Record<K, string[]>>;
type OwnerContext<K extends string> = ResourceContext<ConsulClient, References<K>>;

/** Manages the links that a holder declares itself. `lists` has an entry for each `linkField` input. */
export function ownLinks<K extends string>(lists: [input: K, list: LinkList, unnamed?: keyof Link][]) {
  /** The live links, spelt as in `known`. Any other link is given by name, unless its list says otherwise. */
  const spelled = (live: Bag, known: References<K>) => {
    const values: References<K> = {};
    for (const [key, list, unnamed = "Name"] of lists) {
      values[key] = list.of(live).flatMap((link) => {
        const given = (known[key] ?? []).filter((reference) => refersTo(reference, link));
        return given.length > 0 ? given : (link[unnamed] ?? []);
      });
    }
    return values;
  };

  return {
    spelled,

    /** The `parts` of a holder. A new role or token has no ID yet, and so no link that another could own. */
    names: ({ id, ...state }: Scope & { id?: string }): string[] =>
      lists.flatMap(([key, list]) =>
        id ? asList(asBag(state)[key]).map((to) => linkName(state, id, list, String(to))) : [],
      ),

    /** Like `spelled`, for a refresh, which also names the links of a list that is left to attachments. */
    refreshed(live: Bag, known: References<K>, { declared, log }: OwnerContext<K>) {
      for (const [key, list] of lists) {
        const names = list.of(live).map(({ Name, ID }) => Name ?? ID);
        if (!declared || declared[key] || names.length === 0) continue;
        log.info(`${key} is left out, so these links are not managed here: ${names.join(", ")}.`);
      }
      return spelled(live, known);
    },

    /** Adds the program's links to the body of a new holder. */
    async added(consul: ConsulClient, body: Bag, inputs: References<K>): Promise<Bag> {
      let linked = body;
      for (const [key, list] of lists) linked = list.with(linked, await linksTo(consul, list, inputs[key] ?? []));
      return linked;
    },

    /** Rewrites the holder. A link is removed only if the program used to give it and no longer does. */
    async update(holder: Holder, inputs: References<K>, context: OwnerContext<K>, rewrite: (live: Bag) => Bag) {
      const { declared, ignored } = context;
      const edits = lists.map(([key, list]): LinkEdit => {
        if (ignored.some((at) => at.length === 1 && [key, "*"].includes(String(at[0]))))
          return { list, add: [], remove: [] };
        return { list, add: inputs[key] ?? [], remove: declared?.[key] ?? [] };
      });
      const live = await editLinks(holder, edits, context, rewrite);
      if (!live) throw new Error(`${holder.label} no longer exists. Run \`pulumi refresh\`, and then try again.`);
      return live;
    },
  };
}
