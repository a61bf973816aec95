import { ignoring } from "../../../http/errors.ts";
import { diff } from "../../../model/diff.ts";
import { canonicalJson } from "../../../model/json.ts";
import { isUnder } from "../../../model/path.ts";
import { recordedJob } from "../address.ts";
import { finishes, type Job, kindOf, type LiveJob, type Plan } from "../api.ts";
import { digest, groupIn, withLiveValues } from "../content.ts";
import { type Inputs, inputs as inputFields, isSource, type JobContext, type JobState } from "../fields.ts";
import {
  type DesiredJob,
  desiredJob,
  formOf,
  goalOf,
  moveOf,
  startsIfStopped,
  unlessRefused,
} from "../read/desired.ts";
import { jobToSpec, specToJob } from "../spec/index.ts";
import { isAsApplied, isAsRecorded, specAsLive } from "./applied.ts";
import type { Facts } from "./decision.ts";
import { type Edit, editsIn, isPartOfStopping } from "./edits.ts";
import { keepingIgnored } from "./spec-drift.ts";
import { areEditsLive, canBeDiffed, dropsSetting } from "./unplanned.ts";

export const ignoresJob = ({ ignored }: JobContext): boolean =>
  ignored.some((pattern) => isUnder(["jobspec"], pattern) || isUnder(["spec"], pattern));

/** The engine fills an ignored path of `spec` with the recorded value, but the cluster's may be newer. */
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

/** Compares the job that the program asks for with the live job and with the state. */
export class Revision {
  readonly live: LiveJob | undefined;
  /** What would be registered: the desired job, with the live counts and resources that the program leaves alone. */
  readonly job: Job;
  /** The state, if it is about this same job. */
  readonly old: JobState | undefined;
  readonly #desired: DesiredJob;
  readonly #inputs: Inputs;
  /** What the program asked for before, if it has been edited since. */
  readonly #before: DesiredJob | undefined;
  #plan: Promise<Plan> | undefined;

  constructor(desired: DesiredJob, live: LiveJob | undefined, inputs: Inputs, old?: JobState, before?: DesiredJob) {
    // A group that scales keeps its live count, except when the program's own `count` for it has just been edited.
    const isRecounted = (name: string) => {
      const count = groupIn(desired.job, name)?.Count;
      return before && !inputs.preserveCounts && count !== undefined && count !== groupIn(before.job, name)?.Count;
    };
    const floating = desired.unmanaged.floating.filter((name) => !isRecounted(name));
    this.live = live;
    this.job = withLiveValues(desired.job, live, { ...desired.unmanaged, floating });
    this.old = old;
    this.#desired = desired;
    this.#inputs = inputs;
    this.#before = before;
  }

  static async of(desired: DesiredJob, inputs: Inputs, state: JobState | undefined, context: JobContext) {
    const old = state && !moveOf(desired, state) ? state : undefined;
    const live = await desired.handle.find();
    const needsBefore = old && (live ? hasNewSource(inputs, old) && formOf(inputs) === formOf(old) : true);
    const before = needsBefore ? await unlessRefused(desiredJob(old, old, context)) : undefined;
    return new Revision(desired, live, inputs, old, before);
  }

  async facts(context: JobContext): Promise<Facts> {
    const { live, job, old } = this;
    const inputs = this.#inputs;
    const isOtherKind = live !== undefined && kindOf(live) !== kindOf(job);
    const asksForMore = old && (goalOf(inputs) !== goalOf(old) || inputs.promote !== old.promote);
    // An update that was killed leaves the program's edit live, and nobody has seen how its rollout ended.
    const wasKilled = old && live && !ignoresJob(context) && !this.#isSameProgram && !isAsRecorded(live, old);
    return {
      live: !live ? "missing" : live.Stop ? "stopped" : "present",
      isRecorded: old !== undefined,
      isEdited: live ? !this.#isSameProgram : this.#differsFromForgotten,
      differs: isOtherKind || (await this.differs()),
      isOtherKind,
      finishes: finishes(job),
      isUnfinished: context.isUnfinished,
      isUnproven: Boolean(asksForMore || wasKilled),
      isIgnored: old !== undefined && ignoresJob(context) && !hasNewSource(inputs, old),
      wantsStop: Boolean(job.Stop),
      startsIfStopped: startsIfStopped(inputs),
      rerunsIfFinished: inputs.rerunIfDead === true,
    };
  }

  plan(): Promise<Plan> {
    const Diff = canBeDiffed(this.job) && canBeDiffed(this.live);
    this.#plan ??= this.#desired.handle.plan({ Job: this.job, Diff, PolicyOverride: this.#inputs.policyOverride });
    return this.#plan;
  }

  /** The changed fields. There are none to give for a new job, nor without a plan. */
  async edits(): Promise<Edit[] | undefined> {
    const plan = await this.plan().catch(ignoring(403));
    return this.live && plan?.Diff ? editsIn(plan.Diff, this.job, this.live) : undefined;
  }

  /** Whether the live job says something else than the program, apart from having been stopped by hand. */
  async differs(): Promise<boolean> {
    const { live, old } = this;
    const applied = old?.__applied;
    if (!live || (applied?.isStopped && live.Stop && !this.job.Stop)) return true;
    const cannotTell = (this.#desired.isRandom || !canBeDiffed(live)) && !applied;
    if (this.#isSameProgram && (cannotTell || isAsApplied(live, old))) return false;
    // A refresh also finds drift that a plan cannot see.
    if ((this.#isSameProgram && applied?.hasDrifted) || this.#hasUnappliedEdits(live)) return true;
    const edits = await this.edits();
    if (edits) return edits.some((edit) => !(live.Stop && !this.job.Stop && isPartOfStopping(edit)));
    return !old || this.#mayBeEdited(old) || !isAsRecorded(live, old);
  }

  /** Whether the live job lacks the program's own edit. A plan misses some, such as a removed variable that was empty. */
  #hasUnappliedEdits(live: LiveJob): boolean {
    if (!this.#before) return false;
    const before = withLiveValues(this.#before.job, live, this.#desired.unmanaged);
    return !areEditsLive(before, this.job, live) || dropsSetting(before, this.job, specToJob(jobToSpec(live)));
  }

  get #isSameProgram(): boolean {
    const [old, desired] = [this.old, this.#desired];
    if (!old?.__applied) return old !== undefined && !this.#mayBeEdited(old);
    if (old.__applied.wanted === desired.digest) return true;
    // A newer Nomad parses the same text into more fields. A job that runs once may have edits that are not applied yet.
    const before = [old.__applied.floating, old.preserveResources];
    const isHandledAlike =
      canonicalJson(before) === canonicalJson([desired.unmanaged.floating, desired.unmanaged.resources]);
    return (
      !old.runOnce && isHandledAlike && !this.#mayBeEdited(old) && areEditsLive({}, desired.job.Meta, this.live?.Meta)
    );
  }

  #mayBeEdited(old: JobState): boolean {
    return (
      hasNewSource(this.#inputs, old) ||
      (Boolean(this.#inputs.hcl2?.allowFs) && old.__applied?.files !== digest(this.#desired.files))
    );
  }

  /** With no live job to compare with, the program is compared with its former self, without defaults and options. */
  get #differsFromForgotten(): boolean {
    const [old, desired, before] = [this.old, this.#desired, this.#before];
    if (!old || !this.#mayBeEdited(old) || desired.isRecordedIn(old.__applied)) return false;
    const haveFilesChanged = old.hcl2?.allowFs && old.__applied && old.__applied.files !== digest(desired.files);
    if (!before || haveFilesChanged) return true;
    const meaningOf = ({ job }: DesiredJob) => canonicalJson([jobToSpec(job), job.Stop]);
    return before.digest !== desired.digest && meaningOf(before) !== meaningOf(desired);
  }
}

const hasNewSource = (inputs: Inputs, old: JobState) => diff(inputFields, old, inputs, {}).some(isSource);
