import { path } from "../../http/path.ts";
import { poller } from "../../http/poll.ts";
import type { ResourceContext } from "../../model/context.ts";
import type { Ownership } from "../../model/ownership.ts";
import { isUuid } from "../../model/ownership.ts";
import { asBag, asList, type Bag } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";

export interface Link {
  ID?: string;
  Name?: string;
}

/** One list of links in a holder. */
export interface LinkList {
  to: "policy" | "role";
  of(holder: Bag): Link[];
  with(holder: Bag, links: Link[]): Bag;
}

/** The list under `key`, which is inside the object `within` if that is given. */
export function linkList(to: LinkList["to"], key: string, within?: string): LinkList {
  return {
    to,
    of: (holder) => asList((within ? asBag(holder[within]) : holder)[key]).map(asBag),
    with: (holder, links) => ({
      ...holder,
      ...(within ? { [within]: { ...asBag(holder[within]), [key]: links } } : { [key]: links }),
    }),
  };
}

/** One role, token or namespace. */
export interface Holder {
  /** For messages: `role "web"`. */
  label: string;
  /** Its ID, or for a namespace its name. */
  id: string;
  consul: ConsulClient;
  /** The original, never a copy that may lag. */
  find(): Promise<Bag | undefined>;
  write(body: Bag): Promise<Bag>;
}

/** Consul looks names up without regard to case. */
export const refersTo = (reference: string, { ID, Name }: Link): boolean =>
  [ID, Name?.toLowerCase()].includes(reference.toLowerCase());

const isAmong = (references: string[], link: Link) => references.some((reference) => refersTo(reference, link));

/** Names a link for `context.ownership`. A resource may know it by the ID or by the name of its target. */
export const linkName = ({ partition }: Scope, holderId: string, { to }: LinkList, reference: string): string =>
  `link from ${partition || "default"}/${holderId} to ${to} ${reference}`.toLowerCase();

export const namesOfLink = ({ consul, id }: Holder, list: LinkList, { ID = "", Name = ID }: Link): string[] =>
  [ID, Name].map((reference) => linkName(consul.scope, id, list, reference));

/** A reference is a name, unless it is the ID of something. */
export async function linksTo(consul: ConsulClient, { to }: LinkList, references: string[]): Promise<Link[]> {
  const isId = async (text: string) => isUuid(text) && consul.findReplicated(path`/v1/acl/${to}/${text}`);
  return Promise.all(references.map(async (text) => ((await isId(text)) ? { ID: text } : { Name: text })));
}

export interface LinkEdit {
  list: LinkList;
  add: string[];
  remove: string[];
}

function plan(holder: Holder, live: Bag, { list, add, remove }: LinkEdit, ownership: Ownership) {
  const links = list.of(live);
  const isClaimed = (link: Link) => namesOfLink(holder, list, link).some((name) => ownership.isClaimed(name));
  const kept = links.filter((link) => isAmong(add, link) || !isAmong(remove, link) || isClaimed(link));
  const missing = add.filter((reference) => !links.some((link) => refersTo(reference, link)));
  return { kept, missing, isDone: missing.length === 0 && kept.length === links.length };
}

const ATTEMPTS = 8;

/**
 * Edits a holder's links and reads them back, since another process may have written at the same moment.
 * `rewrite` gives the rest of the holder, where that changes too. The result is `undefined` if the holder is gone.
 */
export function editLinks(
  holder: Holder,
  edits: LinkEdit[],
  context: ResourceContext<ConsulClient, unknown>,
  rewrite?: (live: Bag) => Bag,
) {
  return holder.consul.exclusively(holder.label, async () => {
    const pause = poller(context, Number.POSITIVE_INFINITY);
    for (let writes = 0; ; writes++) {
      const live = await holder.find();
      if (!live) return undefined;
      const plans = edits.map((edit) => ({ list: edit.list, ...plan(holder, live, edit, context.ownership) }));
      if (plans.every(({ isDone }) => isDone) && (writes > 0 || !rewrite)) return live;
      if (writes === ATTEMPTS) throw new Error(`something else keeps rewriting ${holder.label}. Try again.`);

      let body = rewrite?.(live) ?? live;
      for (const { list, kept, missing } of plans) {
        body = list.with(body, [...kept, ...(await linksTo(holder.consul, list, missing))]);
      }
      await holder.write(body);
      if (writes > 0) await pause(`something else is rewriting ${holder.label}`);
    }
  });
}
