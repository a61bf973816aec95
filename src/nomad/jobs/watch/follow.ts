import { sleep } from "../../../http/concurrency.ts";
import { ignoring, isRefusal } from "../../../http/errors.ts";
import { path } from "../../../http/path.ts";
import { poller } from "../../../http/poll.ts";
import { messageOf } from "../../../model/errors.ts";
import { type Allocation, type Deployment, type Evaluation, isBatch, type LiveJob } from "../api.ts";
import { JobHandle } from "../handle.ts";
import type { JobMask } from "../mask/job-mask.ts";
import type { Goal } from "../options.ts";
import { indented } from "../report.ts";
import { causesOf } from "./causes.ts";
import type { WatchContext } from "./context.ts";
import { reasonToGiveUp } from "./give-up.ts";
import { Health } from "./health.ts";
import { observe } from "./observation.ts";
import { Reporter } from "./reporter.ts";
import {
  areCanariesReady,
  canaryGroups,
  coversJob,
  deploymentProgress,
  hasAttemptsLeft,
  hasCanaries,
  isUp,
  judgeDeployment,
  judgeRun,
  lacksCanaries,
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
/** This many looks take about three seconds. They are counted, so that a slow cluster gets as many. */
const FOLLOW_UP_LOOKS = 10;
const PURGED = "was purged before its result was known";
/** How often the causes are looked for. */
const LOOK_MILLISECONDS = 1_000;
const CHECKS_NOT_SEEN =
  "Only the tasks were judged: with no deployment Nomad does not report Consul checks, and Consul could not be asked.";
const AWAITED = { healthy: "to be healthy", canaries: "to have healthy canaries", complete: "to complete" };

export interface Wait {
  readonly goal: Goal;
  readonly promote: boolean;
  /** The only groups to promote and to wait for. */
  readonly groups?: readonly string[] | undefined;
  /** The default is the provider's setting. */
  readonly failFast?: boolean | undefined;
  readonly mask: JobMask;
}

/** A deployment can start late, after an evaluation that failed. */
type Outcome = { failure?: string } | "deploying";

/** If none of these fields is set, the version has reached its goal. */
interface Ending {
  /** Nomad's verdict, or that of the group's `update` block. */
  failure?: string | undefined;
  /** Why Steppe did not wait for that verdict. */
  givenUp?: string;
  /** A timeout or a cancellation, after which the next update resumes the wait. */
  interruption?: string;
}

/** Follows one version of a job to its goal, by blocking queries. */
export class Rollout {
  /** The version's deployment as last seen, if it has one. */
  deployment: Deployment | undefined;
  readonly #handle: JobHandle;
  readonly #job: LiveJob;
  readonly #wait: Wait;
  readonly #context: WatchContext;
  readonly #reporter: Reporter;
  readonly #end = new AbortController();
  /** Aborts when the operation ends, or once either the verdict or a cause has ended the wait. */
  readonly #signal: AbortSignal;

  constructor({ client, address }: JobHandle, job: LiveJob, wait: Wait, context: WatchContext) {
    this.#signal = AbortSignal.any([context.signal, this.#end.signal]);
    this.#handle = new JobHandle(client, address, this.#signal);
    this.#job = job;
    this.#wait = wait;
    this.#context = context;
    this.#reporter = new Reporter({ handle: this.#handle, job, jobMask: wait.mask, context });
  }

  /** Throws, with the causes, if the version fails or the operation ends first. */
  async follow(): Promise<void> {
    const { signal } = this.#context;
    const version = `version ${this.#job.Version} of job "${this.#job.ID}"`;
    const ending = await this.#awaitEnding()
      .catch((error): Ending => {
        if (!signal.aborted) throw error;
        return { interruption: signal.reason.message };
      })
      .finally(() => this.#end.abort());
    if (!ending.failure && !ending.givenUp && !ending.interruption) return this.#succeed();

    // The causes are read first, since a rollback stops the allocations that show them.
    const causes = await this.#finalCauses();
    const heading = ending.interruption
      ? `${ending.interruption} while waiting for ${version} ${AWAITED[this.#wait.goal]} (${this.#reporter.progress})`
      : `${version} ${ending.failure ?? `${isBatch(this.#job) ? "failed" : "was not deployed"}: ${ending.givenUp}`}`;
    const aftermath = ending.givenUp
      ? await this.#failDeployment()
      : this.deployment && !this.#wait.promote && needsPromotion(this.deployment) && promotionAdvice(this.deployment);
    throw new Error(indented(heading, [...causes, ...(aftermath ? [aftermath] : [])]));
  }

  /** A handle for calls that only add detail. Their deadline is short once the operation has ended. */
  briefHandle(): JobHandle {
    return this.#handle.withTimeout(this.#context.signal.aborted ? LAST_DETAIL_MILLISECONDS : DETAIL_MILLISECONDS);
  }

  /** The verdict comes by blocking queries, and never waits for a cause, which can take a slow node to explain. */
  async #awaitEnding(): Promise<Ending> {
    this.#reporter.showProgress();
    const evaluations = await this.#handle.evaluations();
    const allocations = await this.#handle.allocations();
    const run = runOf(this.#job, evaluations, allocations);
    const latest = new Set(run.allocations);
    const earlierAttempts = new Set(allocations.filter((one) => !latest.has(one)).map(({ ID }) => ID));
    // Placement failures are reported even for a wait that ends at once.
    await this.#reporter.update(causesOf({ run, allocations: [], checks: new Map() }), this.#signal);
    return Promise.race([
      this.#awaitVerdict().then((failure) => ({ failure })),
      this.#watchCauses(earlierAttempts).then((givenUp) => ({ givenUp })),
    ]);
  }

  /** Reports the causes as they come, and ends only with a reason to give up. */
  async #watchCauses(earlierAttempts: ReadonlySet<string>): Promise<string> {
    const failFast = this.#wait.failFast ?? this.#context.client.connection.settings.failFast ?? false;
    const look = async () => {
      const observation = await observe(this.#handle, this.#job, this.#context);
      await this.#reporter.update(causesOf(observation), this.#signal);
      return reasonToGiveUp(observation, { failFast, earlierAttempts, groups: this.#wait.groups });
    };
    while (true) {
      await sleep(LOOK_MILLISECONDS, this.#signal);
      // A fault that lasts ends the wait for the verdict too.
      const reason = await look().catch(() => undefined);
      if (reason) return reason;
    }
  }

  /** Gives the reason for a failure. */
  async #awaitVerdict(): Promise<string | undefined> {
    const health = new Health(this.#handle, this.#job, this.#context);
    while (true) {
      const deployment = await this.#handle.deploymentOf(this.#job);
      const failure = deployment && (await this.#observeDeployment(deployment).catch(asPurge));
      if (failure || (await this.#isProvenByDeployment())) return failure;
      const outcome = await this.#observeRun(health);
      if (outcome === "deploying") continue;
      if (health.hasMissedChecks && !outcome.failure) this.#context.log.warn(CHECKS_NOT_SEEN);
      return outcome.failure;
    }
  }

  async #isProvenByDeployment(): Promise<boolean> {
    if (!this.deployment || !coversJob(this.deployment, this.#job)) return false;
    return this.deployment.Status !== "successful" || isUp(this.#job, await this.#handle.allocations());
  }

  async #observeDeployment({ ID }: Deployment): Promise<string | undefined> {
    const handle = this.#handle;
    const { goal, promote, groups } = this.#wait;
    const signal = this.#signal;
    const failure = (reason: string) => `was not deployed: ${reason} (deployment ${ID.slice(0, 8)})`;
    let runningSince = Date.now();
    for await (const deployment of handle.watch<Deployment>(path`/v1/deployment/${ID}`, TICK_MILLISECONDS, signal)) {
      const previous = this.deployment;
      this.deployment = deployment;
      this.#reporter.showProgress(deploymentProgress(deployment));
      const verdict = judgeDeployment(deployment, goal);
      if (verdict === "failed") return failure(deployment.StatusDescription);
      if (verdict === "reached" && !(await this.#hasLostCanaries(deployment))) return undefined;
      if (deployment.Status !== "running") runningSince = Date.now();
      const overdue = overdueGroup(deployment, Date.now() - runningSince);
      if (overdue) return failure(`group "${overdue}" placed nothing by its progress deadline; Nomad keeps trying`);

      if (groups && waitsOnlyForOthers(deployment, groups)) return undefined;
      const own = groups ? narrowed(deployment, groups) : deployment;
      if (promote && areCanariesReady(own)) {
        const which = groups ? { Groups: canaryGroups(own) } : { All: true };
        await handle.client
          .post(path`/v1/deployment/promote/${ID}`, { DeploymentID: ID, ...which }, handle.options())
          // The deployment has moved on, and the next look says where to.
          .catch(ignoring(/terminal|no canaries|healthy allocations/));
      } else if (!promote && goal !== "canaries" && becomes(needsPromotion, previous, deployment)) {
        this.#context.log.warn(promotionAdvice(deployment));
      }
    }
  }

  /** Nomad 1.11.3 goes on counting a canary as healthy after it has ended. */
  async #hasLostCanaries(deployment: Deployment): Promise<boolean> {
    const isWell = (one: Allocation) => one.ClientStatus === "running" && one.DeploymentStatus?.Healthy === true;
    return hasCanaries(deployment) && lacksCanaries(deployment, await this.#handle.allocations(), isWell);
  }

  /** Judges the allocations themselves, for a version that has no deployment. */
  async #observeRun(health: Health): Promise<Outcome> {
    const handle = this.#handle;
    const signal = this.#signal;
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
        // Evaluations and allocations cause each other, so both must be from the same moment to be judged.
        if (indexOf(allocations) !== indexOf(seen)) continue;
        last = { run: runOf(now, evaluations, allocations), evaluations, index: indexOf(seen), time: Date.now() };
      }

      const { run, evaluations } = last;
      this.#reporter.showProgress(runProgress(run));
      const verdict = judgeRun(run, this.#wait.goal, await health.judge(run));
      if (verdict === "reached") return {};
      if (verdict === "pending" && health.isOverdue)
        return { failure: `made no progress by its progress deadline (${this.#reporter.progress})` };
      if (verdict === "pending") continue;
      if (!(await this.#isRescheduled(run, evaluations)))
        return { failure: `failed (${this.#reporter.progress})${health.reason ?? nowhere(run)}` };
      last = undefined;
    }
    return {};
  }

  /** A failed allocation can show before the evaluation that reschedules it. */
  async #isRescheduled(run: Run, known: Evaluation[]): Promise<boolean> {
    // An allocation that has used up its attempts gets one look too, since old attempts expire by the server's clock.
    const pause = poller({ ...this.#context, signal: this.#signal }, Infinity);
    for (let looks = hasAttemptsLeft(run) ? FOLLOW_UP_LOOKS : 1; looks > 0; looks--) {
      await pause("an allocation has failed, and Nomad may reschedule it");
      if ((await this.#handle.evaluations()).length > known.length) return true;
    }
    return false;
  }

  async #succeed(): Promise<void> {
    this.#reporter.clear();
    if (this.#job.Type !== "system") return;
    const { allocations } = runOf(this.#job, [], await this.briefHandle().allocations());
    if (allocations.length === 0)
      this.#context.log.warn("No node is eligible for this system job, so it runs nowhere yet.");
  }

  async #finalCauses(): Promise<string[]> {
    const handle = this.briefHandle();
    const causes = await observe(handle, this.#job, this.#context).then(causesOf, () => []);
    return this.#reporter.conclude(causes, handle);
  }

  /** Makes `auto_revert` happen now, and not at the progress deadline. Returns a sentence about the result. */
  async #failDeployment(): Promise<string | undefined> {
    if (!this.deployment || this.deployment.Status === "successful") return undefined;
    const { ID } = this.deployment;
    const handle = this.briefHandle();
    const name = `deployment ${ID.slice(0, 8)}`;
    try {
      const reply = await handle.client
        .post(path`/v1/deployment/fail/${ID}`, { DeploymentID: ID }, handle.options())
        .catch(ignoring(/terminal/));
      this.deployment = await handle.client.get<Deployment>(path`/v1/deployment/${ID}`, handle.options());
      this.#reporter.showProgress(deploymentProgress(this.deployment));
      const { StatusDescription } = this.deployment;
      if (!reply) return `Nomad has ended ${name}: ${StatusDescription}`;
      return [`Steppe has marked ${name} as failed`, ...StatusDescription.split(" - ").slice(1)].join(" - ");
    } catch (error) {
      return `Nomad is still trying, since Steppe could not fail ${name}: ${messageOf(error)}`;
    }
  }
}

/** A purge deletes the job's deployments too. */
const asPurge = (error: unknown) => (isRefusal(error, /^deployment not found/) ? PURGED : Promise.reject(error));

const nowhere = ({ allocations }: Run) => (allocations.length === 0 ? ": no node is eligible for it" : "");

const becomes = (test: (deployment: Deployment) => boolean, previous: Deployment | undefined, now: Deployment) =>
  test(now) && !(previous && test(previous));

const promotionAdvice = ({ ID }: Deployment) =>
  `The canaries are healthy and need promotion. Run \`nomad deployment promote ${ID.slice(0, 8)}\`, or set promote, ` +
  'or set waitFor to "canaries" to stop here.';
