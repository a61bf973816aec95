/** Values that a block takes from the blocks around it, or from the job's type. */
import { type Bag, isZero } from "../../../model/value.ts";
import type { Group, JobSpec, Service, Task } from "./blocks/job.ts";

/** The API has `vault` and `secrets` only on tasks. The server applies all other inheritance itself. */
export function applyInherited({ vault: jobVault, secrets: jobSecrets = [], ...job }: JobSpec): JobSpec {
  const groups = job.groups.map(({ vault = jobVault, secrets = [], ...group }) => ({
    ...group,
    tasks: group.tasks?.map((task) => ({
      ...task,
      vault: task.vault ?? vault,
      secrets: [...(task.secrets ?? []), ...secrets, ...jobSecrets],
    })),
  }));
  return { ...job, name: job.name || job.id, groups };
}

type Policies = Pick<Group, "update" | "migrate" | "restart" | "reschedule">;

const HEALTH = { maxParallel: 1, healthCheck: "checks", minHealthyTime: "10s", healthyDeadline: "5m" } as const;
const UPDATE = { ...HEALTH, progressDeadline: "10m", canary: 0, autoPromote: false, autoRevert: false, stagger: "30s" };
const RESTART = { attempts: 2, interval: "30m", delay: "15s", mode: "fail", renderTemplates: false } as const;
const BATCH_RESTART = { ...RESTART, attempts: 3, interval: "24h" };

const DEFAULTS: Record<NonNullable<JobSpec["type"]>, Policies> = {
  service: {
    update: UPDATE,
    migrate: HEALTH,
    restart: RESTART,
    reschedule: {
      attempts: 0,
      interval: "0s",
      delay: "30s",
      delayFunction: "exponential",
      maxDelay: "1h",
      unlimited: true,
    },
  },
  batch: {
    restart: BATCH_RESTART,
    reschedule: {
      attempts: 1,
      interval: "24h",
      delay: "5s",
      delayFunction: "constant",
      maxDelay: "0s",
      unlimited: false,
    },
  },
  system: { update: UPDATE, restart: RESTART },
  sysbatch: { restart: BATCH_RESTART },
};

/** A copy without the properties that are undefined, or that `given` has already. */
export function except<T extends Bag>(values: T, given: Bag = {}): T {
  const rest = { ...values };
  for (const key in rest) if (rest[key] === undefined || rest[key] === given[key]) delete rest[key];
  return rest;
}

/** The block, or nothing if it has become empty. */
function overrides<T extends Bag>(block: T | undefined, inherited: Bag | undefined): T | undefined {
  const rest = block && except(block, inherited);
  return isZero(rest) ? undefined : rest;
}

export function withoutInherited(job: JobSpec): JobSpec {
  const defaults = DEFAULTS[job.type ?? "service"];
  const update = jobUpdate(job);
  const inherited = { ...defaults, update: { ...defaults.update, maxParallel: undefined, ...update } };
  const groups = job.groups.map((group) => groupOverrides(group, inherited));
  // Before 1.11, a system job has no rolling updates unless it asks for them, so that is always spelt out.
  const unsaid = job.type === "system" ? { stagger: UPDATE.stagger } : defaults.update;
  return except({ ...job, update: overrides(update, unsaid), groups }, { name: job.id, region: "global" });
}

/** Nomad stores only two of the `update` block's values on the job, and neither when rolling updates are off. */
function jobUpdate({ update: { maxParallel = 0, stagger } = {}, groups }: JobSpec): JobSpec["update"] {
  if (maxParallel > 0) return { maxParallel, stagger };
  return groups.every(({ update }) => update) ? { maxParallel } : undefined;
}

function groupOverrides(group: Group, inherited: Policies): Group {
  const own = {
    ...group,
    update: overrides(group.update, inherited.update),
    migrate: overrides(group.migrate, inherited.migrate),
    restart: overrides(group.restart, inherited.restart),
    reschedule: overrides(group.reschedule, inherited.reschedule),
    services: group.services?.map((service) => serviceOverrides(service)),
    tasks: group.tasks?.map((task) => taskOverrides(task, group)),
  };
  return except(own, { count: group.scaling ? undefined : 1 });
}

const taskOverrides = (task: Task, group: Group): Task =>
  except({
    ...task,
    restart: overrides(task.restart, group.restart),
    services: task.services?.map((service) => serviceOverrides(service, task.name)),
  });

function serviceOverrides(service: Service, task?: string): Service {
  const inherited = {
    name: `service: ${JSON.stringify(service.name)} check`,
    onUpdate: service.onUpdate ?? "require_healthy",
    task: service.task,
  };
  const checks = service.checks?.map((check) => except(check, inherited));
  // Nomad names a Consul service's identity itself.
  const named = service.provider === "nomad" ? {} : { name: undefined, serviceName: undefined };
  const identity = service.identity && except({ ...service.identity, ...named });
  return except({ ...service, checks, identity }, { task });
}
