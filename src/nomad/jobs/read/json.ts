import { JobspecError } from "../../../hcl/jobspec/diagnostics.ts";
import { jsonObjectProblem, parseJson } from "../../../model/json.ts";
import { withoutBom } from "../../../model/text.ts";
import { asBag, type Bag, isBag } from "../../../model/value.ts";
import type { Job } from "../api.ts";

/** Go reads JSON keys in any case. Steppe reads these keys, so they need one spelling. */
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

/** The job in a text, with or without the `Job` wrapper, or else what is wrong. Nomad checks the rest. */
function read(text: string): Job | string {
  const problem = jsonObjectProblem(text);
  if (problem) return /^\s*[{[]/.test(text) ? problem : `${problem}. If it is HCL, leave json unset`;
  const job = unwrapped(text);
  const { ID } = job;
  if (typeof ID !== "string" || ID === "") return 'has no "ID", which a job in JSON needs';
  const wrong = ["Namespace", "Region", "Type"].find((key) => typeof (job[key] ?? "") !== "string");
  if (wrong) return `has a "${wrong}" that is not a string`;
  const groups = job.TaskGroups ?? [];
  if (!isListOfObjects(groups) || !groups.every(({ Tasks }) => isListOfObjects(Tasks ?? []))) {
    return 'must have "TaskGroups" and their "Tasks" as lists of objects';
  }
  // Nomad would never see such a count: Steppe would take it for unset, and send the live one.
  if (groups.some(({ Count }) => !Number.isInteger(Count ?? 0))) return 'has a "Count" that is not a whole number';
  return { ...job, ID };
}

/** What keeps a text from being a job in the API's JSON, worded to follow "jobspec". */
export function jsonJobProblem(text: string): string | undefined {
  const job = read(text);
  return typeof job === "string" ? job : undefined;
}

export function parseJsonJob(text: string): Job {
  const job = read(text);
  if (typeof job === "string") throw new JobspecError([`jobspec ${job}`]);
  return job;
}

/** Whether Go and browsers read this valid text as a job: it has neither a `Job` wrapper nor a BOM. */
export const isBareJsonJob = (text: string): boolean =>
  withoutBom(text) === text && !isBag(asBag(respell(parseJson(text))).Job);

/** Whether a text that is meant to be HCL is a job in the API's JSON. */
export const looksLikeJsonJob = (text: string): boolean => /^\s*\{/.test(text) && jsonJobProblem(text) === undefined;
