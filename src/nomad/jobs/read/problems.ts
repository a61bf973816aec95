/** The checks of a job's inputs that need no server. */

import { nestingProblem } from "../../../hcl/nesting.ts";
import { isJsonSyntax } from "../../../hcl/text.ts";
import type { Log } from "../../../model/context.ts";
import { isTooDeep, TOO_DEEP } from "../../../model/limits.ts";
import { isZero } from "../../../model/value.ts";
import { jsonJobProblem, looksLikeJsonJob } from "./json.ts";

export function jobspecProblem(text: string): string | undefined {
  if (text.includes("\0")) return "holds NUL characters; if its file is saved as UTF-16, save it as UTF-8";
  if (/^[^\s{}"]+\.(nomad|hcl|json)$/.test(text)) return "looks like the name of a file; give the file's text instead";
  if (text.includes("\r") && !text.includes("\n") && !isJsonSyntax(text))
    return "has CR line endings; save it with LF or CRLF";
  if (!isJsonSyntax(text)) return nestingProblem(text);
  try {
    return isTooDeep(JSON.parse(text.trim())) ? TOO_DEEP : undefined;
  } catch {
    return nestingProblem(text);
  }
}

/** A line that sets nothing and is no comment is a path. */
export const varFileProblem = (text: string): string | undefined =>
  /^(?!#|\/[/*])[^\n="{\0]+$/.test(text.trim()) || /^[^\s"{]+\.(hcl|json)$/.test(text.trim())
    ? "looks like the path of a variable file, as a Pack takes it; a Job takes the file's text"
    : jobspecProblem(text);

interface Checked {
  jobspec?: string;
  spec?: object;
  json: boolean;
  hcl2?: { vars?: object; varFiles?: string[] };
  waitFor?: string;
  promote: boolean;
  runOnce: boolean;
  rerunIfDead?: boolean;
}

export function inputProblems(inputs: Checked, log: Log) {
  const { jobspec = "", spec, json, hcl2, waitFor, promote, runOnce, rerunIfDead } = inputs;
  if (!json && /<<-?[\w-]+\r\n/.test(jobspec)) {
    log.warn("The jobspec has CRLF line endings. Nomad keeps them inside heredocs, so scripts and templates get them.");
  }
  const problem = json && jobspec.trim() !== "" && jsonJobProblem(jobspec);
  return [
    (jobspec.trim() === "") === !spec && "exactly one of jobspec and spec is required, and it cannot be empty",
    spec &&
      (json || !isZero(hcl2?.vars) || !isZero(hcl2?.varFiles)) &&
      "json, hcl2.vars and hcl2.varFiles are for a jobspec, and cannot go with spec",
    problem && `jobspec ${problem}`,
    !json && looksLikeJsonJob(jobspec) && "jobspec is a job in the API's JSON; set json to true",
    promote && (waitFor === "registered" || waitFor === "complete") && `promote cannot go with waitFor "${waitFor}"`,
    runOnce && rerunIfDead && "runOnce and rerunIfDead exclude each other",
  ];
}
