/** Sends the request that creates an object, which must not take effect twice even if its reply is lost. */
import type { Log } from "../model/context.ts";
import { canonicalJson } from "../model/json.ts";
import { AlreadyExists } from "../model/ownership.ts";
import type { HttpClient, RequestOptions } from "./client.ts";
import { ignoring, isRefusal } from "./errors.ts";
import { oncePerRun } from "./per-run.ts";

export interface Creation<Reply, Made> extends Omit<RequestOptions, "lookUp"> {
  method?: "POST";
  path: string;
  /** Finds the object after a lost reply: the write context's `lookUp`, or that of `createWithoutUniqueName`. */
  lookUp(): Promise<Made | undefined>;
  stateOf(reply: Reply): Made;
  /** The refusal that says that its name is taken. */
  taken?: number | RegExp;
}

/** The `stateOf` of a reply that matters only for its ID. */
export const idOf = ({ ID }: { ID: string }): { id?: string } => ({ id: ID });

export async function createOnce<Reply, Made>(client: HttpClient, creation: Creation<Reply, Made>): Promise<Made> {
  const { method = "PUT", path, lookUp, stateOf, taken, ...options } = creation;
  let found: Made | undefined;
  const look = async () => {
    found = await lookUp();
    return found;
  };
  try {
    const { body } = await client.request<unknown>(method, path, { ...options, lookUp: look });
    // If the look-up found nothing, the body is the server's own reply.
    return found ?? stateOf(body as Reply);
  } catch (error) {
    throw taken && isRefusal(error, taken) ? new AlreadyExists(error.message) : error;
  }
}

/** How to find duplicates of an object whose only unique field is the ID that the server chooses. */
export interface DuplicateSearch {
  /** Names what `list` gives. The creates of one run that have the same scope share one listing. */
  scope: string;
  /** Objects are duplicates when their traits are equal. */
  list(): Promise<{ id: string; traits: unknown; name?: string }[]>;
  traits: unknown;
  /** A generated name, which tells this run's object from a duplicate that an earlier run made. */
  name?: string;
  /** For types where duplicates are seldom intended, a warning gives this delete command, followed by the ID. */
  stray?: { deleteCommand: string; exists(id: string): Promise<unknown> };
}

/** There may be many duplicates, and the warnings name only this many. */
const MOST_NAMED = 3;

const listings = oncePerRun<{ earlier: Map<string, { id: string }[]>; known: Set<string>; isListRefused: boolean }>();

/** Runs a create, and warns of earlier duplicates. After a lost reply, its object is the match that is new. */
export async function createWithoutUniqueName<Made extends { id?: string }>(
  { client, log }: { client: HttpClient; log: Log },
  { scope, list, traits, name, stray }: DuplicateSearch,
  create: (lookUp: () => Promise<{ id: string } | undefined>) => Promise<Made>,
): Promise<Made> {
  const key = canonicalJson(traits);
  const { earlier, known, isListRefused } = await listings(client, scope, async () => {
    const listed = await list().catch(ignoring(403));
    const all = listed ?? [];
    return {
      isListRefused: !listed,
      earlier: Map.groupBy(all, ({ traits }) => canonicalJson(traits)),
      known: new Set(all.map(({ id }) => id)),
    };
  });
  const lookUp = async () => {
    if (isListRefused) throw new Error("the reply was lost, and the token may not list what was there before");
    const added = (await list()).filter((object) => !known.has(object.id) && object.name === name);
    const [match, other] = added.filter(({ traits }) => canonicalJson(traits) === key);
    if (other) throw new Error(`the reply was lost, and both ${match?.id} and ${other.id} match the request`);
    return match && { id: match.id };
  };
  // Resources with equal inputs take turns, so that neither can mistake the other's object for its own.
  const made = await client.exclusively(`${scope} ${key}`, async () => {
    const made = await create(lookUp);
    known.add(made.id ?? "");
    return made;
  });
  for (const { id } of earlier.get(key)?.slice(-MOST_NAMED) ?? []) {
    // This run may have deleted it since.
    if (!stray || !(await stray.exists(id).catch(() => undefined))) continue;
    log.warn(
      `The server already had one just like it, with the ID ${id}. If no resource manages that one, an interrupted run may have left it: remove it with \`${stray.deleteCommand} ${id}\`, or bring it in with \`pulumi import\`.`,
    );
  }
  return made;
}
