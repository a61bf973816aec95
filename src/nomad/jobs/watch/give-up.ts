/** Decides when a wait ends before Nomad's own verdict. Nothing here asks Nomad. */
import { type Allocation, isActive } from "../api.ts";
import { type Cause, causesIn } from "./causes.ts";
import type { Observation } from "./observation.ts";
import { areCanariesReady, hasStarted, lacksCanaries, narrowed } from "./verdict.ts";

const TEMPLATE_SYNTAX = /^Template failed: .*?: parse: /;
const CONFIG_SYNTAX = /failed to (parse|decode) config/;
/** A `config` can refer to a node's attributes or a template's variables, which the next attempt may have. */
const UNRESOLVED_REFERENCE = /Unknown variable|Unsupported attribute|Invalid index/;

interface Options {
  readonly failFast: boolean;
  /** The IDs of allocations that had been replaced when the wait began, as after an earlier update failed. */
  readonly earlierAttempts: ReadonlySet<string>;
  /** The only groups that are to be promoted. */
  readonly groups: readonly string[] | undefined;
}

/** Gives the reason, if no retry can help or `failFast` wants none. */
export function reasonToGiveUp(
  observation: Observation,
  { failFast, groups, earlierAttempts }: Options,
): string | undefined {
  const { run } = observation;
  const deployment =
    observation.deployment && groups ? narrowed(observation.deployment, groups) : observation.deployment;
  const own = observation.allocations.filter(
    ({ ID, JobVersion, CreateIndex }) =>
      JobVersion === run.job.Version && CreateIndex >= run.job.CreateIndex && !earlierAttempts.has(ID),
  );
  const flaw = own
    .flatMap((allocation) => causesIn(allocation, observation))
    .map((cause) => flawIn(cause, own))
    .find(Boolean);
  if (flaw) return `${flaw} does not parse, which no retry can cure`;
  // Nomad 1.11.3 goes on counting a canary as healthy after it has ended, and then refuses a promotion.
  if (deployment && areCanariesReady(deployment) && lacksCanaries(deployment, observation.allocations, isActive))
    return "a canary is gone, so it cannot be promoted";
  const isUnhealthy = ({ ClientStatus, DeploymentStatus }: Allocation) =>
    ClientStatus === "failed" || DeploymentStatus?.Healthy === false;
  return failFast && own.some(isUnhealthy) ? "an allocation is unhealthy, and failFast is set" : undefined;
}

function flawIn(cause: Cause, allocations: Allocation[]): string | undefined {
  if (cause.kind !== "error") return undefined;
  const { allocation, task, event } = cause;
  // A node with another version of the driver may accept what this one refuses.
  if (allocations.some((one) => one.TaskGroup === allocation.TaskGroup && hasStarted(one, task))) return undefined;
  if (TEMPLATE_SYNTAX.test(event.DisplayMessage)) return "a template";
  const isBadConfig = event.Type === "Failed Validation" && CONFIG_SYNTAX.test(event.DisplayMessage);
  return isBadConfig && !UNRESOLVED_REFERENCE.test(event.DisplayMessage) ? "a task's config" : undefined;
}
