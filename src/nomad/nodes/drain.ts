/**
 * Empties a node without losing a service:
 * 1. The node is made ineligible at once, so that no other drain of the run moves work onto it.
 * 2. It waits for its turn, and then until what earlier drains moved out of its service groups is healthy again.
 * 3. Nomad drains it. It is empty when Nomad says so, and its allocations have stopped.
 * 4. Allocations that take their ephemeral disk along have fetched it, since the machine may go next.
 */
import { ignoring } from "../../http/errors.ts";
import { perRun } from "../../http/per-run.ts";
import { poller } from "../../http/poll.ts";
import type { ResourceContext } from "../../model/context.ts";
import { milliseconds } from "../../model/duration.ts";
import { jsonInteger } from "../../model/json.ts";
import type { NomadClient } from "../client/client.ts";
import { isActive } from "../jobs/api.ts";
import { JobHandle } from "../jobs/handle.ts";
import { indented } from "../jobs/report.ts";
import {
  describeNode,
  findNode,
  isEligible,
  isUp,
  type LiveNode,
  NODE_NOT_FOUND,
  nodeUrl,
  setEligible,
} from "./api.ts";
import {
  describeMigration,
  describeNodeAllocation,
  groupOf,
  type Migratable,
  type Migration,
  migrationsIn,
  type NodeAllocation,
} from "./migrations.ts";

export interface DrainOptions {
  drainDeadline: string;
  ignoreSystemJobs: boolean;
  /** `nomad node status` shows this message. */
  message: string;
}

type DrainContext = ResourceContext<NomadClient, unknown>;

const FOREVER = Number.POSITIVE_INFINITY;
const MOST_NAMED = 20;
const FIRST_LULL_MILLISECONDS = 4_000;
const UNDO_MILLISECONDS = 5_000;

/** The drains of this process: the node whose turn it is, and the last one whose drain failed. */
const turnsOf = perRun((): { current?: LiveNode; failed?: LiveNode } => ({}));

export class Drain {
  readonly #node: LiveNode;
  readonly #options: DrainOptions;
  readonly #context: DrainContext;
  #hasBegun = false;
  /** What the drain is waiting for, for the error if the operation ends first. */
  #obstacle: { summary: string; details: string[] } | undefined;

  constructor(node: LiveNode, options: DrainOptions, context: DrainContext) {
    this.#node = node;
    this.#options = options;
    this.#context = context;
  }

  async run(): Promise<void> {
    const { client, signal } = this.#context;
    const node = this.#node;
    // Nomad replaces the allocations of a node that is down by itself. The drain keeps work off it if it returns.
    if (!isUp(node)) return void (await this.#begin());
    try {
      if (isEligible(node)) await setEligible(client, node.ID, false).catch(ignoring(NODE_NOT_FOUND));
      await this.#inTurn(() => this.#empty());
    } catch (error) {
      if (isEligible(node) && !this.#hasBegun)
        await setEligible(client, node.ID, true, AbortSignal.timeout(UNDO_MILLISECONDS)).catch(() => undefined);
      if (!signal.aborted || !this.#obstacle) throw error;
      const next = this.#hasBegun
        ? "Nomad goes on with the drain, and the next update waits for it again."
        : `The drain has not begun. To drain regardless, run \`nomad node drain -enable ${node.ID.slice(0, 8)}\`.`;
      const { summary, details } = this.#obstacle;
      throw new Error(`${listing(`${signal.reason.message}: ${summary}`, details)}\n${next}`);
    }
  }

  async #inTurn(task: () => Promise<void>): Promise<void> {
    const { client, ownership, restartTimeout } = this.#context;
    const turns = turnsOf(client);
    const failedBefore = turns.failed;
    const wait = poller(this.#context, FOREVER);
    // Each drain ahead has a timeout of its own.
    restartTimeout(FOREVER);
    let unlock = ownership.tryLock("drain");
    for (; !unlock; unlock = ownership.tryLock("drain"))
      await wait(`${turns.current ? describeNode(turns.current) : "another provider's node"} drains first`);

    try {
      if (turns.failed && turns.failed !== failedBefore)
        throw new Error(`it was not drained, because the drain of ${describeNode(turns.failed)} failed`);
      turns.current = this.#node;
      await task();
    } catch (error) {
      turns.failed = turns.current ?? turns.failed;
      throw error;
    } finally {
      turns.current = undefined;
      unlock();
    }
  }

  async #empty(): Promise<void> {
    const { log, restartTimeout } = this.#context;
    const deadlineSeconds = milliseconds(this.#options.drainDeadline) / 1000;
    restartTimeout(0);
    const services = (await this.#allocations()).filter((one) => isActive(one) && one.Job?.Type === "service");
    if (!this.#node.DrainStrategy) {
      const isElsewhere = ({ allocation }: Migration) => allocation.NodeID !== this.#node.ID;
      const late = await this.#awaitMigrations(services, isElsewhere, deadlineSeconds);
      if (late.length > 0) log.warn(listing("drainDeadline has passed, so the drain begins although:", late));
    }

    restartTimeout(deadlineSeconds);
    if (!(await this.#awaitEmpty(await this.#begin()))) return;
    const withDisks = services.filter((one) => groupOf(one)?.EphemeralDisk?.Migrate);
    await this.#awaitMigrations(withDisks, ({ state }) => state === "pending", FOREVER);
    const unplaced = (await this.#migrations(services)).filter(({ state }) => state === "unplaced");
    if (unplaced.length > 0) log.warn(listing("The node is empty, but:", unplaced.map(describeMigration)));
  }

  /** Gives the time of the deadline. A drain that is under way keeps its own, if that is sooner. */
  async #begin(): Promise<number> {
    const running = this.#node.DrainStrategy;
    const theirs = running?.Deadline ? Date.parse(running.ForceDeadline) : FOREVER;
    const deadline = Math.min(theirs, Date.now() + milliseconds(this.#options.drainDeadline));
    this.#hasBegun = true;
    await this.#send(deadline);
    return deadline;
  }

  async #send(deadline: number): Promise<void> {
    const { ignoreSystemJobs, message } = this.#options;
    // A deadline of zero would mean no deadline at all.
    const nanoseconds = BigInt(Math.max(1, Math.round(deadline - Date.now()))) * 1_000_000n;
    const DrainSpec = { Deadline: jsonInteger(nanoseconds), IgnoreSystemJobs: ignoreSystemJobs };
    await this.#context.client
      .post(nodeUrl(this.#node.ID, "drain"), { DrainSpec, Meta: { message, urn: this.#context.urn } })
      .catch(ignoring(NODE_NOT_FOUND));
  }

  /** Returns false if the node went down or was removed first. */
  async #awaitEmpty(deadline: number): Promise<boolean> {
    const wait = poller(this.#context, FOREVER);
    const mustGo = (one: NodeAllocation) =>
      isActive(one) && !(this.#options.ignoreSystemJobs && one.Job?.Type === "system");
    let lull = { left: -1, since: 0, limit: 0 };
    while (true) {
      const left = (await this.#allocations()).filter(mustGo);
      const node = await findNode(this.#context.client, this.#node.ID);
      if (!node || !isUp(node)) return false;
      const details = left.map(describeNodeAllocation);
      if (!node.DrainStrategy && (isEligible(node) || node.LastDrain?.Status === "canceled"))
        throw new Error(listing(`someone cancelled the drain of ${describeNode(node)}`, details));
      // A token sees only the allocations of its own namespaces, so it is the end of the drain that proves the rest.
      if (!node.DrainStrategy && left.length === 0) return true;

      // The drainer of Nomad 1.11.3 can miss an allocation's change, and idle until the deadline or a node write.
      if (left.length !== lull.left) lull = { left: left.length, since: Date.now(), limit: FIRST_LULL_MILLISECONDS };
      if (node.DrainStrategy && Date.now() - lull.since > lull.limit) {
        lull.limit *= 2;
        await this.#send(deadline);
      }
      const summary = left.length > 0 ? `${count(left)} still on ${describeNode(node)}` : "the drain has not ended";
      this.#obstacle = { summary, details };
      await wait(summary);
    }
  }

  async #allocations(): Promise<NodeAllocation[]> {
    return (await this.#context.client.get<NodeAllocation[] | null>(nodeUrl(this.#node.ID, "allocations"))) ?? [];
  }

  /** Waits while a migration in the groups of these allocations passes the test. Describes those that outlast the time. */
  async #awaitMigrations(allocations: NodeAllocation[], test: (migration: Migration) => boolean, seconds: number) {
    const wait = poller(this.#context, seconds);
    for (let open = allocations; ; ) {
      const migrations = (await this.#migrations(open)).filter(test);
      const details = migrations.map(describeMigration);
      const summary = `${count(migrations)} on the way to another node`;
      this.#obstacle = details.length > 0 ? { summary, details } : undefined;
      if (details.length === 0 || !(await wait(`${summary}: ${details[0]}`))) return details;
      open = open.filter((one) => migrations.some(({ allocation }) => groupKey(allocation) === groupKey(one)));
    }
  }

  /** The unfinished migrations in the groups of these allocations. */
  async #migrations(allocations: NodeAllocation[]): Promise<Migration[]> {
    const groups = new Map(allocations.map((one) => [groupKey(one), one])).values();
    const found = [...groups].map(async ({ JobID: id, Namespace: namespace, TaskGroup }) => {
      const handle = new JobHandle(this.#context.client, { id, namespace });
      const [job, allocations] = await Promise.all([handle.find(), handle.allocations()]);
      const wanted = job?.Stop ? 0 : (job?.TaskGroups?.find(({ Name }) => Name === TaskGroup)?.Count ?? 0);
      return migrationsIn(allocations.filter((one) => one.TaskGroup === TaskGroup) as Migratable[], wanted);
    });
    return (await Promise.all(found)).flat();
  }
}

const groupKey = ({ Namespace, JobID, TaskGroup }: Migratable) => JSON.stringify([Namespace, JobID, TaskGroup]);

const count = ({ length }: unknown[]) => (length === 1 ? "1 allocation is" : `${length} allocations are`);

const listing = (heading: string, lines: string[]) =>
  indented(heading, [
    ...lines.slice(0, MOST_NAMED),
    ...(lines.length > MOST_NAMED ? [`and ${lines.length - MOST_NAMED} more`] : []),
  ]);
