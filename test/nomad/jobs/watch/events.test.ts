/** A real client gives some orders of a task's events only now and then, so they are written out here. */
import { expect, test } from "vitest";
import type { Allocation, LiveJob, TaskEvent } from "../../../../src/nomad/jobs/api.ts";
import { causesOf } from "../../../../src/nomad/jobs/watch/causes.ts";
import { runOf } from "../../../../src/nomad/jobs/watch/verdict.ts";

const event = (Type: string, DisplayMessage: string, more = {}): TaskEvent => ({ Type, DisplayMessage, ...more });
const fatal = { FailsTask: true };

const missing = event("Template", "Missing: nomad.var.block(nomad/jobs/web@default.global)");
const unrendered = event("Killing", "Template failed: (dynamic): execute: invalid syntax", fatal);
const unstarted = event("Driver Failure", "no such file or directory");
const exited = event("Terminated", "Exit Code: 3", { ExitCode: 3 });
const started = event("Started", "Task started by client");
const spent = event("Not Restarting", "Policy allows no restarts", fatal);

test.each([
  ["a template waits, and then fails", [missing, unrendered], unrendered],
  ["a template fails, and then reports its wait", [unrendered, missing], unrendered],
  ["a template waits, and then the driver fails", [missing, unstarted, spent], unstarted],
  ["a task exits for the last time", [missing, started, exited, spent], exited],
])("the cause is the event that failed the task: %s", (_, Events, expected) => {
  const indexes = { CreateIndex: 1, JobModifyIndex: 1 };
  const job = { ...indexes, Type: "batch", Version: 0, TaskGroups: [{ Name: "web", Count: 1 }] } as LiveJob;
  const allocation = {
    ...{ ID: "a", Name: "web.web[0]", TaskGroup: "web", JobVersion: 0, CreateIndex: 2 },
    ...{ ClientStatus: "failed", DesiredStatus: "run", TaskStates: { run: { State: "dead", Failed: true, Events } } },
  } as unknown as Allocation;
  const causes = causesOf({ run: runOf(job, [], [allocation]), allocations: [allocation], checks: new Map() });
  expect(causes).toMatchObject([{ task: "run", event: expected }]);
});
