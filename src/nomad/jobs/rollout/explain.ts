import { stripVTControlCharacters } from "node:util";
import { isRefusal } from "../../../http/errors.ts";
import { path } from "../../../http/path.ts";
import { asBag } from "../../../model/value.ts";
import type { Allocation, LiveJob, TaskEvent } from "../api.ts";
import { groupIn, taskIn } from "../content.ts";
import type { JobHandle } from "../handle.ts";
import type { Redactor } from "../redactor.ts";
import { describePlacementFailures, indented } from "../report.ts";
import { hasFailed, runOf } from "./verdict.ts";

const MOST_TASKS = 3;
const STDERR_BYTES = 1200;
const STDERR_LINES = 12;
const TROUBLE = /Fail|Unhealthy|Restart Signaled/i;

interface Trouble {
  readonly allocation: Allocation;
  readonly task: string;
  readonly event: TaskEvent;
}

/** Why a version of a job is not where it should be: what cannot be placed, and what went wrong in its tasks. */
export async function explain(handle: JobHandle, job: LiveJob, redactor: Redactor): Promise<string[]> {
  const [evaluations, allocations] = await Promise.all([handle.evaluations(), handle.allocations()]);
  const run = runOf(job, evaluations, allocations);
  const troubles = allocations
    .filter((one) => one.JobVersion === job.Version || (run.allocations.includes(one) && hasFailed(one)))
    // The last word on a task goes to its latest failure, rather than to an attempt that is still starting.
    .sort((a, b) => Number(isStarting(b)) - Number(isStarting(a)) || a.CreateIndex - b.CreateIndex)
    .flatMap(troublesIn);
  const latest = new Map(troubles.map((trouble) => [`${trouble.allocation.TaskGroup} ${trouble.task}`, trouble]));
  const tasks = [...latest.values()].slice(0, MOST_TASKS).map((trouble) => describe(trouble, handle, job, redactor));
  return [...describePlacementFailures(run.placementFailures, redactor), ...(await Promise.all(tasks))];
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
  const { Env, Meta, Config, Templates } = asBag(taskIn(group, task));
  const given = [Env, Meta, Config, Templates, job.Meta, group?.Meta];
  const said = redactor.echoed(event.DisplayMessage.trim(), given);
  const what =
    event.Type === "Terminated" ? `ended with ${said.replace("Exit Code:", "exit code")}` : `${event.Type}: ${said}`;
  const heading = `task "${task}" of group "${allocation.TaskGroup}" (allocation ${allocation.ID.slice(0, 8)}) ${what}`;
  try {
    const lines = await stderrOf(handle, allocation, task, (text) => redactor.echoed(text, given));
    return lines.length > 0 ? indented(`${heading}. Its stderr ends:`, lines) : heading;
  } catch (error) {
    return isRefusal(error, 403) ? `${heading}. Showing its stderr needs the read-logs capability` : heading;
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
