import { expect, test } from "vitest";
import { type Action, decide, type Facts } from "../../../../src/nomad/jobs/compare/decision.ts";

/** A service that runs as the program and the state say. */
const AT_REST: Facts = {
  live: "present",
  isRecorded: true,
  isEdited: false,
  differs: false,
  isOtherKind: false,
  finishes: false,
  isUnfinished: false,
  isUnproven: false,
  hasExited: false,
  isIgnored: false,
  wantsStop: false,
  startsIfStopped: false,
  rerunsIfFinished: false,
};
const edited = { isEdited: true, differs: true };
const missing = { live: "missing", differs: true } as const;
const collected = { ...missing, finishes: true };
const stopped = { live: "stopped" } as const;

test.each<[string, Partial<Facts>, Action]>([
  ["nothing has changed", {}, "leave"],
  ["the job was edited", edited, "register"],
  ["the job was only spelt in another way", { isEdited: true }, "leave"],
  ["the job has drifted", { differs: true }, "register"],
  ["the job has drifted under ignoreChanges", { differs: true, isIgnored: true }, "leave"],
  ["the last update did not finish", { isUnfinished: true }, "resume"],
  ["the last update was reverted", { isUnfinished: true, differs: true }, "register"],
  ["the program waits for more than it did", { isUnproven: true }, "resume"],
  ["a service has exited", { hasExited: true }, "leave"],
  ["a service that is to be healthy has exited", { hasExited: true, startsIfStopped: true }, "resume"],
  ["a create finds no job", { ...missing, isRecorded: false }, "register"],
  ["a create finds its job as it should be", { isRecorded: false }, "resume"],
  ["a create finds its job stopped", { ...stopped, isRecorded: false }, "register"],
  ["a service was purged", missing, "register"],
  ["a batch job was collected", collected, "leave"],
  ["a collected job is to be healthy", { ...collected, startsIfStopped: true, isUnproven: true }, "leave"],
  ["a collected job was edited", { ...collected, isEdited: true }, "register"],
  ["a collected job has rerunIfDead", { ...collected, rerunsIfFinished: true }, "register"],
  ["a collected job was never seen to end", { ...collected, isUnfinished: true }, "register"],
  ["the job was stopped by hand", stopped, "leave"],
  ["a stopped job has drifted", { ...stopped, differs: true }, "leave"],
  ["a stopped job waits for more", { ...stopped, isUnproven: true }, "leave"],
  ["a stopped job was edited", { ...stopped, ...edited }, "register"],
  ["a stopped job has to run", { ...stopped, startsIfStopped: true }, "register"],
  ["a stopped job's update did not finish", { ...stopped, isUnfinished: true }, "register"],
  ["the program stops the job", { wantsStop: true }, "register"],
  [
    "the program has stopped a job that is to be healthy",
    { ...stopped, wantsStop: true, startsIfStopped: true },
    "leave",
  ],
  ["the job is of another kind", { ...edited, isOtherKind: true }, "recreate"],
  ["a create finds a stopped job of another kind", { ...stopped, isRecorded: false, isOtherKind: true }, "recreate"],
  [
    "someone replaced the job by another kind, and stopped it",
    { ...stopped, differs: true, isOtherKind: true },
    "leave",
  ],
])("when %s", (_, facts, action) => {
  expect(decide({ ...AT_REST, ...facts })).toBe(action);
});
