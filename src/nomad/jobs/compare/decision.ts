/** Decides what an update does to a job. Nothing here asks Nomad: `facts.ts` gathers the facts. */

export interface Facts {
  /** A batch job that has finished is `present`: only a stop or a purge changes this. */
  readonly live: "missing" | "stopped" | "present";
  /** The state is about this job. That is not so in a create, nor after a change of ID. */
  readonly isRecorded: boolean;
  /** The program asks for another job than it did at the last update. */
  readonly isEdited: boolean;
  /** The live job differs from the program, apart from having been stopped by hand. */
  readonly differs: boolean;
  /** The live job has another type, or is periodic or parameterized where the program's is not, or the reverse. */
  readonly isOtherKind: boolean;
  /** The job is a batch job that runs and ends, after which Nomad forgets it. */
  readonly finishes: boolean;
  /** The last update failed or was cut short. */
  readonly isUnfinished: boolean;
  /** No update has seen the live job reach what the program now waits for. */
  readonly isUnproven: boolean;
  /** The job is meant to keep running and was not stopped, but all its allocations have ended for good. */
  readonly hasExited: boolean;
  /** The job is under `ignoreChanges`. */
  readonly isIgnored: boolean;
  /** The program asks for a stopped job, as one in JSON can. */
  readonly wantsStop: boolean;
  /** `rerunIfDead` is set, or is on by default. */
  readonly startsIfStopped: boolean;
  /** `rerunIfDead` is set. */
  readonly rerunsIfFinished: boolean;
}

/**
 * - `leave`: do nothing.
 * - `resume`: wait for the live job, and give it another try if it has failed.
 * - `register`: register the program's job, and wait for it.
 * - `recreate`: purge the live job first, since Nomad cannot change a job's kind.
 */
export type Action = "leave" | "resume" | "register" | "recreate";

export function decide(facts: Facts): Action {
  if (needsRegistering(facts)) return facts.isOtherKind ? "recreate" : "register";
  const needsWait =
    !facts.isRecorded || facts.isUnfinished || facts.isUnproven || (facts.hasExited && facts.startsIfStopped);
  return facts.live === "present" && needsWait ? "resume" : "leave";
}

function needsRegistering(facts: Facts): boolean {
  const { live, isEdited, differs, wantsStop } = facts;
  const isDue = !facts.isRecorded || facts.isUnfinished;
  if (live === "missing") return isDue || !facts.finishes || isEdited || facts.rerunsIfFinished;
  if (live === "stopped" && !wantsStop) return isDue || facts.startsIfStopped || (isEdited && differs);
  if (live === "present" && wantsStop) return true;
  return differs && !facts.isIgnored;
}
