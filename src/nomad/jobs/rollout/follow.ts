import { sleep } from "../../../http/concurrency.ts";
import { ignoring, isRefusal } from "../../../http/errors.ts";
import { path } from "../../../http/path.ts";
import type { Operation } from "../../../model/context.ts";
import type { Allocation, Deployment, Evaluation, LiveJob } from "../api.ts";
import type { JobHandle } from "../handle.ts";
import type { Redactor } from "../redactor.ts";
import { describePlacementFailures, indented } from "../report.ts";
import { explain } from "./explain.ts";
import {
  areCanariesReady,
  deploymentProgress,
  type Goal,
  hasAttemptsLeft,
  hasUnhealthy,
  isWhole,
  judgeDeployment,
  judgeRun,
  needsPromotion,
  type Run,
  runOf,
  runProgress,
} from "./verdict.ts";

const GLANCE_MILLISECONDS = 15_000;
const LAST_GLANCE_MILLISECONDS = 3_000;
const QUIET_MILLISECONDS = 5_000;
const FOLLOW_UP_MILLISECONDS = 100;
const MOST_FOLLOW_UP_LOOKS = 30;
const PURGED = "was purged before its result was known";
const AWAITED = { healthy: "to be healthy", canaries: "to have healthy canaries", complete: "to complete" };

export interface Wait {
  readonly goal: Goal;
  readonly promote: boolean;
  readonly redactor: Redactor;
}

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
    if (!failure) return;
    const details = await this.#explain();
    const advice = this.deployment && needsPromotion(this.deployment) ? [promotionAdvice(this.deployment)] : [];
    throw new Error(indented(failure, [...details, ...advice]));
  }

  /** For calls that only add detail. They have their own deadline, which is short once the operation has ended. */
  glance(): JobHandle {
    return this.#handle.withTimeout(this.#operation.signal.aborted ? LAST_GLANCE_MILLISECONDS : GLANCE_MILLISECONDS);
  }

  /** Gives the reason for a failure. */
  async #observe(): Promise<string | undefined> {
    this.#report(this.#progress);
    const { placementFailures } = runOf(this.#job, await this.#handle.evaluations(), []);
    for (const line of describePlacementFailures(placementFailures, this.#wait.redactor))
      this.#operation.log.warn(line);
    const deployment = await this.#handle.deploymentOf(this.#job);
    const failure = deployment && (await this.#observeDeployment(deployment).catch(asPurge));
    return failure ?? (this.deployment && isWhole(this.deployment, this.#job) ? undefined : this.#observeRun());
  }

  async #observeDeployment({ ID }: Deployment): Promise<string | undefined> {
    const { client } = this.#handle;
    const { goal, promote } = this.#wait;
    for await (const deployment of client.watch<Deployment>(path`/v1/deployment/${ID}`, this.#handle.options())) {
      const previous = this.deployment;
      this.deployment = deployment;
      this.#report(deploymentProgress(deployment));
      const verdict = judgeDeployment(deployment, goal);
      if (verdict === "failed")
        return `was not deployed: ${deployment.StatusDescription} (deployment ${ID.slice(0, 8)})`;
      if (verdict === "reached") return undefined;

      if (promote && areCanariesReady(deployment)) {
        await client
          .post(path`/v1/deployment/promote/${ID}`, { DeploymentID: ID, All: true }, this.#handle.options())
          // The deployment has moved on, and the next look says where to.
          .catch(ignoring(/terminal|no canaries|healthy allocations/));
      } else if (becomes(needsPromotion, previous, deployment)) {
        this.#operation.log.warn(promotionAdvice(deployment));
      }
      // Nomad goes on trying until the progress deadline, which is ten minutes away by default.
      if (becomes(hasUnhealthy, previous, deployment)) {
        this.#operation.log.warn(indented("An allocation is unhealthy. Nomad is still trying.", await this.#explain()));
      }
    }
  }

  async #observeRun(): Promise<string | undefined> {
    const handle = this.#handle;
    const stamp = (allocations: Allocation[] | null) =>
      Math.max(0, ...(allocations ?? []).map((one) => one.ModifyIndex));
    let last = { stamp: -1, time: 0 };
    for await (const seen of handle.client.watch<Allocation[] | null>(handle.url("allocations"), handle.options())) {
      // When connections run short the watch polls, and most polls bring nothing new.
      if (stamp(seen) === last.stamp && Date.now() - last.time < QUIET_MILLISECONDS) continue;
      last = { stamp: stamp(seen), time: Date.now() };
      const evaluations = await handle.evaluations();
      const [allocations, now] = await Promise.all([handle.allocations(), handle.find()]);
      if (!now || now.CreateIndex !== this.#job.CreateIndex) return PURGED;
      if (now.Version !== this.#job.Version)
        return now.Stop ? "was stopped" : `was superseded by version ${now.Version}`;
      // Evaluations and allocations cause each other, so they are judged together only if they are of one moment.
      if (stamp(allocations) !== stamp(seen)) continue;

      const run = runOf(this.#job, evaluations, allocations);
      this.#report(runProgress(run));
      const verdict = judgeRun(run, this.#wait.goal);
      if (verdict === "reached") return undefined;
      if (verdict === "failed" && !(await this.#isFollowedUp(run, evaluations))) return `failed (${runProgress(run)})`;
    }
  }

  /** A failed allocation can show before the evaluation that reschedules it. */
  async #isFollowedUp(run: Run, known: Evaluation[]): Promise<boolean> {
    // One that has used up its attempts gets one look too, since old attempts expire by the server's clock.
    for (let looks = hasAttemptsLeft(run) ? MOST_FOLLOW_UP_LOOKS : 1; looks > 0; looks--) {
      await sleep(FOLLOW_UP_MILLISECONDS, this.#operation.signal);
      if ((await this.#handle.evaluations()).length > known.length) return true;
    }
    return false;
  }

  #explain(): Promise<string[]> {
    return explain(this.glance(), this.#job, this.#wait.redactor).catch(() => []);
  }

  #report(progress: string): void {
    this.#progress = progress;
    this.#operation.log.status(progress);
  }
}

/** A purge takes the job's deployments with it. */
const asPurge = (error: unknown) => (isRefusal(error, /^deployment not found/) ? PURGED : Promise.reject(error));

const becomes = (test: (deployment: Deployment) => boolean, previous: Deployment | undefined, now: Deployment) =>
  test(now) && !(previous && test(previous));

const promotionAdvice = ({ ID }: Deployment) =>
  `The canaries are healthy and need promotion. Run \`nomad deployment promote ${ID.slice(0, 8)}\`, or set promote, ` +
  'or set waitFor to "canaries" to stop here.';
