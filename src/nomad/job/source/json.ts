import { jsonObjectProblem, parseJson } from "../../../model/json.ts";
import { asBag, type Bag, isBag } from "../../../model/value.ts";
import type { Job } from "../api.ts";

/** Go reads JSON keys in any case. These are the ones that are looked at here, and so need one spelling. */
const SPELLINGS = new Map(
  `Job ID Name Namespace Region Type Stop Meta Periodic ParameterizedJob Update
   TaskGroups Count Scaling Min Max Tasks Resources`
    .split(/\s+/)
    .map((key) => [key.toLowerCase(), key]),
);

function respell(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(respell);
  if (!isBag(value)) return value;
  const entries = Object.entries(value).map(([given, item]) => {
    const key = SPELLINGS.get(given.toLowerCase());
    return key ? [key, key === "Meta" ? item : respell(item)] : [given, item];
  });
  return Object.fromEntries(entries);
}

function unwrapped(text: string): Bag {
  const document = asBag(respell(parseJson(text)));
  return isBag(document.Job) ? document.Job : document;
}

const isListOfObjects = (value: unknown): value is Bag[] => Array.isArray(value) && value.every(isBag);

/** What keeps a text from being a job in the API's JSON, worded to follow "jobspec". Nomad checks the rest. */
export function jsonJobProblem(text: string): string | undefined {
  const problem = jsonObjectProblem(text);
  if (problem) return /^\s*[{[]/.test(text) ? problem : `${problem}. If it is HCL, leave json unset`;
  const job = unwrapped(text);
  if (typeof job.ID !== "string" || job.ID === "") return 'has no "ID", which a job in JSON needs';
  const wrong = ["Namespace", "Region", "Type"].find((key) => typeof (job[key] ?? "") !== "string");
  if (wrong) return `has a "${wrong}" that is not a string`;
  const groups = job.TaskGroups ?? [];
  const isSound = isListOfObjects(groups) && groups.every(({ Tasks }) => isListOfObjects(Tasks ?? []));
  return isSound ? undefined : 'must have "TaskGroups" and their "Tasks" as lists of objects';
}

/** A text that has passed `jsonJobProblem`, with or without the `Job` wrapper. */
export const parseJsonJob = (text: string): Job => unwrapped(text) as Job;

/** Whether a text that is meant to be HCL is a job in the API's JSON. */
export const looksLikeJsonJob = (text: string): boolean => /^\s*\{/.test(text) && jsonJobProblem(text) === undefined;
