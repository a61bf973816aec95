import { diff } from "../../model/diff.ts";
import { isUnder } from "../../model/path.ts";
import type { Job, LiveJob, Plan } from "./api.ts";
import { digest, digestOf, groupIn, withLiveValues } from "./content.ts";
import { type Edit, editsIn, isPartOfStopping } from "./edits.ts";
import { type Applied, type Inputs, inputs as inputFields, type JobContext, type JobState, SOURCES } from "./fields.ts";
import { addressOf, type Intent, intentOf } from "./intent.ts";

export const isSource = (key: unknown): boolean => SOURCES.some((source) => source === key);

/** Whether the live job is still what was last applied. Being stopped is another matter. */
export function isAsApplied(live: LiveJob, { __applied: applied, preserveResources }: Partial<JobState>): boolean {
  if (!applied) return false;
  if (live.JobModifyIndex === applied.index && !applied.hasDrifted) return true;
  return digestOf(live, { floating: applied.floating, resources: preserveResources ?? false }) === applied.stored;
}

export const appliedAs = (live: LiveJob, { digest, leeway }: Pick<Intent, "digest" | "leeway">): Applied => ({
  wanted: digest,
  stored: digestOf(live, leeway),
  index: live.JobModifyIndex,
  floating: [...leeway.floating],
});

/** A job that runs once has had its run for these triggers. */
export const hasRun = (inputs: Inputs, old: JobState): boolean =>
  inputs.runOnce && !old.__applied?.isUnfinished && digest(inputs.triggers) === digest(old.triggers);

export const ignoresJob = ({ ignored }: JobContext): boolean =>
  ignored.some((pattern) => isUnder(["jobspec"], pattern));

/** Whether the program now means another job than the one in the state. */
export function moveOf({ handle: { address, client } }: Intent, old: JobState): "id" | "place" | undefined {
  const before = addressOf(old);
  const hasLeftRegion = !client.connection.region && before.region && address.region !== before.region;
  if (address.namespace !== before.namespace || hasLeftRegion) return "place";
  return address.id === before.id ? undefined : "id";
}

/** The step from the live job to the one that the program asks for. */
export class Revision {
  readonly intent: Intent;
  readonly live: LiveJob | undefined;
  /** What would be registered. */
  readonly job: Job;
  readonly #inputs: Inputs;
  /** The state, if it is about this same job. */
  readonly #old: JobState | undefined;
  #plan: Promise<Plan> | undefined;

  private constructor(intent: Intent, live: LiveJob | undefined, job: Job, inputs: Inputs, old: JobState | undefined) {
    this.intent = intent;
    this.live = live;
    this.job = job;
    this.#inputs = inputs;
    this.#old = old;
  }

  static async of(intent: Intent, inputs: Inputs, state: JobState | undefined, context: JobContext, known?: LiveJob) {
    const old = state && !moveOf(intent, state) ? state : undefined;
    const live = known ?? (await intent.handle.find());
    const recounted = old && !inputs.preserveCounts ? await recountedGroups(intent, live, old, context) : [];
    const floating = intent.leeway.floating.filter((name) => !recounted.includes(name));
    return new Revision(intent, live, withLiveValues(intent.job, live, { ...intent.leeway, floating }), inputs, old);
  }

  plan(): Promise<Plan> {
    this.#plan ??= this.intent.handle.plan(this.job, this.#inputs.policyOverride);
    return this.#plan;
  }

  async edits(): Promise<Edit[]> {
    return this.live ? editsIn(await this.plan(), this.job, this.live) : [];
  }

  /** Whether the live job says something else than the program, apart from having been stopped. */
  async differs(): Promise<boolean> {
    const { live, intent } = this;
    if (!live) return true;
    if (this.#isSameProgram && (isAsApplied(live, this.#old ?? {}) || (intent.isRandom && !this.#old?.__applied)))
      return false;
    return (await this.edits()).some((edit) => !(live.Stop && !intent.job.Stop && isPartOfStopping(edit)));
  }

  async isNeeded(context: JobContext): Promise<boolean> {
    const { live, intent } = this;
    const old = this.#old;
    if (old && hasRun(this.#inputs, old)) return false;
    if (!live) return true;
    if (Boolean(live.Stop) !== Boolean(intent.job.Stop)) {
      const staysStopped = live.Stop && old && !old.__applied?.isUnfinished && !this.#inputs.rerunIfDead;
      return !staysStopped || (!this.#isSameProgram && (old.__applied !== undefined || (await this.differs())));
    }
    return !(this.#isSameProgram && ignoresJob(context)) && this.differs();
  }

  get #isSameProgram(): boolean {
    const old = this.#old;
    if (old?.__applied) return old.__applied.wanted === this.intent.digest;
    return old !== undefined && !this.#inputs.hcl2?.allowFs && !hasNewSource(this.#inputs, old);
  }
}

const hasNewSource = (inputs: Inputs, old: JobState) =>
  diff(inputFields, old, inputs, {}).some(({ path }) => isSource(path[0]));

/** A group that scales keeps its live count, except when the program's own `count` for it has just been edited. */
async function recountedGroups({ job }: Intent, live: LiveJob | undefined, old: JobState, context: JobContext) {
  const doubtful = (job.TaskGroups ?? []).filter(
    ({ Name, Count, Scaling }) =>
      Scaling && typeof Count === "number" && Count !== (groupIn(live, Name)?.Count ?? Count),
  );
  if (doubtful.length === 0) return [];
  const before = await intentOf(old, old, context).catch(() => undefined);
  return doubtful
    .filter(({ Name, Count }) => before && Count !== groupIn(before.job, Name)?.Count)
    .map(({ Name }) => Name);
}
