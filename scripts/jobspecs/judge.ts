/** Asks a real Nomad client what it makes of a task's `config` and templates. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Bag } from "../../src/model/value.ts";
import type { Allocation, Job } from "../../src/nomad/jobs/api.ts";
import type { NomadAgent } from "../agents/index.ts";

/** A group with one task and the port `http`, which fails for good at its first failure. */
export const groupAround = (task: Bag, Name = "group") => ({
  Name,
  Networks: [{ DynamicPorts: [{ Label: "http" }] }],
  RestartPolicy: { Attempts: 0, Mode: "fail" },
  ReschedulePolicy: { Attempts: 0, Unlimited: false },
  EphemeralDisk: { SizeMB: 10 },
  Tasks: [
    {
      Name: "task",
      Resources: { CPU: 1, MemoryMB: 10 },
      LogConfig: { Disabled: true, MaxFiles: 1, MaxFileSizeMB: 1 },
      ...task,
    },
  ],
});

/** What a client says when it cannot get a task as far as its pull or its command. */
const REFUSAL =
  /failed to parse config|failed to decode driver config|Template failed|failed driver config validation|image name required|must be specified|must be set$|failed to parse image_pull_timeout/i;

/** For each task: the client's words if it refuses the task's `config` or a template, and else `undefined`. */
export async function refusalsOf(nomad: NomadAgent, tasks: readonly Bag[]): Promise<(string | undefined)[]> {
  return (await eventsOf(nomad, tasks)).map((events) => events.find((event) => REFUSAL.test(event)));
}

export async function eventsOf(nomad: NomadAgent, tasks: readonly Bag[]): Promise<string[][]> {
  const events: string[][] = [];
  // Nomad's cost for each allocation grows with the size of its job.
  const size = 10;
  for (let start = 0; start < tasks.length; start += 10 * size) {
    const parts = Array.from({ length: 10 }, (_, part) => tasks.slice(start + part * size, start + (part + 1) * size));
    events.push(...(await Promise.all(parts.map((part) => run(nomad, part)))).flat());
  }
  return events;
}

async function run(nomad: NomadAgent, tasks: readonly Bag[]): Promise<string[][]> {
  if (tasks.length === 0) return [];
  const TaskGroups = tasks.map((task, index) => groupAround(task, `${index}`));
  const job: Job = { ID: randomUUID(), Type: "batch", TaskGroups };
  await nomad.api("POST", "/v1/jobs", { Job: job });
  for (const deadline = Date.now() + 170_000; Date.now() < deadline; await sleep(200)) {
    const allocations = await nomad.api<Allocation[]>("GET", `/v1/job/${job.ID}/allocations`);
    const ended = allocations.filter(({ TaskStates }) => TaskStates?.task?.State === "dead");
    if (ended.length < tasks.length) continue;
    await nomad.api("DELETE", `/v1/job/${job.ID}?purge=true`);
    return TaskGroups.map(({ Name }) => {
      const events = ended.find(({ TaskGroup }) => TaskGroup === Name)?.TaskStates?.task?.Events ?? [];
      return events.map(({ Type, DisplayMessage }) => `${Type}: ${DisplayMessage}`);
    });
  }
  throw new Error(`some tasks never ended:\n${nomad.log().slice(-2000)}`);
}
