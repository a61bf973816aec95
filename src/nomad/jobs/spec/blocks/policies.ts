/** What Nomad does when a job changes, a task fails, or a node drains or goes silent. */
import * as f from "../../../../model/fields.ts";
import { block } from "../block.ts";
import { duration, exactDuration } from "../kinds.ts";

// The defaults of these blocks depend on the job's type and on the enclosing blocks, so inherited.ts holds them.

const health = {
  maxParallel: f.integer("How many allocations are replaced at a time.").keepsZero(),
  minHealthyTime: exactDuration("How long an allocation must stay well to count as healthy."),
  healthyDeadline: exactDuration("How long an allocation has to become healthy."),
};

export const update = block("Update", "How a new version is rolled out. A group's settings override the job's.", {
  ...health,
  healthCheck: f.enumeration("What decides that an allocation is healthy.", ["checks", "task_states", "manual"]),
  progressDeadline: exactDuration("How long the deployment may go without a newly healthy allocation."),
  canary: f.integer("How many new allocations run beside the old ones until they are promoted.").keepsZero(),
  autoPromote: f.boolean("Promote the canaries once all are healthy.").keepsZero(),
  autoRevert: f.boolean("Go back to the last stable version when the deployment fails.").keepsZero(),
  stagger: exactDuration("The pause between batches of a system job's allocations."),
});

export const migrate = block(
  "Migrate",
  "How allocations leave a draining node. A group's settings override the job's.",
  {
    ...health,
    healthCheck: f.enumeration("What decides that a replacement is healthy.", ["checks", "task_states"]),
  },
);

export const restart = block(
  "Restart",
  "How a failed task is restarted on the same node. A task's settings override the group's.",
  {
    attempts: f.integer("How many restarts are allowed within `interval`.").keepsZero(),
    interval: exactDuration("The span over which attempts are counted."),
    delay: exactDuration("The pause before each restart."),
    mode: f.enumeration("Whether to give up or wait for the next interval when no attempt is left.", ["fail", "delay"]),
    renderTemplates: f.boolean("Render the templates afresh at each restart.").keepsZero(),
  },
);

export const reschedule = block(
  "Reschedule",
  "How a failed allocation is placed again elsewhere. A group's settings override the job's.",
  {
    attempts: f.integer("How many new placements are allowed within `interval`.").keepsZero(),
    interval: exactDuration("The span over which attempts are counted."),
    delay: exactDuration("The pause before the first new placement."),
    delayFunction: f.enumeration("How the pause grows.", ["constant", "exponential", "fibonacci"]),
    maxDelay: exactDuration("The longest that the pause becomes."),
    unlimited: f.boolean("Never stop trying.").keepsZero(),
  },
);

export const disconnect = block("Disconnect", "What happens to allocations whose node loses touch with the servers.", {
  lostAfter: duration("How long they are given to come back before they count as lost."),
  replace: f.boolean("Start replacements in the meantime.").assumed(true),
  stopOnClientAfter: exactDuration("How long the cut-off node keeps them running."),
  reconcile: f
    .enumeration("Which survives when an allocation comes back to find a replacement.", [
      "best_score",
      "keep_original",
      "keep_replacement",
      "longest_running",
    ])
    .assumed("best_score"),
}).keepsZero();
