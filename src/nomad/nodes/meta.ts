/** A node's dynamic metadata. The client holds it, and passes changes on to the servers within ten seconds. */
import { ignoring } from "../../http/errors.ts";
import { poller } from "../../http/poll.ts";
import type { Context } from "../../model/context.ts";
import { mapValues, own } from "../../model/value.ts";
import type { NomadClient } from "../client/client.ts";
import { describeNode, findNode, isUp, type LiveNode, type NodeStub } from "./api.ts";

export type Meta = Record<string, string>;

interface ClientMeta {
  /** The agent's configuration, with the dynamic keys on top. */
  Meta?: Meta | null;
  Static?: Meta | null;
}

const META_URL = "/v1/client/metadata";
const NO_CLIENT = /No path to node|Unknown node/;
/** A server does not notice at once that a machine has vanished, and holds a request for it until then. */
const ANSWER_MILLISECONDS = 15_000;
const RECONNECT_SECONDS = 60;

const KEY = /^[\p{ID_Start}_][\p{ID_Continue}-]*(\.[\p{ID_Start}_][\p{ID_Continue}-]*)*$/u;

export const metaProblem = (meta: Meta): string | undefined => {
  const key = Object.keys(meta).find((key) => !KEY.test(key));
  if (key === undefined) return undefined;
  return `cannot have the key ${JSON.stringify(key)}: a key is one or more HCL identifiers, joined by dots`;
};

const pick = (meta: Meta | null | undefined, keys: string[]): Meta =>
  mapValues(Object.fromEntries(keys.map((key) => [key, key])), (key) => own(meta ?? {}, key));

/** What the client itself says, or `undefined` if it does not answer. */
export async function askClient(node: NodeStub, context: Context<NomadClient>): Promise<ClientMeta | undefined> {
  if (!isUp(node)) return undefined;
  const deadline = AbortSignal.timeout(ANSWER_MILLISECONDS);
  const options = { query: { node_id: node.ID }, signal: AbortSignal.any([context.signal, deadline]) };
  return context.client
    .get<ClientMeta>(META_URL, options)
    .catch((error) => (deadline.aborted ? undefined : ignoring(NO_CLIENT)(error)));
}

/** An election, or the loss of its server, can silence a client for a while. So this waits for a node that is up. */
export async function awaitClient(node: NodeStub, context: Context<NomadClient>): Promise<ClientMeta | undefined> {
  const wait = poller(context, RECONNECT_SECONDS);
  let latest: NodeStub | undefined = node;
  while (latest && isUp(latest)) {
    const found = await askClient(latest, context);
    if (found || !(await wait("the client is not answering"))) return found;
    latest = await findNode(context.client, node.ID);
  }
  return undefined;
}

/** The values that these keys have now. */
export async function readMeta(node: LiveNode, keys: string[], context: Context<NomadClient>): Promise<Meta> {
  return keys.length === 0 ? {} : pick(((await askClient(node, context)) ?? node).Meta, keys);
}

/**
 * Sets the wanted keys, and gives each other owned key back the value that the agent's configuration has for it, if
 * any. Returns the keys that it changed, with `null` for one that it removed.
 */
export async function writeMeta(node: LiveNode, wanted: Meta, owned: string[], context: Context<NomadClient>) {
  const keys = [...new Set([...owned, ...Object.keys(wanted)])];
  if (keys.length === 0) return {};
  const found = await awaitClient(node, context);
  const live = (found ?? node).Meta ?? {};
  const target = (key: string) => own(wanted, key) ?? own(found?.Static ?? {}, key) ?? null;
  const stale = keys.filter((key) => (own(live, key) ?? null) !== target(key));
  if (stale.length > 0 && !found) {
    throw new Error(
      `${describeNode(node)} is ${isUp(node) ? "not answering" : node.Status}, and only its client can change its meta. ` +
        "If a new node has taken its name, run `pulumi refresh`.",
    );
  }
  const changes = Object.fromEntries(stale.map((key) => [key, target(key)]));
  const options = { query: { node_id: node.ID }, retryWhile: { refusal: NO_CLIENT, seconds: RECONNECT_SECONDS } };
  if (stale.length > 0) await context.client.post(META_URL, { Meta: changes }, options);
  return changes;
}

/** Waits until the scheduler sees these values, so that what comes next is placed by them. */
export async function awaitMeta(id: string, values: Record<string, string | null>, context: Context<NomadClient>) {
  const wait = poller(context, Number.POSITIVE_INFINITY);
  while (Object.keys(values).length > 0) {
    const node = await findNode(context.client, id);
    if (!node || !isUp(node)) return;
    if (Object.entries(values).every(([key, value]) => (own(node.Meta ?? {}, key) ?? null) === value)) return;
    await wait("the client has not passed its meta on to the servers");
  }
}
