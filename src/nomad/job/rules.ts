/** What can be said against a job's inputs without asking Nomad. */
import type { Log } from "../../model/context.ts";
import { isTooDeep, TOO_DEEP } from "../../model/limits.ts";
import { nestingProblem } from "./hcl/evaluate.ts";
import { isJsonSyntax } from "./hcl/text.ts";
import { jsonJobProblem, looksLikeJsonJob } from "./json.ts";

export function jobspecProblem(text: string): string | undefined {
  if (text.includes("\0")) return "holds NUL characters; if its file is saved as UTF-16, save it as UTF-8";
  if (!isJsonSyntax(text)) return nestingProblem(text);
  try {
    return isTooDeep(JSON.parse(text.trim())) ? TOO_DEEP : undefined;
  } catch {
    return nestingProblem(text);
  }
}

interface Checked {
  jobspec?: string;
  json: boolean;
  waitFor?: string;
  promote: boolean;
  runOnce: boolean;
  rerunIfDead: boolean;
}

export function inputProblems({ jobspec = "", json, waitFor, promote, runOnce, rerunIfDead }: Checked, log: Log) {
  if (!json && /<<-?[\w-]+\r\n/.test(jobspec)) {
    log.warn("The jobspec has CRLF line endings. Nomad keeps them inside heredocs, so scripts and templates get them.");
  }
  const problem = json && jobspec.trim() !== "" && jsonJobProblem(jobspec);
  return [
    jobspec.trim() === "" && "jobspec is required, and it cannot be empty",
    problem && `jobspec ${problem}`,
    !json && looksLikeJsonJob(jobspec) && "jobspec is a job in the API's JSON; set json to true",
    promote && (waitFor === "registered" || waitFor === "complete") && `promote cannot go with waitFor "${waitFor}"`,
    runOnce && rerunIfDead && "runOnce and rerunIfDead exclude each other",
  ];
}
