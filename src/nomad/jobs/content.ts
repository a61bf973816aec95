/** What a job says, apart from what Nomad and autoscalers do with it. */
import { createHash } from "node:crypto";
import { canonicalJson } from "../../model/json.ts";
import { type Bag, isBag, isZero, mapValues, withoutUnset } from "../../model/value.ts";
import { type Group, type Job, SERVER_FIELDS, type Task } from "./api.ts";

/** The parts of a job that the program leaves to others. */
export interface Unmanaged {
  /** The groups whose count is left to an autoscaler or an operator. */
  readonly floating: readonly string[];
  readonly resources: boolean;
}

const POLICY_SERVER_FIELDS = ["ID", "Target", "CreateIndex", "ModifyIndex"];

const without = (bag: Bag, keys: string[]) => mapValues(bag, (value, key) => (keys.includes(key) ? undefined : value));

export const mapGroups = (job: Job, map: (group: Group) => Group): Job => ({
  ...job,
  TaskGroups: job.TaskGroups?.map(map),
});

export const groupIn = (job: Job | undefined, name: string): Group | undefined =>
  job?.TaskGroups?.find(({ Name }) => Name === name);

export const taskIn = (group: Group | undefined, name: string): Task | undefined =>
  group?.Tasks?.find(({ Name }) => Name === name);

/** The job as it could be submitted again: no server fields, no nulls, and not stopped. */
export function contentOf(job: Job): Job {
  const plain = mapGroups({ ...without(job, SERVER_FIELDS), ID: job.ID }, (group) => ({
    ...group,
    Scaling: group.Scaling && without(group.Scaling, POLICY_SERVER_FIELDS),
  }));
  return { ID: job.ID, ...pruned(plain) };
}

function pruned(bag: Bag): Bag {
  const prune = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(prune) : isBag(value) ? pruned(value) : value;
  return mapValues(bag, (value, key) => (value === null ? undefined : key === "Config" ? value : prune(value)));
}

export const digest = (value: unknown): string =>
  createHash("sha256").update(canonicalJson(value)).digest("hex").slice(0, 32);

/** The meta by which a forced replacement gives a job new allocations. It stays, since its removal would too. */
const REPLACED_KEY = "pulumi_replaced";

export function markedAsReplaced(job: Job, generation: string | undefined): Job {
  if (generation === job.Meta?.[REPLACED_KEY]) return job;
  const Meta = withoutUnset({ ...job.Meta, [REPLACED_KEY]: generation });
  return { ...job, Meta: isZero(Meta) ? undefined : Meta };
}

const distinct = (items: unknown[]) => [...new Map(items.map((item) => [canonicalJson(item), item])).values()];

/** The content of a job, without what the program leaves to others. */
export const managedPartOf = (job: Job, { floating, resources }: Unmanaged): Job =>
  mapGroups(contentOf(markedAsReplaced(job, undefined)), (group) => ({
    ...group,
    // Nomad 1.11 repeats two of its own constraints whenever a stored job is registered again, as by a revert.
    ...(Array.isArray(group.Constraints) && { Constraints: distinct(group.Constraints) }),
    ...(floating.includes(group.Name) && { Count: undefined }),
    ...(resources && { Tasks: group.Tasks?.map((task) => ({ ...task, Resources: undefined })) }),
  }));

/** The fields whose keys users choose. */
export const FREE_FORM = /^(Config|Env|Policy|TaggedAddresses|Args|\w*Meta|Getter\w+s|Header|Add|Set)$/;

/** Leaves out zero values, as a newer Nomad gives them for its new fields. A user's own zero, or ID 0 for root, stays. */
export function withoutZeros(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutZeros);
  if (!isBag(value)) return value;
  return mapValues(value, (item, key) => {
    const kept = FREE_FORM.test(key) ? item : withoutZeros(item);
    return isZero(kept) && !/^[UG]id$/.test(key) ? undefined : kept;
  });
}

export function unmanagedOf(job: Job, options: { preserveCounts?: boolean; preserveResources?: boolean }): Unmanaged {
  const floats = ({ Count, Scaling }: Group) => options.preserveCounts || Scaling || typeof Count !== "number";
  return {
    floating: (job.TaskGroups ?? []).filter(floats).map(({ Name }) => Name),
    resources: options.preserveResources ?? false,
  };
}

/** The job with the live values of what is left to others. Nomad 1.11.3's plan ignores its own flags for this. */
export function withLiveValues(job: Job, live: Job | undefined, { floating, resources }: Unmanaged): Job {
  return mapGroups(markedAsReplaced(job, live?.Meta?.[REPLACED_KEY]), (group) => {
    const running = groupIn(live, group.Name);
    if (!running) return group;
    const bounded = Math.min(Math.max(running.Count ?? 1, group.Scaling?.Min ?? 0), group.Scaling?.Max ?? Infinity);
    const Tasks = group.Tasks?.map((task) => {
      const kept = resources ? taskIn(running, task.Name)?.Resources : undefined;
      return kept ? { ...task, Resources: kept } : task;
    });
    if (!floating.includes(group.Name)) return { ...group, Tasks };
    // An unset minimum is the count, so it must not follow the live count up.
    const Scaling = group.Scaling && { ...group.Scaling, Min: group.Scaling.Min ?? group.Count ?? 1 };
    return { ...group, Tasks, Scaling, Count: Scaling ? Math.max(bounded, Scaling.Min) : bounded };
  });
}
