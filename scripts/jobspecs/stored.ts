/** Jobs as Nomad stores them, and how two of them differ. */
import { parseJson, stringifyJson } from "../../src/model/json.ts";
import { formatPath, type Path } from "../../src/model/path.ts";
import { asBag, type Bag, isBag } from "../../src/model/value.ts";
import type { NomadAgent } from "../agents/index.ts";

export interface Address {
  id: string;
  namespace: string;
}

const pathOf = ({ id, namespace }: Address) =>
  `/v1/job/${encodeURIComponent(id)}?namespace=${encodeURIComponent(namespace)}`;

export const addressOf = (job: Bag): Address => ({ id: String(job.ID), namespace: String(job.Namespace || "default") });

/** Unlike `agent.api`, it keeps every digit of a large integer. */
export async function exchange(agent: NomadAgent, method: string, path: string, body?: unknown): Promise<Bag> {
  const response = await agent.fetch(method, path, body && stringifyJson(body));
  const text = await response.text();
  if (!response.ok) throw new Error(text.trim());
  return asBag(parseJson(text));
}

export const read = (agent: NomadAgent, address: Address) => exchange(agent, "GET", pathOf(address));

export const purge = (agent: NomadAgent, address: Address) =>
  exchange(agent, "DELETE", `${pathOf(address)}&purge=true`);

/** What Nomad stores for a job that it has not seen before. The job is purged again. */
export async function storedAfresh(agent: NomadAgent, job: Bag): Promise<Bag> {
  await exchange(agent, "POST", "/v1/jobs", { Job: job });
  const stored = await read(agent, addressOf(job));
  await purge(agent, addressOf(job));
  return stored;
}

/** What differs from one registration of a job to the next. */
const INCIDENTAL = [
  /^(SubmitTime|Version|Status|(Create|Modify|JobModify)Index)$/,
  /\.Scaling(Policies\[\d+\])?\.(ID|CreateIndex|ModifyIndex)$/,
];

/** A line for each value that is not the same. Even null and an empty list differ, as they do for Nomad. */
export function differences(expected: unknown, actual: unknown, path: Path = []): string[] {
  if (Array.isArray(expected) && Array.isArray(actual)) {
    const length = Math.max(expected.length, actual.length);
    return Array.from({ length }, (_, index) => differences(expected[index], actual[index], [...path, index])).flat();
  }
  if (isBag(expected) && isBag(actual)) {
    const keys = Object.keys({ ...expected, ...actual });
    return keys.flatMap((key) => differences(expected[key], actual[key], [...path, key]));
  }
  if (expected === actual || INCIDENTAL.some((pattern) => pattern.test(formatPath(path)))) return [];
  return [`${formatPath(path)} is ${stringifyJson(actual)}, not ${stringifyJson(expected)}`];
}
