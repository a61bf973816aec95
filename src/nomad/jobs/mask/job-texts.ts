/** The parts of a job that its author chose. */
import { leavesOf } from "../../../model/secret-texts.ts";
import { asList, isBag } from "../../../model/value.ts";
import type { Job } from "../api.ts";
import { FREE_FORM } from "../content.ts";

/** Every key inside a value. */
export function keysOf(value: unknown): string[] {
  return isBag(value)
    ? [...Object.keys(value), ...Object.values(value).flatMap(keysOf)]
    : asList(value).flatMap(keysOf);
}

function chosenKeysOf(value: unknown): string[] {
  if (!isBag(value)) return asList(value).flatMap(chosenKeysOf);
  return Object.entries(value).flatMap(([key, item]) => (FREE_FORM.test(key) ? keysOf(item) : chosenKeysOf(item)));
}

/** A job's values, and the keys of maps such as `env` and `meta`. The default namespace is nobody's choice. */
export const textsOf = ({ Namespace, ...job }: Job): string[] => [
  ...leavesOf([job, Namespace !== "default" ? Namespace : undefined]),
  ...chosenKeysOf(job),
];

/** What a message needs in order to say which part of a job it is about. */
export function namesOf(job: Job): string[] {
  const groups = job.TaskGroups ?? [];
  const tasks = groups.flatMap(({ Tasks }) => Tasks ?? []);
  const names = [
    job.ID,
    job.Namespace,
    groups.map(({ Name }) => Name),
    tasks.map(({ Name, Driver }) => [Name, Driver]),
  ];
  return [...leavesOf(names), ...chosenKeysOf(job)];
}
