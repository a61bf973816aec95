/** Judges the allocations that a drain moves. Nothing here asks Nomad. */
import type { Allocation } from "../jobs/api.ts";

export interface Migratable extends Allocation {
  JobID: string;
  Namespace: string;
}

/** An allocation as a node lists it, with its job. */
export interface NodeAllocation extends Migratable {
  Job?: {
    Type: string;
    TaskGroups?: { Name: string; Count: number; EphemeralDisk?: { Migrate?: boolean } | null }[] | null;
  } | null;
}

export const groupOf = ({ Job, TaskGroup }: NodeAllocation) => Job?.TaskGroups?.find(({ Name }) => Name === TaskGroup);

const wasDrained = ({ DesiredTransition }: Migratable) => Boolean(DesiredTransition?.Migrate);

/** A place in a group, such as `web.web[1]`, that a drain has emptied and that is not healthy again. */
export interface Migration {
  /** The latest allocation in that place. */
  allocation: Migratable;
  state: "moving" | "unplaced" | "pending" | "starting" | "unhealthy";
}

function stateOf(latest: Migratable): Migration["state"] | undefined {
  if (wasDrained(latest)) return latest.DesiredStatus === "run" ? "moving" : "unplaced";
  // The group was scaled down or stopped since.
  if (latest.DesiredStatus !== "run") return undefined;
  if (latest.ClientStatus === "pending") return "pending";
  const isHealthy = latest.DeploymentStatus?.Healthy;
  if (latest.ClientStatus !== "running" || isHealthy === false) return "unhealthy";
  return isHealthy ? undefined : "starting";
}

/** The unfinished migrations among the allocations of one group, which is to have `count` of them. */
export function migrationsIn(allocations: Migratable[], count: number): Migration[] {
  const inOrder = allocations.toSorted((a, b) => a.CreateIndex - b.CreateIndex);
  return [...Map.groupBy(inOrder, ({ Name }) => Name)].flatMap(([name, attempts]) => {
    const allocation = attempts.at(-1);
    const isWanted = Number(/(\d+)\]$/.exec(name)?.[1]) < count;
    const state = allocation && isWanted && attempts.some(wasDrained) && stateOf(allocation);
    return state ? [{ allocation, state }] : [];
  });
}

const nameOf = ({ Name, ID, Namespace }: Migratable) =>
  `${Name} (allocation ${ID.slice(0, 8)}${Namespace === "default" ? "" : `, namespace ${Namespace}`})`;

const STATES: Record<Migration["state"], string> = {
  moving: "is being moved off another node",
  unplaced: "was stopped by a drain, and no node has room for it",
  pending: "has not started on its new node",
  starting: "is not healthy yet on its new node",
  unhealthy: "is unhealthy on its new node",
};

export const describeMigration = ({ allocation, state }: Migration): string => `${nameOf(allocation)} ${STATES[state]}`;

/** Why an allocation is still on a node that drains. */
export function describeNodeAllocation(allocation: NodeAllocation): string {
  const reasons: Record<string, string> = {
    service: "waits for the rest of its group to be healthy",
    system: "is of a system job, which goes last",
  };
  const isStopping = allocation.DesiredStatus !== "run" || wasDrained(allocation);
  const reason = reasons[allocation.Job?.Type ?? ""] ?? "is of a batch job, which may run until drainDeadline";
  return `${nameOf(allocation)} ${isStopping ? "is stopping" : reason}`;
}
