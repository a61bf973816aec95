/** Tells the user why a rollout is held up, while it is. Pulumi shows only one line of a resource until the end. */

import { firstOfEach } from "../../../model/value.ts";
import { groupIn } from "../content.ts";
import { indented } from "../report.ts";
import { type Cause, isDelay, MOST_CAUSES, topicOf } from "./causes.ts";
import { declaredChecks } from "./checks.ts";
import { type Explanation, explain, headlineOf, lastingLinesOf, type Subject } from "./explain.ts";
import { healthRulesOf } from "./health.ts";

/** A healthy job also pulls its image, and fails its checks while it starts. */
const PATIENCE_MILLISECONDS = 6_000;
/** What a template lacks, or a task has printed, can change while the cause stays the same. */
const EXPLANATION_MILLISECONDS = 5_000;

interface Explained {
  readonly cause: Cause;
  readonly explanation: Explanation;
  readonly isDue: boolean;
}

export class Reporter {
  /** How far the rollout is. */
  progress = "waiting for the scheduler";
  readonly #subject: Subject;
  readonly #firstSeen = new Map<string, number>();
  readonly #explanations = new Map<string, { explanation: Explanation; time: number }>();
  readonly #warned = new Set<string>();
  #current: Explained[] = [];

  constructor(subject: Subject) {
    this.#subject = subject;
  }

  /** A cause goes before the progress, since a narrow terminal cuts the line short. */
  showProgress(progress = this.progress): void {
    this.progress = progress;
    const [first] = this.#current;
    const cause = first && headlineOf({ ...first.explanation, place: "" });
    const parts = first?.isDue ? [cause, progress] : [progress, cause];
    this.#subject.context.log.status(parts.filter(Boolean).join(" | "));
  }

  /** Takes the causes of the latest look, and warns once of each that is due. */
  async update(causes: Cause[], signal: AbortSignal): Promise<void> {
    const explained = causes.slice(0, MOST_CAUSES).map(async (cause) => {
      const since = this.#firstSeen.get(identityOf(cause)) ?? Date.now();
      this.#firstSeen.set(identityOf(cause), since);
      const isDue = Date.now() - since >= this.#patienceWith(cause);
      return { cause, isDue, explanation: await this.#explain(cause) };
    });
    const current = await Promise.all(explained);
    if (signal.aborted) return;
    this.#current = current.sort((a, b) => Number(b.isDue) - Number(a.isDue));
    for (const one of current) if (one.isDue) this.#warn(one);
    this.showProgress();
  }

  clear(): void {
    this.#current = [];
    this.showProgress();
  }

  /** The lines of the final error. A rollback removes some evidence, such as checks, so the last look counts too. */
  async conclude(causes: Cause[], handle: Subject["handle"]): Promise<string[]> {
    const explained = causes.slice(0, MOST_CAUSES).map(async (cause) => ({
      cause,
      explanation: await explain(cause, { ...this.#subject, handle }),
      isDue: true,
    }));
    // The failure itself must be reported, whatever keeps it from being explained.
    const fresh = await Promise.all(explained).catch(() => []);
    const isTelling = ({ cause }: Explained) => cause.kind !== "ended" && !isDelay(cause);
    const candidates = [...fresh.filter(isTelling), ...this.#current.filter(isTelling)];
    const fallback = [...this.#current.filter(({ isDue }) => isDue), ...fresh];
    const byTopic = firstOfEach(candidates.length > 0 ? candidates : fallback, ({ cause }) => topicOf(cause));
    this.#current = byTopic.slice(0, MOST_CAUSES);
    for (const one of this.#current) if (one.explanation.stderr?.length) this.#warn(one);
    this.showProgress();
    return this.#current.flatMap(({ explanation }) => lastingLinesOf(explanation));
  }

  #patienceWith(cause: Cause): number {
    if (cause.kind !== "checks") return isDelay(cause) ? PATIENCE_MILLISECONDS : 0;
    if (!isDelay(cause)) return PATIENCE_MILLISECONDS;
    const group = groupIn(this.#subject.job, cause.allocation.TaskGroup);
    const firstRun = Math.max(0, ...declaredChecks(group).map(({ intervalMilliseconds }) => intervalMilliseconds));
    // A check that cannot be seen is suspect only once a passing one would have made the allocation healthy.
    const isUnseen = cause.checks.every(({ status }) => status === "unseen");
    const expected = firstRun + (isUnseen ? healthRulesOf(group).minHealthyTime : 0);
    return Math.max(PATIENCE_MILLISECONDS, expected + 2_000);
  }

  async #explain(cause: Cause): Promise<Explanation> {
    const key = identityOf(cause) + ("event" in cause ? cause.event.Time : "");
    const known = this.#explanations.get(key);
    if (known && Date.now() - known.time < EXPLANATION_MILLISECONDS) return known.explanation;
    const explanation = await explain(cause, this.#subject);
    // A task's last output can reach its log after Nomad has reported its exit.
    const isComplete = known || cause.kind !== "exited" || explanation.quote || explanation.advice;
    this.#explanations.set(key, { explanation, time: isComplete ? Date.now() : 0 });
    return explanation;
  }

  #warn({ cause, explanation }: Explained): void {
    const { fact, quote, stderr = [], advice } = explanation;
    // A quote may differ at each attempt, as by a timestamp.
    const key = JSON.stringify([topicOf(cause), fact, Boolean(quote)]);
    if (this.#warned.has(key)) return;
    this.#warned.add(key);
    const details = stderr.length > (quote ? 1 : 0) ? ["Its stderr ends:", ...stderr.map((line) => `| ${line}`)] : [];
    this.#subject.context.log.warn(indented(headlineOf(explanation), [...details, ...(advice ? [advice] : [])]));
  }
}

/** The identity stays the same from one look to the next, for as long as one allocation stays in one situation. */
const identityOf = (cause: Cause): string =>
  JSON.stringify([
    topicOf(cause),
    cause.kind,
    isDelay(cause),
    "allocation" in cause && cause.allocation.ID,
    "event" in cause && cause.event.Type,
  ]);
