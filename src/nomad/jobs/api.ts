/** The parts of Nomad's job API that Steppe reads. A job's other fields pass through untouched. */
import type { Bag } from "../../model/value.ts";

type Maybe<T> = T | null | undefined;

export type Task = Bag & { Name: string; Resources?: Maybe<Bag> };

export type Group = Bag & {
  Name: string;
  Count?: Maybe<number>;
  Scaling?: Maybe<Bag & { Min?: Maybe<number>; Max?: Maybe<number> }>;
  Tasks?: Maybe<Task[]>;
};

/** A job as it is submitted, in which anything but the ID may be unset. */
export type Job = Bag & {
  ID: string;
  Namespace?: Maybe<string>;
  Region?: Maybe<string>;
  Type?: Maybe<string>;
  Stop?: Maybe<boolean>;
  Meta?: Maybe<Record<string, string>>;
  TaskGroups?: Maybe<Group[]>;
  Multiregion?: Maybe<{ Regions?: Maybe<{ Name: string }[]> }>;
};

export type LiveJob = Job & {
  Name: string;
  Namespace: string;
  Region: string;
  Type: string;
  ParentID: string;
  Status: string;
  Version: number;
  CreateIndex: number;
  ModifyIndex: number;
  JobModifyIndex: number;
};

/** What Nomad writes on a job to keep track of it. */
export const SERVER_FIELDS = [
  ...["Status", "StatusDescription", "Stop", "Stable", "Version", "VersionTag", "SubmitTime", "NomadTokenID"],
  ...["CreateIndex", "ModifyIndex", "JobModifyIndex"],
];

export interface JobStub {
  ID: string;
  Namespace: string;
  ParentID: string;
  Status: string;
  CreateIndex: number;
}

export interface Submission {
  Source: string;
  Format: string;
  VariableFlags?: Maybe<Record<string, string>>;
  Variables?: string;
}

/** Why a group's allocations found no node. */
export interface PlacementFailure {
  NodesEvaluated?: number;
  CoalescedFailures?: number;
  ConstraintFiltered?: Maybe<Record<string, number>>;
  DimensionExhausted?: Maybe<Record<string, number>>;
  QuotaExhausted?: Maybe<string[]>;
}

export interface ObjectDiff {
  Type: "None" | "Added" | "Deleted" | "Edited";
  Name: string;
  Fields?: Maybe<{ Type: ObjectDiff["Type"]; Name: string; Old: string; New: string }[]>;
  Objects?: Maybe<ObjectDiff[]>;
  TaskGroups?: Maybe<ObjectDiff[]>;
  Tasks?: Maybe<ObjectDiff[]>;
}

export interface Plan {
  Diff?: Maybe<ObjectDiff>;
  Annotations?: Maybe<{
    DesiredTGUpdates?: Maybe<Record<string, Record<string, number>>>;
    PreemptedAllocs?: Maybe<{ JobID: string }[]>;
  }>;
  FailedTGAllocs?: Maybe<Record<string, PlacementFailure>>;
  Warnings?: string;
}

export interface Evaluation {
  Status: string;
  StatusDescription?: string;
  TriggeredBy: string;
  CreateIndex: number;
  ModifyIndex: number;
  Wait?: number;
  WaitUntil?: string;
  FailedTGAllocs?: Maybe<Record<string, PlacementFailure>>;
}

export interface GroupProgress {
  DesiredTotal: number;
  DesiredCanaries: number;
  PlacedAllocs: number;
  HealthyAllocs: number;
  UnhealthyAllocs: number;
  Promoted: boolean;
  AutoPromote: boolean;
  /** The deadline in nanoseconds. */
  ProgressDeadline?: number;
}

export interface Deployment {
  ID: string;
  JobID: string;
  Namespace: string;
  JobVersion: number;
  JobCreateIndex: number;
  CreateIndex: number;
  Status: string;
  StatusDescription: string;
  TaskGroups?: Maybe<Record<string, GroupProgress>>;
}

export interface TaskEvent {
  Type: string;
  DisplayMessage: string;
  ExitCode?: number;
  Signal?: number;
  /** The time in nanoseconds. */
  Time?: number | bigint;
  Details?: Maybe<Record<string, string>>;
  FailsTask?: boolean;
}

export interface TaskState {
  State: string;
  Failed: boolean;
  Restarts?: number;
  StartedAt?: Maybe<string>;
  Events?: Maybe<TaskEvent[]>;
}

export interface Allocation {
  ID: string;
  Name: string;
  NodeID: string;
  NodeName: string;
  TaskGroup: string;
  JobVersion: number;
  CreateIndex: number;
  ModifyIndex: number;
  ClientStatus: string;
  ClientDescription?: string;
  DesiredStatus: string;
  DesiredTransition?: Maybe<{ Migrate?: Maybe<boolean> }>;
  DeploymentStatus?: Maybe<{ Healthy?: Maybe<boolean>; Canary?: boolean }>;
  AllocatedResources?: Maybe<Bag>;
  RescheduleTracker?: Maybe<{ Events?: Maybe<unknown[]> }>;
  TaskStates?: Maybe<Record<string, TaskState>>;
}

export interface ScalingEvent {
  Message?: string;
  CreateIndex: number;
}

export const isBatch = ({ Type }: Job): boolean => Type === "batch" || Type === "sysbatch";

export const isActive = ({ ClientStatus }: Allocation): boolean =>
  ClientStatus === "pending" || ClientStatus === "running";

/** A periodic or parameterized job never runs itself: its children do. */
export const isParent = (job: Job): boolean => Boolean(job.Periodic || (job.ParameterizedJob && !job.Dispatched));

/** Whether the job runs and then ends, after which Nomad's garbage collection removes it. */
export const finishes = (job: Job): boolean => isBatch(job) && !isParent(job);

/** The job's kind, such as `periodic batch`. Nomad 1.11.3 refuses to change it, although a plan accepts that. */
export const kindOf = ({ Periodic, ParameterizedJob, Type }: Job): string =>
  [Periodic && "periodic", ParameterizedJob && "parameterized", Type || "service"].filter(Boolean).join(" ");
