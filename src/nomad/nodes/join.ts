/** Finding the node that a program means. */
import { poller } from "../../http/poll.ts";
import type { Context } from "../../model/context.ts";
import type { NomadClient } from "../client/client.ts";
import { findNode, isEligible, isUp, type LiveNode, lastSchedulingEvent, type NodeStub } from "./api.ts";
import { askClient } from "./meta.ts";

/** Nomad's filter language cannot quote every text, so any other name is looked for in the whole list. */
const FILTERABLE = /^[\w.-]+$/;

async function nodesNamed(client: NomadClient, name: string): Promise<NodeStub[]> {
  const query = FILTERABLE.test(name) ? { filter: `Name == "${name}"` } : {};
  return (await client.list<NodeStub>("/v1/nodes", { query })).filter(({ Name }) => Name === name);
}

/** The node whose client answers. A client that has just died is still `ready`, so its status cannot tell. */
async function liveAmong(nodes: NodeStub[], context: Context<NomadClient>): Promise<NodeStub | undefined> {
  const answers = await Promise.all(nodes.map((node) => askClient(node, context)));
  const [live, ...others] = nodes.filter((_, index) => answers[index]);
  if (!live || others.length === 0) return live;
  const ids = [live, ...others].map(({ ID }) => ID).join(", ");
  throw new Error(
    `${others.length + 1} live nodes are named "${live.Name}": ${ids}. Give each client its own name, or give nodeId instead.`,
  );
}

export const findLiveNode = async (name: string, context: Context<NomadClient>) =>
  liveAmong(await nodesNamed(context.client, name), context);

/** The live node that has the name of one which no longer answers, as after a machine was reinstalled. */
export async function findSuccessor(id: string, name: string, context: Context<NomadClient>) {
  const nodes = await nodesNamed(context.client, name);
  const others = nodes.filter((node) => node.ID !== id && isUp(node));
  const own = nodes.find((node) => node.ID === id);
  return others.length === 0 || (own && (await askClient(own, context))) ? undefined : liveAmong(others, context);
}

/** From Nomad 2.0.3, a client with `default_ineligible` joins as ineligible. No operator has decided on it yet. */
const hasJoinedIneligible = (node: LiveNode) => !isEligible(node) && !node.LastDrain && !lastSchedulingEvent(node);

const ADVICE = "Check that the client runs, can reach the servers, and is in this region.";

/** Waits until the node has joined and is ready to take work over, unless the program sets its eligibility. */
export async function awaitNode(
  { name = "", nodeId, eligible }: { name?: string; nodeId?: string; eligible?: boolean },
  context: Context<NomadClient>,
): Promise<LiveNode> {
  const { client } = context;
  const wait = poller(context, Number.POSITIVE_INFINITY, ADVICE);
  const waitForOperator = poller(context, Number.POSITIVE_INFINITY);
  const which = nodeId ? `with the ID ${nodeId}` : `named "${name}"`;
  while (true) {
    const known = nodeId
      ? [await findNode(client, nodeId)].filter((node) => node !== undefined)
      : await nodesNamed(client, name);
    const live = await liveAmong(known, context);
    const node = live?.Status === "ready" && (await findNode(client, live.ID));
    if (node && (eligible !== undefined || !hasJoinedIneligible(node))) return node;
    if (node) await waitForOperator(`the node ${which} has joined as ineligible; make it eligible, or set eligible`);
    else if (live) await wait(`the node ${which} is ${live.Status}`);
    else await wait(known.length > 0 ? `only a dead node is there ${which}` : `no node ${which} has joined`);
  }
}
