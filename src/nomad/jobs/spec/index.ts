/** Jobs as typed objects. */
import { check } from "../../../model/check.ts";
import type { Bag } from "../../../model/value.ts";
import { type JobSpec, job, type Task } from "./blocks/job.ts";
import { typedDriverIn, withConfig, withTypedDriver } from "./drivers/index.ts";
import { withoutImplied } from "./implied.ts";
import { applyInherited, withoutInherited } from "./inherited.ts";
import { decode, encode } from "./kinds.ts";

export type { JobSpec };

export const specField = job.describe("The job as a typed object, instead of `jobspec`.");

export const isJobSpec = (spec: unknown): spec is JobSpec =>
  check({ spec: specField.required() }, { spec }).problems.length === 0;

/** The job to send to Nomad's API: what its HCL parser makes of the same job. */
export const specToJob = (spec: JobSpec): Bag => encode(job, applyInherited(withConfigs(spec)));

/** What a person would write to get this stored job, with `driver` and `config` for every task. Registering it changes nothing. */
export const jobToSpec = (stored: object): JobSpec => withoutImplied(withoutInherited(decode(job, stored)));

const mapTasks = (spec: JobSpec, map: (task: Task, group: string) => Task): JobSpec => ({
  ...spec,
  groups: spec.groups.map((group) => ({
    ...group,
    ...(group.tasks && { tasks: group.tasks.map((task) => map(task, group.name)) }),
  })),
});

/** The same job with `driver` and `config` for every task. */
export const withConfigs = (spec: JobSpec): JobSpec => mapTasks(spec, withConfig);

/** The same job with typed drivers, wherever they lose nothing. */
export const withTypedDrivers = (spec: JobSpec): JobSpec => mapTasks(spec, (task) => withTypedDriver(task));

/** The job with typed drivers for the tasks that have one in `model`. */
export const withDriversAsIn = (model: JobSpec, spec: JobSpec, options?: { mayLose: boolean }): JobSpec =>
  mapTasks(spec, (task, group) => {
    const modelTask = model.groups.find(({ name }) => name === group)?.tasks?.find(({ name }) => name === task.name);
    return modelTask && typedDriverIn(modelTask) ? withTypedDriver(task, options) : task;
  });
