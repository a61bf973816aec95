import { stripVTControlCharacters } from "node:util";
import { isRefusal } from "../../../http/errors.ts";
import { path } from "../../../http/path.ts";
import { shellWord } from "../../../model/text.ts";
import { asBag } from "../../../model/value.ts";
import type { Allocation, LiveJob, TaskEvent } from "../api.ts";
import { groupIn, taskIn } from "../content.ts";
import type { JobHandle } from "../handle.ts";
import { leavesOf, type Redactor } from "../redactor.ts";
import { describePlacementFailures, indented } from "../report.ts";
import { fetchesSecrets } from "./fetched-secrets.ts";
import { hasFailed, ranTooLong, runOf } from "./verdict.ts";

const MOST_TASKS = 3;
const STDERR_BYTES = 1200;
const STDERR_LINES = 12;
const TROUBLE = /Fail|Unhealthy|Restart Signaled/i;

/** A reference that a client fills in from the task's environment or secrets, other than Nomad's own variables. */
const RUN_TIME_VALUE = /\$\{(?!NOMAD_(?!TOKEN)|attr\.|node\.|meta\.)/;

interface Trouble {
  readonly allocation: Allocation;
  readonly task: string;
  readonly event: TaskEvent;
}

export interface Explanation {
  /** What cannot be placed, and what went wrong in the tasks. */
  reasons: string[];
  /** What those tasks wrote to stderr, where it can be masked. */
  output: string[];
}

/** Why a version of a job is not where it should be. */
export async function explain(handle: JobHandle, job: LiveJob, redactor: Redactor): Promise<Explanation> {
  const [evaluations, allocations] = await Promise.all([handle.evaluations(), handle.allocations()]);
  const run = runOf(job, evaluations, allocations);
  const troubles = allocations
    .filter((one) => one.JobVersion === job.Version || (run.allocations.includes(one) && hasFailed(one)))
    // A task is explained by its latest failure, and only without one by an attempt that is still starting.
    .sort((a, b) => Number(isStarting(b)) - Number(isStarting(a)) || a.CreateIndex - b.CreateIndex)
    .flatMap(troublesIn);
  const latest = new Map(troubles.map((trouble) => [`${trouble.allocation.TaskGroup} ${trouble.task}`, trouble]));
  const tasks = await Promise.all(
    [...latest.values()].slice(0, MOST_TASKS).map((trouble) => describe(trouble, handle, job, redactor)),
  );
  const killed = run.allocations.filter(ranTooLong).slice(0, MOST_TASKS);
  return {
    reasons: [
      ...describePlacementFailures(run.placementFailures, redactor),
      ...killed.map(
        ({ ID, TaskGroup }) => `allocation ${ID.slice(0, 8)} of group "${TaskGroup}" exceeded max_run_duration`,
      ),
      ...tasks.map(({ reason }) => reason),
    ],
    output: tasks.flatMap(({ output }) => output ?? []),
  };
}

const isStarting = ({ ClientStatus }: Allocation) => ClientStatus === "pending";

function troublesIn(allocation: Allocation): Trouble[] {
  const troubles = Object.entries(allocation.TaskStates ?? {}).flatMap(([task, { Events }]) => {
    // Once Nomad kills a task, its exit code says nothing about the task.
    const killed = (Events ?? []).findIndex(({ Type }) => Type === "Killing");
    const events = (Events ?? []).slice(0, killed < 0 ? undefined : killed + 1);
    const event =
      events.findLast(({ Type, ExitCode, Signal }) =>
        Type === "Terminated" ? ExitCode || Signal : /Fail/.test(Type),
      ) ??
      events.findLast(({ Type, FailsTask }) => FailsTask || TROUBLE.test(Type)) ??
      (isStarting(allocation) ? events.at(-1) : undefined);
    return event ? [{ allocation, task, event }] : [];
  });
  const causes = troubles.filter(({ event }) => event.Type !== "Sibling Task Failed");
  return causes.length > 0 ? causes : troubles;
}

async function describe({ allocation, task, event }: Trouble, handle: JobHandle, job: LiveJob, redactor: Redactor) {
  const group = groupIn(job, allocation.TaskGroup);
  const { Env, Meta, Config, Templates, Artifacts } = asBag(taskIn(group, task));
  const mask = (text: string) =>
    redactor.echoed(text, [Env, Meta, Config, Templates, Artifacts, job.Meta, group?.Meta]);
  // An allocation of an older version was given values that this version does not show.
  const isMaskable = allocation.JobVersion === job.Version && !fetchesSecrets(group);

  let said = mask(event.DisplayMessage.trim());
  if (!isMaskable) {
    const text = leavesOf(job).join("\n");
    const isExit = event.Type === "Terminated";
    said = redactor.quoted(said, (value) => !text.includes(value) && value !== "OOM Killed");
    if (!isExit && RUN_TIME_VALUE.test(leavesOf([Config, Artifacts]).join())) said = "its message may quote a secret";
  }
  const short = allocation.ID.slice(0, 8);
  const name = `task "${task}" of group "${allocation.TaskGroup}" (allocation ${short})`;
  const what =
    event.Type === "Terminated" ? `ended with ${said.replace("Exit Code:", "exit code")}` : `${event.Type}: ${said}`;
  const words = [
    "nomad alloc logs -stderr",
    `-namespace=${job.Namespace}`,
    ...(job.Region === "global" ? [] : [`-region=${shellWord(job.Region)}`]),
    short,
    shellWord(task),
  ];
  const pointing = (why: string) => ({
    reason: `${name} ${what}. ${why}; see \`${words.join(" ")}\``,
    output: undefined,
  });
  if (!isMaskable) return pointing("Its stderr may hold secrets that Steppe does not know");
  try {
    const lines = await stderrOf(handle, allocation, task, mask);
    return {
      reason: `${name} ${what}`,
      output: lines.length > 0 ? indented(`The stderr of ${name} ends:`, lines) : undefined,
    };
  } catch (error) {
    return isRefusal(error, 403)
      ? pointing("Showing its stderr needs the capability read-logs")
      : { reason: `${name} ${what}`, output: undefined };
  }
}

async function stderrOf(handle: JobHandle, { ID }: Allocation, task: string, hide: (text: string) => string) {
  const options = handle.options({ task, type: "stderr", origin: "end", offset: STDERR_BYTES, plain: true });
  const tail = await handle.client.get<string>(path`/v1/client/fs/logs/${ID}`, { ...options, text: true });
  // A line that was cut could hold half of a secret, which nothing would recognise.
  const whole = Buffer.byteLength(tail) < STDERR_BYTES ? tail : tail.replace(/^.*\n?/, "");
  const lines = hide(stripVTControlCharacters(whole)).split(/\r?\n/).filter(Boolean);
  return lines.slice(-STDERR_LINES).map((line) => `| ${line}`);
}
