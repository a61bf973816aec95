/** Puts a cause into words, masked, with what only its node, Nomad's variables or Consul can add. */
import { stripVTControlCharacters } from "node:util";
import { isRefusal } from "../../../http/errors.ts";
import { shellWord } from "../../../model/text.ts";
import { asBag } from "../../../model/value.ts";
import type { Allocation, Group, LiveJob, TaskEvent } from "../api.ts";
import { groupIn, taskIn } from "../content.ts";
import type { JobHandle } from "../handle.ts";
import type { JobMask } from "../mask/job-mask.ts";
import { maskForTasks } from "../mask/task-mask.ts";
import { describePlacementFailures } from "../report.ts";
import type { Cause, TaskCause } from "./causes.ts";
import type { Check } from "./checks.ts";
import type { WatchContext } from "./context.ts";
import { describeMissing } from "./dependencies.ts";
import { stderrOf } from "./stderr.ts";
import { hasStarted, ranTooLong } from "./verdict.ts";

const STDERR_LINES = 12;
const LONGEST_QUOTE = 300;
const SIGKILL_EXIT_CODE = 137;
const UNKNOWN_SECRETS = "may hold secrets that Steppe cannot mask, so it is shown only with showTaskOutput";

export interface Explanation {
  /** What happened, without what the task printed. */
  readonly fact: string;
  /** The last line of the task's stderr, or the output of its check. */
  readonly quote?: string | undefined;
  /** The quote may hold secrets that no mask knows. Pulumi saves an error in the state, so it must stay out of one. */
  readonly isQuoteUnmasked?: boolean;
  /** The group and the allocation. */
  readonly place?: string;
  /** The end of the task's stderr. */
  readonly stderr?: readonly string[];
  /** How to see more. */
  readonly advice?: string;
}

export const headlineOf = ({ fact, quote, place }: Explanation): string =>
  `${fact}${quote ? `: ${quote}` : ""}${place ? ` (${place})` : ""}`;

/** The lines for an error or a report, both of which are saved. */
export const lastingLinesOf = (explanation: Explanation): string[] => [
  headlineOf(explanation.isQuoteUnmasked ? { ...explanation, quote: undefined } : explanation),
  ...(explanation.advice ? [`  ${explanation.advice}`] : []),
];

export interface Subject {
  readonly handle: JobHandle;
  readonly job: LiveJob;
  readonly jobMask: JobMask;
  readonly context: WatchContext;
}

export async function explain(cause: Cause, subject: Subject): Promise<Explanation> {
  const { job, jobMask } = subject;
  if (cause.kind === "unplaced") {
    const [fact = ""] = describePlacementFailures(
      { [cause.group]: cause.failure },
      { hides: (value) => jobMask.hidesLive(value) },
    );
    // Nomad's message names no volume.
    const volumes = /volume|CSI/.test(fact) ? volumesOf(groupIn(job, cause.group)) : "";
    return { fact: volumes ? `${fact}. It needs ${volumes}` : fact };
  }
  const { TaskGroup, ID } = cause.allocation;
  return { ...(await explainInAllocation(cause, subject)), place: `group "${TaskGroup}", allocation ${short(ID)}` };
}

async function explainInAllocation(cause: Exclude<Cause, { kind: "unplaced" }>, subject: Subject) {
  const { allocation } = cause;
  switch (cause.kind) {
    case "ended":
      return { fact: describeEnd(allocation) };
    case "unreported":
      return { fact: `node "${allocation.NodeName}" has not taken up the allocation` };
    case "predecessor":
      return { fact: `the allocation waits for ${short(cause.previous.ID)}, which it replaces, to stop` };
    case "prestart":
      return { fact: `the other tasks wait for the prestart task "${cause.task}" to end` };
    case "checks":
      return explainChecks(cause.checks, allocation, subject);
    default:
      return explainTask(cause, subject);
  }
}

function describeEnd(allocation: Allocation): string {
  const { ClientStatus, DesiredStatus, DesiredTransition, NodeName } = allocation;
  if (ranTooLong(allocation)) return "the allocation exceeded max_run_duration";
  if (ClientStatus === "lost") return `the allocation was lost, since node "${NodeName}" is down`;
  if (ClientStatus === "unknown") return `node "${NodeName}" is disconnected`;
  if (DesiredTransition?.Migrate) return `the allocation was drained or moved off node "${NodeName}"`;
  if (DesiredStatus === "evict") return "the allocation was preempted by a job of higher priority";
  if (DesiredStatus !== "run") return "the allocation was stopped";
  return ClientStatus === "running" ? "Nomad has marked the allocation unhealthy" : `the allocation is ${ClientStatus}`;
}

async function explainTask(cause: TaskCause, subject: Subject): Promise<Explanation> {
  const { kind, allocation, task, event } = cause;
  const { handle, job, jobMask, context } = subject;
  const stderr =
    hasStarted(allocation, task) && (await stderrOf(handle, allocation, task).catch((error) => ({ error })));
  // The variables are read after the text, so that they are not older than it.
  const mask = await maskForTasks(jobMask, handle, job, allocation);
  const group = groupIn(job, allocation.TaskGroup);
  const said = () => oneLine(mask.message(event.DisplayMessage));
  const name = `task "${task}"`;
  if (kind === "missing") {
    const missing = await describeMissing(cause, { ...subject, mask: mask.message });
    return { fact: `${name} waits for ${missing.join("; and for ")}` };
  }
  if (kind === "starting") {
    const volumes = event.Type === "Received" && volumesOf(group, "csi");
    return { fact: volumes ? `${name} waits for ${volumes}` : `${name} has not started yet: ${said()}` };
  }

  const type = /fail/i.test(event.Type) ? `${event.Type}: ` : "";
  const fact = kind === "exited" ? `${name} ${describeExit(event, group, task)}` : `${name} failed: ${type}${said()}`;
  if (stderr === false || stderr === "") return { fact };
  const command = `\`${nomadCommand("alloc logs -stderr", job, allocation)} ${shellWord(task)}\``;
  if (typeof stderr !== "string") {
    const why = isRefusal(stderr.error, 403) ? "needs the capability read-logs" : "could not be read";
    return { fact, advice: `Its stderr ${why}. See ${command}` };
  }
  if (mask.hasUnknownSecrets && !context.client.connection.settings.showTaskOutput)
    return { fact, advice: `Its stderr ${UNKNOWN_SECRETS}. See ${command}` };
  const lines = mask
    .output(stderr)
    .split(/[\r\n]+/)
    .filter((line) => line.trim());
  const quote = kind === "exited" ? lines.at(-1) : undefined;
  return {
    fact,
    quote: quote && shortened(quote.trim()),
    isQuoteUnmasked: mask.hasUnknownSecrets,
    stderr: lines.slice(-STDERR_LINES).map(shortened),
  };
}

export function describeExit({ ExitCode = 0, Signal, Details }: TaskEvent, group: Group | undefined, task: string) {
  const { MemoryMB, MemoryMaxMB } = asBag(taskIn(group, task)?.Resources);
  const limit = Number(MemoryMaxMB) > 0 ? `memory_max of ${MemoryMaxMB} MB` : `memory of ${MemoryMB} MB`;
  if (Details?.oom_killed === "true") return `ran out of memory, and was killed at its ${limit}`;
  if (ExitCode === SIGKILL_EXIT_CODE || Signal === 9)
    return `was killed (exit code ${ExitCode}), most likely for using more than its ${limit}`;
  if (Signal) return `ended with exit code ${ExitCode}, on signal ${Signal}`;
  return ExitCode ? `ended with exit code ${ExitCode}` : "ended with exit code 0, though it is meant to keep running";
}

async function explainChecks(checks: readonly Check[], allocation: Allocation, subject: Subject): Promise<Explanation> {
  const { handle, job, jobMask, context } = subject;
  const mask = await maskForTasks(jobMask, handle, job, allocation);
  const [shown = []] = ["failing", "pending", "unseen"]
    .map((status) => checks.filter((check) => check.status === status))
    .filter(({ length }) => length > 0);
  const [{ provider, service, status, output }] = shown as [Check];
  // Nomad gives a check that has no name one like `service: "web" check`.
  const names = shown.map(({ name }) => mask.message(name)).map((name) => (name.includes('"') ? name : `"${name}"`));
  const which = `${provider === "consul" ? "Consul " : ""}check${names.length > 1 ? "s" : ""} ${names.join(", ")}`;
  const command =
    provider === "consul"
      ? `\`consul watch -type=checks -service=${shellWord(mask.message(service))}\``
      : `\`${nomadCommand("alloc checks", job, allocation)}\``;
  if (status === "pending" && provider === "consul") {
    const advice = `Until Consul's catalog has the output, ask the agent on node "${allocation.NodeName}" for /v1/agent/checks`;
    return { fact: `${which} ${names.length > 1 ? "are" : "is"} critical`, advice };
  }
  if (status === "pending") return { fact: `the allocation waits for the first run of ${which}` };
  if (status === "unseen") return { fact: `the allocation waits for ${which}`, advice: `See ${command}` };

  const fact = `${which} ${names.length > 1 ? "fail" : "fails"}`;
  // An HTTP check's output ends with the task's reply, and a script's is all its own. The checker wrote the rest.
  const [text = "", reply] = stripVTControlCharacters(output).split(/(?<=^HTTP \d+): |(?<=^HTTP [A-Z]+ .*?) Output: /s);
  const isOwnWords = /^(HTTP (\d+$|[A-Z]+ http)|[A-Z][a-z]+ "http|dial (tcp|udp) )/.test(text);
  if (!mask.hasUnknownSecrets || context.client.connection.settings.showTaskOutput) {
    const quote = shortened(oneLine(mask.output(reply ? `${text}: ${reply}` : text)));
    return { fact, quote, isQuoteUnmasked: mask.hasUnknownSecrets };
  }
  const quote = isOwnWords ? shortened(oneLine(mask.message(text))) : undefined;
  return { fact, quote, ...((reply || !quote) && { advice: `Its output ${UNKNOWN_SECRETS}. See ${command}` }) };
}

function volumesOf(group: Group | undefined, type?: string): string {
  const volumes = Object.values(asBag(group?.Volumes)).map(asBag);
  return volumes
    .filter(({ Type }) => !type || Type === type)
    .map(({ Type, Source }) => `the ${Type === "csi" ? "CSI" : "host"} volume "${Source}"`)
    .join(" and ");
}

function nomadCommand(command: string, { Namespace, Region }: LiveJob, { ID }: Allocation): string {
  const region = Region === "global" ? "" : ` -region=${shellWord(Region)}`;
  return `nomad ${command} -namespace=${Namespace}${region} ${short(ID)}`;
}

const short = (id: string) => id.slice(0, 8);

const shortened = (text: string) => (text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);

/** Go lists several errors on lines of their own, below their count. */
const oneLine = (text: string) =>
  text
    .replace(/^\d+ errors? occurred:/, "")
    .replace(/\s*\n\s*(\* )?/g, " ")
    .trim();
