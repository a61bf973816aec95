import { sleep } from "../../http/concurrency.ts";
import { path } from "../../http/path.ts";
import { poller } from "../../http/poll.ts";
import type { Operation, ResourceContext } from "../../model/context.ts";
import type { Ownership } from "../../model/ownership.ts";
import { isUuid } from "../../model/ownership.ts";
import { asBag, asList, type Bag } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import { takeLock } from "./lock.ts";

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
  /** Reads the original object, never a replica that may lag. */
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

/** A program names a link by its target's ID or name, so each live link is matched with the references to it. */
async function plan(holder: Holder, live: Bag, { list, add, remove }: LinkEdit, ownership: Ownership) {
  const links = new Map(list.of(live).map((link) => [link.ID ?? link.Name ?? "", link]));
  const among = (references: string[]) => new Map([...links].filter(([, link]) => isAmong(references, link)));
  const { removed } = await ownership.plan({
    recorded: among(remove),
    wanted: among(add),
    live: links,
    namesOf: (key) => namesOfLink(holder, list, links.get(key) ?? {}),
  });
  for (const key of removed) links.delete(key);
  const kept = [...links.values()];
  const missing = add.filter((reference) => !kept.some((link) => refersTo(reference, link)));
  return { list, kept, missing, isDone: missing.length === 0 && removed.length === 0 };
}

const ATTEMPTS = 8;
/** This is longer than another process takes between reading a holder and writing it. */
const RECHECK_MILLISECONDS = 1000;
/** If others keep changing a holder, the edit counts as lasting once it has survived this many reads. */
const RECHECK_LOOKS = 10;

/**
 * Edits a holder's links under a lock. If the token may not take the lock, another process can undo the edit by writing
 * from an earlier read, so the edit is checked until the holder stops changing. `rewrite` gives the rest of the holder,
 * where that changes too. The result is `undefined` if the holder is gone.
 */
export async function editLinks(
  holder: Holder,
  edits: LinkEdit[],
  context: ResourceContext<ConsulClient, unknown>,
  rewrite?: (live: Bag) => Bag,
): Promise<Bag | undefined> {
  let writes = 0;
  const plansFor = (live: Bag) => Promise.all(edits.map((edit) => plan(holder, live, edit, context.ownership)));
  const isDone = async (live: Bag) => (await plansFor(live)).every((each) => each.isDone);
  const undone = `something else keeps rewriting ${holder.label}`;

  async function apply(): Promise<Bag | undefined> {
    const pause = poller(context, Number.POSITIVE_INFINITY);
    for (let tries = 0; ; tries++) {
      const live = await holder.find();
      if (!live) return undefined;
      const plans = await plansFor(live);
      if (plans.every((each) => each.isDone) && (tries > 0 || !rewrite)) return live;
      if (tries === ATTEMPTS) throw new Error(`${undone}. Try again.`);

      let body = rewrite?.(live) ?? live;
      for (const { list, kept, missing } of plans) {
        body = list.with(body, [...kept, ...(await linksTo(holder.consul, list, missing))]);
      }
      await holder.write(body);
      writes++;
      if (tries > 0) await pause(undone);
    }
  }

  for (let rounds = 0; rounds < ATTEMPTS; rounds++) {
    const { live, wasLocked } = await holder.consul.exclusively(holder.label, async () => {
      const release = await takeLock(holder.consul, `acl/${holder.id.toLowerCase()}`, context);
      let wasHeld = true;
      const live = await apply().finally(async () => {
        wasHeld = (await release?.()) ?? true;
      });
      if (wasHeld || writes === 0) return { live, wasLocked: Boolean(release) };
      throw new Error(
        `another run took the lock on ${holder.label} during this write, which may have undone that run's links. ` +
          "Run `pulumi up --refresh` in each stack that links to it.",
      );
    });
    if (!live || wasLocked || writes === 0) return live;
    const last = await whenUnchanged(holder, live, isDone, context);
    if (!last || (await isDone(last))) return last;
  }
  throw new Error(`${undone}. Try again.`);
}

/** Returns the holder once it has stopped changing, or as soon as the edit is undone. A cancellation ends the wait. */
async function whenUnchanged(
  holder: Holder,
  edited: Bag,
  isDone: (live: Bag) => Promise<boolean>,
  { signal }: Operation,
) {
  let last = edited;
  for (let looks = 0; looks < RECHECK_LOOKS && !signal.aborted; looks++) {
    await sleep(RECHECK_MILLISECONDS, signal).catch(() => undefined);
    const live = await holder.find();
    if (!live || !(await isDone(live)) || live.ModifyIndex === last.ModifyIndex) return live;
    last = live;
  }
  return last;
}
