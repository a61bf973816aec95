import { diff } from "../../../model/diff.ts";
import { isUnder } from "../../../model/path.ts";
import { recordedJob } from "../address.ts";
import type { Job, LiveJob, Plan } from "../api.ts";
import { groupIn, withLiveValues } from "../content.ts";
import { type Inputs, inputs as inputFields, isSource, type JobContext, type JobState } from "../fields.ts";
import { type DesiredJob, desiredJob, moveOf, unlessRefused } from "../source/desired.ts";
import { jobToSpec, specToJob } from "../spec/index.ts";
import { hasRun, isAsApplied, specAsLive } from "./applied.ts";
import { type Edit, editsIn, isPartOfStopping } from "./edits.ts";
import { keepingIgnored } from "./spec-drift.ts";
import { areEditsLive, canBeDiffed, dropsSetting } from "./unplanned.ts";

export const ignoresJob = ({ ignored }: JobContext): boolean =>
  ignored.some((pattern) => isUnder(["jobspec"], pattern) || isUnder(["spec"], pattern));

/** Under an ignored path of `spec` the engine puts the recorded value. The cluster's may be newer. */
export async function withIgnoredAsLive(
  inputs: Inputs,
  old: JobState | undefined,
  context: JobContext,
): Promise<Inputs> {
  const ignored = context.ignored.filter(([key]) => key === "spec");
  if (!inputs.spec || !old || ignored.length === 0) return inputs;
  const live = await (await recordedJob(old, context.client)).find();
  const spec = live && specAsLive(live, old);
  return spec ? { ...inputs, spec: keepingIgnored(inputs.spec, spec, ignored) } : inputs;
}

/** The step from the live job to the one that the program asks for. */
export class Revision {
  readonly live: LiveJob | undefined;
  /** What would be registered. */
  readonly job: Job;
  readonly #desired: DesiredJob;
  readonly #inputs: Inputs;
  /** The state, if it is about this same job. */
  readonly #old: JobState | undefined;
  /** What the program asked for before, if it has been edited since. */
  readonly #before: Job | undefined;
  #plan: Promise<Plan> | undefined;

  constructor(desired: DesiredJob, live: LiveJob | undefined, inputs: Inputs, old?: JobState, before?: Job) {
    // A group that scales keeps its live count, except when the program's own `count` for it has just been edited.
    const isRecounted = (name: string) => {
      const count = groupIn(desired.job, name)?.Count;
      return before && !inputs.preserveCounts && count !== undefined && count !== groupIn(before, name)?.Count;
    };
    const floating = desired.unmanaged.floating.filter((name) => !isRecounted(name));
    this.live = live;
    this.job = withLiveValues(desired.job, live, { ...desired.unmanaged, floating });
    this.#desired = desired;
    this.#inputs = inputs;
    this.#old = old;
    this.#before = before;
  }

  static async of(desired: DesiredJob, inputs: Inputs, state: JobState | undefined, context: JobContext) {
    const old = state && !moveOf(desired, state) ? state : undefined;
    const live = await desired.handle.find();
    const isEdited = live && old && hasNewSource(inputs, old) && formOf(inputs) === formOf(old);
    const before = isEdited ? await unlessRefused(desiredJob(old, old, context)) : undefined;
    return new Revision(desired, live, inputs, old, before?.job);
  }

  plan(): Promise<Plan> {
    const Diff = canBeDiffed(this.job) && canBeDiffed(this.live);
    this.#plan ??= this.#desired.handle.plan({ Job: this.job, Diff, PolicyOverride: this.#inputs.policyOverride });
    return this.#plan;
  }

  /** Gives nothing for a new job, and where Nomad cannot be asked. */
  async edits(): Promise<Edit[] | undefined> {
    const { Diff } = await this.plan();
    return this.live && Diff ? editsIn(Diff, this.job, this.live) : undefined;
  }

  /** Whether the live job says something else than the program, apart from having been stopped by hand. */
  async differs(): Promise<boolean> {
    const { live } = this;
    if (!live || (this.#old?.__applied?.isStopped && live.Stop && !this.job.Stop)) return true;
    const cannotTell = (this.#desired.isRandom || !canBeDiffed(live)) && !this.#old?.__applied;
    if (this.#isSameProgram && (cannotTell || isAsApplied(live, this.#old))) return false;
    if (this.#hasRealEdits(live)) return true;
    const edits = await this.edits();
    return !edits || edits.some((edit) => !(live.Stop && !this.job.Stop && isPartOfStopping(edit)));
  }

  /** Whether an update has to register. */
  async isNeeded(context: JobContext): Promise<boolean> {
    const { live, job } = this;
    const [inputs, old] = [this.#inputs, this.#old];
    if (old && hasRun(inputs, old)) return false;
    if (!live || (job.Stop && !live.Stop)) return true;
    if (live.Stop && !job.Stop) {
      const staysStopped = old && !old.__applied?.isUnfinished && !inputs.rerunIfDead;
      return !staysStopped || (!this.#isSameProgram && this.differs());
    }
    if (old && ignoresJob(context) && !hasNewSource(inputs, old)) return false;
    // Drift that a plan cannot see is undone all the same.
    return (this.#isSameProgram && old?.__applied?.hasDrifted && !isAsApplied(live, old)) || this.differs();
  }

  /** Whether the program's own edit is a change. A plan misses some, such as a removed variable that was empty. */
  #hasRealEdits(live: LiveJob): boolean {
    if (!this.#before) return false;
    const before = withLiveValues(this.#before, live, this.#desired.unmanaged);
    return !areEditsLive(before, this.job, live) || dropsSetting(before, this.job, specToJob(jobToSpec(live)));
  }

  get #isSameProgram(): boolean {
    const old = this.#old;
    if (old?.__applied) return old.__applied.wanted === this.#desired.digest;
    return old !== undefined && !this.#inputs.hcl2?.allowFs && !hasNewSource(this.#inputs, old);
  }
}

const hasNewSource = (inputs: Inputs, old: JobState) => diff(inputFields, old, inputs, {}).some(isSource);

const formOf = ({ spec, json }: Inputs) => (spec ? "spec" : json ? "json" : "hcl");
