/** The Check stage: the mistakes in a job that Nomad would accept, and that would then keep its tasks from running. */
import { firstOfEach } from "../../../model/value.ts";
import type { Plan } from "../api.ts";
import type { JobContext, JobState } from "../fields.ts";
import type { DesiredJob } from "../read/desired.ts";
import { checkContextOf } from "./cluster.ts";
import { checkConfig } from "./config.ts";
import type { Finding } from "./finding.ts";
import { checkInterpolations } from "./interpolation.ts";
import { checkKeys } from "./keys.ts";
import { awaitsVolume, checkDrivers, checkHostVolumes } from "./nodes.ts";
import { Part } from "./part.ts";
import { placesOf } from "./places.ts";
import { checkGroupPorts, checkTaskPorts } from "./ports.ts";
import { groupsOf, type Task, tasksOf } from "./tasks.ts";
import { checkTemplates } from "./templates.ts";
import { checkVariables } from "./variables.ts";

const isOn = ({ inputs }: DesiredJob, { client }: JobContext) =>
  inputs.preflight ?? client.connection.settings.preflight ?? true;

/** The mistakes that show in the job alone. Every error is among these. */
export async function findMistakes(job: Part, tasks: readonly Task[] = tasksOf(job)): Promise<Finding[]> {
  const ofTask = async (task: Task) =>
    [checkConfig(task), checkInterpolations(task), checkTaskPorts(task), await checkTemplates(task)].flat();
  const findings = [...groupsOf(job).flatMap(checkGroupPorts), ...(await Promise.all(tasks.map(ofTask))).flat()];
  // A template may make the same mistake many times.
  return firstOfEach(findings, ({ path, message }) => `${path} ${message}`);
}

/** Logs each warning, and then fails with all errors. */
export async function checkJob(desired: DesiredJob, context: JobContext): Promise<void> {
  if (!isOn(desired, context)) return;
  const job = new Part(desired.job);
  const tasks = tasksOf(job);
  const checkContext = checkContextOf(desired.handle, context);
  const findings = await Promise.all([
    findMistakes(job, tasks),
    checkDrivers(tasks, checkContext),
    ...groupsOf(job).map((group) => checkHostVolumes(group, checkContext)),
    checkVariables(tasks, checkContext),
    checkKeys(tasks, checkContext),
  ]);
  await report(findings.flat(), desired, context);
}

/** Fails if a new or edited job has an error. It asks no server, and leaves warnings to `checkJob`. */
export async function refuseErrors(desired: DesiredJob, old: JobState | undefined, context: JobContext): Promise<void> {
  if (!isOn(desired, context) || desired.isRecordedIn(old?.__applied)) return;
  const findings = await findMistakes(new Part(desired.job));
  await report(
    findings.filter(({ severity }) => severity === "error"),
    desired,
    context,
  );
}

/** The plan's failures to place a group, without those that a volume of this run will fix. */
export async function lastingFailures({ FailedTGAllocs }: Plan, { job, handle }: DesiredJob, context: JobContext) {
  const failures = new Map(Object.entries(FailedTGAllocs ?? {}));
  const checkContext = checkContextOf(handle, context);
  for (const group of groupsOf(new Part(job))) {
    const name = group.get("Name").text;
    const failure = failures.get(name);
    if (failure && (await awaitsVolume(group, failure, checkContext))) failures.delete(name);
  }
  return Object.fromEntries(failures);
}

async function report(findings: readonly Finding[], desired: DesiredJob, context: JobContext): Promise<void> {
  if (findings.length === 0) return;
  const places = await placesOf(findings, desired, context.isRendered ? "rendered line" : "line");
  const lines = { error: new Set<string>(), warning: new Set<string>() };
  for (const [index, { severity, message, suggestion, advice }] of findings.entries()) {
    // A suggestion that is close to a secret would reveal the secret.
    const question = desired.mask.text(message) === message ? `; did you mean ${suggestion}?` : ". Is it misspelt?";
    const ending = suggestion ? question : `. ${advice ?? ""}`;
    lines[severity].add(`${places[index]}: ${message}${ending}`.trimEnd());
  }
  for (const line of lines.warning) context.log.warn(line);
  if (lines.error.size === 0) return;
  const errors = Array.from(lines.error, (line) => `\n  - ${line}`).join("");
  throw new Error(`the job would not run:${errors}\nTo register it all the same, set preflight to false.`);
}
