import { addressOf, chosenRegion } from "../address.ts";
import type { JobState } from "../fields.ts";
import type { DesiredJob } from "../read/desired.ts";

/** Whether the program now means another job than the one in the state. */
export function moveOf({ job, handle: { address, client } }: DesiredJob, old: JobState): "id" | "place" | undefined {
  const before = addressOf(old);
  const chosen = chosenRegion(job, client);
  const hasLeftRegion = chosen && before.region && chosen !== before.region;
  if (address.namespace !== before.namespace || hasLeftRegion) return "place";
  return address.id === before.id ? undefined : "id";
}

/** Whether that other job takes the place of the one in the state, instead of running beside it. */
export function replacesJob(desired: DesiredJob, old: JobState): boolean {
  const move = moveOf(desired, old);
  return move === "place" || (move === "id" && desired.inputs.deregisterOnIdChange);
}
