import { ignoring, isRefusal } from "../../../http/errors.ts";
import { path } from "../../../http/path.ts";
import { poller } from "../../../http/poll.ts";
import type { Operation } from "../../../model/context.ts";
import { type Allocation, type Deployment, type Evaluation, isBatch, type LiveJob } from "../api.ts";
import type { JobHandle } from "../handle.ts";
import type { Redactor } from "../redactor.ts";
import { describePlacementFailures, indented } from "../report.ts";
import { type Explanation, explain } from "./explain.ts";
import { Health } from "./health.ts";
import {
  areCanariesReady,
  canaryGroups,
  coversJob,
  deploymentProgress,
  type Goal,
  hasAttemptsLeft,
  hasCanaries,
  hasUnhealthy,
  judgeDeployment,
  judgeRun,
  narrowed,
  needsPromotion,
  overdueGroup,
  type Run,
  runOf,
  runProgress,
  waitsOnlyForOthers,
} from "./verdict.ts";

const DETAIL_MILLISECONDS = 15_000;
const LAST_DETAIL_MILLISECONDS = 3_000;
/** How often the rules that depend on time are applied. */
const TICK_MILLISECONDS = 500;
/** How long evaluations and the job go unread while no allocation changes. */
const QUIET_MILLISECONDS = 5_000;
/** About three seconds. They are counted, so that a slow cluster gets as many. */
const FOLLOW_UP_LOOKS = 10;
const PURGED = "was purged before its result was known";
/** A deployment goes on counting a canary as healthy when it has died since. */
const CANARY_ENDED = "; Nomad refuses that, since a canary is no longer healthy";
const AWAITED = { healthy: "to be healthy", canaries: "to have healthy canaries", complete: "to complete" };

export interface Wait {
  readonly goal: Goal;
  readonly promote: boolean;
  /** The only groups to promote and to wait for. */
  readonly groups?: readonly string[] | undefined;
  readonly redactor: Redactor;
}

/** A deployment can start late, after an evaluation that failed. */
type Outcome = { failure?: string } | "deploying";

/** Follows one version of a job to its goal, by blocking queries. */
export class Rollout {
  /** As last seen, if the version has one. */
  deployment: Deployment | undefined;
  readonly #handle: JobHandle;
  readonly #job: LiveJob;
  readonly #wait: Wait;
  readonly #operation: Operation;
  #progress = "waiting for the scheduler";

  constructor(handle: JobHandle, job: LiveJob, wait: Wait, operation: Operation) {
    this.#handle = handle;
    this.#job = job;
    this.#wait = wait;
    this.#operation = operation;
  }

  /** Throws, with the reasons, if the version fails or the operation ends first. */
  async follow(): Promise<void> {
    const { signal } = this.#operation;
    const version = `version ${this.#job.Version} of job "${this.#job.ID}"`;
    const failure = await this.#observe().then(
      (reason) => reason && `${version} ${reason}`,
      (error) => {
        if (!signal.aborted) throw error;
        return `${signal.reason.message} while waiting for ${version} ${AWAITED[this.#wait.goal]} (${this.#progress})`;
      },
    );
    if (!failure) return this.#warnIfNowhere();
    const { reasons, output } = await this.#explain();
    // Pulumi saves a failure's text in the state, where a task's output must never be.
    for (const text of output) this.#operation.log.warn(text);
    const advice =
      this.deployment && !this.#wait.promote && needsPromotion(this.deployment)
        ? [promotionAdvice(this.deployment)]
        : [];
    throw new Error(indented(failure, [...reasons, ...advice]));
  }

  /** For calls that only add detail. They have their own deadline, which is short once the operation has ended. */
  briefHandle(): JobHandle {
    return this.#handle.withTimeout(this.#operation.signal.aborted ? LAST_DETAIL_MILLISECONDS : DETAIL_MILLISECONDS);
  }

  /** Gives the reason for a failure. */
  async #observe(): Promise<string | undefined> {
    this.#report(this.#progress);
    const { placementFailures } = runOf(this.#job, await this.#handle.evaluations(), []);
    for (const line of describePlacementFailures(placementFailures, this.#wait.redactor))
      this.#operation.log.warn(line);
    const health = new Health(this.#handle, this.#job, this.#operation.log);
    while (true) {
      const deployment = await this.#handle.deploymentOf(this.#job);
      const failure = deployment && (await this.#observeDeployment(deployment).catch(asPurge));
      if (failure || (this.deployment && coversJob(this.deployment, this.#job))) return failure;
      const outcome = await this.#observeRun(health);
      if (outcome !== "deploying") return outcome.failure;
    }
  }

  async #observeDeployment({ ID }: Deployment): Promise<string | undefined> {
    const handle = this.#handle;
    const { goal, promote, groups } = this.#wait;
    const { log, signal } = this.#operation;
    const failure = (reason: string) => `was not deployed: ${reason} (deployment ${ID.slice(0, 8)})`;
    let runningSince = Date.now();
    let isRefused = false;
    for await (const deployment of handle.watch<Deployment>(path`/v1/deployment/${ID}`, TICK_MILLISECONDS, signal)) {
      const previous = this.deployment;
      this.deployment = deployment;
      this.#report(deploymentProgress(deployment) + (isRefused && hasCanaries(deployment) ? CANARY_ENDED : ""));
      const verdict = judgeDeployment(deployment, goal);
      if (verdict !== "pending") return verdict === "failed" ? failure(deployment.StatusDescription) : undefined;
      if (deployment.Status !== "running") runningSince = Date.now();
      const overdue = overdueGroup(deployment, Date.now() - runningSince);
      if (overdue) return failure(`group "${overdue}" placed nothing by its progress deadline; Nomad keeps trying`);

      if (groups && waitsOnlyForOthers(deployment, groups)) return undefined;
      const own = groups ? narrowed(deployment, groups) : deployment;
      if (promote && areCanariesReady(own)) {
        const which = groups ? { Groups: canaryGroups(own) } : { All: true };
        const reply = await handle.client
          .post(path`/v1/deployment/promote/${ID}`, { DeploymentID: ID, ...which }, handle.options())
          // The deployment has moved on, and the next look says where to.
          .catch(ignoring(/terminal|no canaries|healthy allocations/));
        isRefused = !reply;
      } else if (!promote && becomes(needsPromotion, previous, deployment)) {
        log.warn(promotionAdvice(deployment));
      }
      // Nomad goes on trying until the progress deadline, which is ten minutes away by default.
      if (becomes(hasUnhealthy, previous, deployment)) {
        const { reasons, output } = await this.#explain();
        log.warn(indented("An allocation is unhealthy. Nomad is still trying.", [...reasons, ...output]));
      }
    }
  }

  /** Judges the allocations themselves, for a version that has no deployment. */
  async #observeRun(health: Health): Promise<Outcome> {
    const handle = this.#handle;
    const { signal } = this.#operation;
    const indexOf = (allocations: Allocation[] | null) =>
      Math.max(0, ...(allocations ?? []).map((one) => one.ModifyIndex));
    let last: { run: Run; evaluations: Evaluation[]; index: number; time: number } | undefined;
    for await (const seen of handle.watch<Allocation[] | null>(handle.url("allocations"), TICK_MILLISECONDS, signal)) {
      if (!last || indexOf(seen) !== last.index || Date.now() - last.time > QUIET_MILLISECONDS) {
        const evaluations = await handle.evaluations();
        const [allocations, now] = await Promise.all([handle.allocations(), handle.find()]);
        if (!now || now.CreateIndex !== this.#job.CreateIndex) return { failure: PURGED };
        if (!this.deployment && !isBatch(now) && (await handle.deploymentOf(this.#job))) return "deploying";
        if (now.Version !== this.#job.Version) {
          return { failure: now.Stop ? "was stopped" : `was superseded by version ${now.Version}` };
        }
        // Evaluations and allocations cause each other, so they are judged together only if they are of one moment.
        if (indexOf(allocations) !== indexOf(seen)) continue;
        last = { run: runOf(now, evaluations, allocations), evaluations, index: indexOf(seen), time: Date.now() };
      }

      const { run, evaluations } = last;
      this.#report(runProgress(run));
      const verdict = judgeRun(run, this.#wait.goal, await health.judge(run));
      if (verdict === "reached") return {};
      if (verdict === "pending" && health.isOverdue)
        return { failure: `made no progress by its progress deadline (${this.#progress})` };
      if (verdict === "pending") continue;
      if (!(await this.#isRescheduled(run, evaluations)))
        return { failure: `failed (${this.#progress})${health.reason ?? nowhere(run)}` };
      last = undefined;
    }
    return {};
  }

  /** A failed allocation can show before the evaluation that reschedules it. */
  async #isRescheduled(run: Run, known: Evaluation[]): Promise<boolean> {
    // One that has used up its attempts gets one look too, since old attempts expire by the server's clock.
    const pause = poller(this.#operation, Infinity);
    for (let looks = hasAttemptsLeft(run) ? FOLLOW_UP_LOOKS : 1; looks > 0; looks--) {
      await pause("an allocation has failed, and Nomad may reschedule it");
      if ((await this.#handle.evaluations()).length > known.length) return true;
    }
    return false;
  }

  async #warnIfNowhere(): Promise<void> {
    if (this.#job.Type !== "system") return;
    const { allocations } = runOf(this.#job, [], await this.#handle.allocations());
    if (allocations.length === 0)
      this.#operation.log.warn("No node is eligible for this system job, so it runs nowhere yet.");
  }

  #explain(): Promise<Explanation> {
    return explain(this.briefHandle(), this.#job, this.#wait.redactor).catch(() => ({ reasons: [], output: [] }));
  }

  #report(progress: string): void {
    this.#progress = progress;
    this.#operation.log.status(progress);
  }
}

/** A purge takes the job's deployments with it. */
const asPurge = (error: unknown) => (isRefusal(error, /^deployment not found/) ? PURGED : Promise.reject(error));

const nowhere = ({ allocations }: Run) => (allocations.length === 0 ? ": no node is eligible for it" : "");

const becomes = (test: (deployment: Deployment) => boolean, previous: Deployment | undefined, now: Deployment) =>
  test(now) && !(previous && test(previous));

const promotionAdvice = ({ ID }: Deployment) =>
  `The canaries are healthy and need promotion. Run \`nomad deployment promote ${ID.slice(0, 8)}\`, or set promote, ` +
  'or set waitFor to "canaries" to stop here.';
