import { ignoring } from "../../http/errors.ts";
import { isUnavailable } from "../../http/retry.ts";
import type { ResourceContext } from "../../model/context.ts";
import type { Change } from "../../model/diff.ts";
import { milliseconds } from "../../model/duration.ts";
import * as f from "../../model/fields.ts";
import { isUuid } from "../../model/ownership.ts";
import type { NomadClient } from "../client/client.ts";
import { defineResource } from "../define.ts";
import {
  describeNode,
  findNode,
  isEligible,
  isUp,
  type LiveNode,
  lastSchedulingEvent,
  NODE_NOT_FOUND,
  type NodeStub,
  nodeUrl,
  setEligible,
} from "./api.ts";
import { Drain } from "./drain.ts";
import { awaitNode, findLiveNode, findSuccessor } from "./join.ts";
import { askClient, awaitClient, awaitMeta, metaProblem, readMeta, writeMeta } from "./meta.ts";

const inputs = {
  name: f.string("The client's name. Give this or `nodeId`.").computed().replaces(),
  nodeId: f
    .string("The node's ID. Give this or `name`.")
    .validate((id) =>
      id === "" || isUuid(id) ? undefined : "must be a whole ID, as `nomad node status -verbose` shows",
    )
    .meaning((id) => id.toLowerCase())
    .computed()
    .replaces(),
  meta: f.stringMap("Dynamic metadata. The node's other keys are left alone.").validate(metaProblem),
  eligible: f
    .boolean("Whether new allocations may be placed on it. Without this and `drain`, that is left to operators.")
    .whenGiven()
    .keepsZero(),
  drain: f
    .boolean("`true` moves its allocations away and waits until it is empty. `false` puts it back to work.")
    .whenGiven()
    .keepsZero(),
  drainDeadline: f
    .duration("How long a drain may take before Nomad stops the allocations that are left.")
    .validate((text) => (milliseconds(text) > 0 ? undefined : "must be longer than zero"))
    .default("1h")
    .local(),
  ignoreSystemJobs: f.boolean("A drain leaves the allocations of system jobs running.").default(false).local(),
  drainOnDelete: f.boolean("A delete drains the node, and leaves it ineligible.").default(true).local(),
  purgeOnDelete: f
    .boolean("A delete also removes the node from Nomad. A client that still runs joins again, and is then eligible.")
    .default(false)
    .local(),
};

const outputs = {
  status: f.string("`ready`, `initializing`, `disconnected` or `down`."),
  datacenter: f.string("Its datacenter.").stable(),
  nodePool: f.string("Its node pool.").stable(),
};

const DRAINED = "drain is set in Pulumi";
const DELETED = "deleted in Pulumi";

export const node = defineResource({
  name: "Node",
  description:
    "A client that something else starts, such as a VM. A create waits until it has joined and is ready, and a " +
    "delete drains it. So a `Node` that depends on its VM makes replacing that VM safe.",
  addition: true,
  example: { name: "worker-1", meta: { rack: "r12" } },
  editsInPlace: true,
  importId: "<node ID or name>",
  inputs,
  outputs,
  importing: { partOf: "the agent" },

  defaults: ({ drain }) => (drain === undefined ? {} : { eligible: !drain }),
  check: ({ name, nodeId, eligible, drain }) => [
    !name === !nodeId && "give either name or nodeId",
    drain && eligible && "eligible cannot be true while drain is",
  ],
  trim: ({ name }) => ({ name }),

  async diff(wanted, old, context) {
    const { changes, client, declared, isRefresh, urn } = context;
    if (isRefresh || changes.some(({ replaces }) => replaces)) return { changes };
    const change = (key: string, replaces: boolean): Change => ({ path: [key], kind: "update", replaces });
    // The state cannot show a successor or the live node. If the cluster does not answer, the update reports that.
    const [successor, live] = await Promise.all([
      declared?.name && findSuccessor(old.id, declared.name, context),
      findNode(client, old.id),
    ]).catch((error) => (isUnavailable(error) ? [] : Promise.reject(error)));
    if (successor) return { changes: [...changes, change("nodeId", true)], deleteFirst: false };
    const isStillDrained = live && !wanted.drain && wanted.eligible === undefined && wasDrainedBy(urn, live);
    return { changes: isStillDrained && changes.length === 0 ? [change("drain", false)] : changes };
  },

  async write(wanted, context) {
    const { client, old, declared, checkpoint } = context;
    const live = old ? await findNode(client, old.id) : await awaitNode(wanted, context);
    if (!live) throw new Error("Nomad no longer has the node. Run `pulumi refresh`, and the next update waits for it.");
    checkpoint({ ...stateOf(live, old?.drain), meta: old?.meta ?? {} });

    const { meta = {}, drain } = wanted;
    // A node goes back to work when the program stops holding it back, and when it is declared again after a delete.
    // An update that was interrupted leaves the old inputs in the state, so only the node knows of its drain.
    const wasDrained = wasDrainedBy(context.urn, live);
    const isReleased = wasDrained || (old ? declared?.eligible === false : wasLeftByDelete(live));
    const eligible = wanted.eligible ?? (isReleased || undefined);
    if (eligible === false && !drain)
      await setScheduling(client, live, eligible, drain === false || declared?.drain || wasDrained);

    const changed = await writeMeta(live, meta, Object.keys(old?.meta ?? {}), context);
    checkpoint({ meta });
    await awaitMeta(live.ID, { ...meta, ...changed }, context);

    if (eligible) await setScheduling(client, live, eligible, true);
    if (drain) await new Drain(live, { ...wanted, message: DRAINED }, context).run();
    return stateOf((await findNode(client, live.ID)) ?? live, drain);
  },

  async read(known, context) {
    const id = isUuid(known.id) ? known.id : (await findLiveNode(known.id, context))?.ID;
    const live = id && (await findNode(context.client, id));
    if (!live || (context.declared?.name && (await findSuccessor(live.ID, live.Name, context)))) return undefined;
    return { ...stateOf(live, known.drain), meta: await readMeta(live, Object.keys(known.meta ?? {}), context) };
  },

  async delete(old, context) {
    const { client, log } = context;
    const live = await findNode(client, old.id);
    if (old.drainOnDelete && context.declared?.name) await warnOfSuccessor(old.id, context.declared.name, context);
    if (!live) return;
    if (old.drainOnDelete) await new Drain(live, { ...old, message: DELETED }, context).run();
    const owned = Object.keys(old.meta ?? {});
    if (owned.length > 0 && (await awaitClient(live, context))) await writeMeta(live, {}, owned, context);
    if (!old.purgeOnDelete) return;
    const isRunning = await askClient(live, context);
    await client.post(nodeUrl(live.ID, "purge")).catch(ignoring(NODE_NOT_FOUND));
    if (isRunning) log.warn("The client still runs. Unless it stops now, it joins again and is then eligible.");
  },

  async list(_, { client }) {
    return (await client.list<NodeStub>("/v1/nodes")).filter(isUp).map(({ ID, Name }) => ({ id: ID, name: Name }));
  },
});

/** Nomad has no mark for a drained node. A node that was to be drained counts as drained while it stays ineligible. */
const stateOf = (live: LiveNode, isToBeDrained: boolean | undefined) => ({
  id: live.ID,
  nodeId: live.ID,
  name: live.Name,
  eligible: isEligible(live),
  drain: Boolean(live.DrainStrategy || (isToBeDrained && !isEligible(live) && live.LastDrain?.Status === "complete")),
  status: live.Status,
  datacenter: live.Datacenter,
  nodePool: live.NodePool,
});

/** Nomad refuses to make a node eligible while it drains. */
async function setScheduling(client: NomadClient, live: LiveNode, eligible: boolean, endsDrain: boolean | undefined) {
  if (live.DrainStrategy && endsDrain) await client.post(nodeUrl(live.ID, "drain"), { MarkEligible: eligible });
  else if (isEligible(live) !== eligible) await setEligible(client, live.ID, eligible);
}

/** The message of Steppe's last drain of the node, unless an operator has set its eligibility since. */
const standingDrain = (node: LiveNode) =>
  !isEligible(node) && lastSchedulingEvent(node)?.Subsystem === "Drain" ? node.LastDrain?.Meta : undefined;

const wasLeftByDelete = (node: LiveNode) => standingDrain(node)?.message === DELETED;

function wasDrainedBy(urn: string, node: LiveNode): boolean {
  const drain = standingDrain(node);
  return drain?.message === DRAINED && drain.urn === urn;
}

/** A delete goes by the node's ID, since the machine that has its name now may be the one that replaces it. */
async function warnOfSuccessor(id: string, name: string, context: ResourceContext<NomadClient, unknown>) {
  const successor = await findSuccessor(id, name, context).catch(() => undefined);
  if (!successor || context.ownership.keeperOf(`Node ${successor.ID}`)) return;
  context.log.warn(
    `Another machine has this name now, and is left as it is: ${describeNode(successor)}. ` +
      `To empty it, run \`nomad node drain -enable ${successor.ID.slice(0, 8)}\`.`,
  );
}
