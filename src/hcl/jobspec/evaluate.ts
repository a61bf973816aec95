import { parseJson } from "../../model/json.ts";
import { MAX_TEXT_BYTES } from "../../model/limits.ts";
import { lineCount, located, offsetAt, positionAt } from "../../model/position.ts";
import { withoutBom } from "../../model/text.ts";
import { type Bag, isZero } from "../../model/value.ts";
import { isJsonSyntax } from "../text.ts";
import { type Diagnostic, diagnosticsIn, JobspecError } from "./diagnostics.ts";
import { FILESYSTEM_FUNCTIONS, type Filesystem } from "./filesystem.ts";
import { type Call, type Outline, outlineOf } from "./outline.ts";
import { type Answers, Rewrite } from "./rewrite.ts";
import {
  type Assignment,
  kindsInJsonSyntax,
  type VariableFile,
  type Vars,
  variableFile,
  variableProblems,
} from "./variables.ts";

/** Nomad's parse endpoint. */
export type Parse<Job> = (hcl: string, variables: string) => Promise<{ job: Job } | { refusal: string }>;

interface Hcl {
  readonly text: string;
  readonly vars: Vars;
  readonly fileVariables?: readonly Assignment[];
  /** Without a filesystem, the filesystem functions are off. */
  readonly filesystem: Filesystem | undefined;
}

const RANDOM_FUNCTIONS = ["uuidv4", "bcrypt"];

const mentions = (text: string, names: readonly string[]) => new RegExp(`\\b(${names.join("|")})\\s*\\(`).test(text);

export const mayReadFiles = (text: string): boolean => mentions(text, FILESYSTEM_FUNCTIONS);

/** Whether two evaluations of this jobspec can differ although nothing changed. */
export async function isRandom(text: string): Promise<boolean> {
  if (!mentions(text, RANDOM_FUNCTIONS)) return false;
  return isJsonSyntax(text) || (await outlineOf(text, RANDOM_FUNCTIONS)).calls.length > 0;
}

/** The job that the Nomad CLI would make of a jobspec and its variables, with all that it read from disk. */
export async function evaluate<Job extends Bag>(hcl: Hcl, parse: Parse<Job>) {
  const { vars, fileVariables = [], filesystem } = hcl;
  const text = withoutBom(hcl.text);
  const outline = await outlineIfNeeded(text, !isZero(vars) || !isZero(fileVariables));
  const variables = variableFile(vars, fileVariables, outline.variables);
  const { answers, read } =
    filesystem && outline.calls.length > 0
      ? await (await import("./file-calls.ts")).runFileCalls(text, variables.text, filesystem)
      : { answers: new Map<number, Answers>(), read: [] };

  const refused = filesystem
    ? outline.calls.map((call) => [call, answers.get(call.start)?.refusal] as const)
    : hiddenCalls(outline.calls);
  const problems = [
    ...(await variableProblems(vars, fileVariables, outline.variables)),
    ...refused.flatMap(([call, reason]) =>
      reason ? located(positionAt(text, call.start), `${call.name}() ${reason}`) : [],
    ),
  ];
  if (problems.length > 0) throw new JobspecError((!outline.complete && (await syntaxErrors(text, parse))) || problems);

  const rewrite = new Rewrite(text, filesystem ? outline.calls : [], answers);
  if (Buffer.byteLength(rewrite.text) > 6 * MAX_TEXT_BYTES) {
    throw new JobspecError(["it reads more files than can be sent to Nomad; fetch large ones with an artifact block"]);
  }
  // Errors in the variables carry the jobspec's file name, so only their lines can tell them apart.
  const result = await parse(rewrite.text, variables.text && "\n".repeat(lineCount(rewrite.text)) + variables.text);
  if ("job" in result) return { job: result.job, read, assignments: variables.assignments };
  const found = diagnosticsIn(result.refusal).map((one) => explain(one, { text, rewrite, answers, variables }));
  throw new JobspecError([...new Set(found)]);
}

async function outlineIfNeeded(text: string, hasVariables: boolean): Promise<Outline> {
  const nothing: Outline = { complete: true, variables: new Map(), calls: [] };
  const usesFiles = mayReadFiles(text);
  if (!usesFiles && !hasVariables) return nothing;
  if (!isJsonSyntax(text)) return outlineOf(text, FILESYSTEM_FUNCTIONS);
  if (usesFiles) throw new JobspecError(["filesystem functions cannot be evaluated in HCL's JSON syntax"]);
  try {
    return { ...nothing, variables: kindsInJsonSyntax(parseJson(text)) };
  } catch {
    return { ...nothing, complete: false };
  }
}

/** Without a filesystem, a call inside `try` would fail silently. */
const hiddenCalls = (calls: readonly Call[]) =>
  calls
    .filter(({ guarded }) => guarded)
    .map((call): [Call, string] => [call, "needs hcl2.allowFs; without it, try() or can() would hide the failure"]);

/** If the grammar could not read the text because of a syntax error, Nomad explains that better. */
async function syntaxErrors(text: string, parse: Parse<unknown>): Promise<string[] | undefined> {
  const result = await parse(text, "");
  const found = "refusal" in result ? diagnosticsIn(result.refusal) : [];
  if (found.length === 0 || found.some(({ message }) => message.startsWith("Unset variable"))) return undefined;
  return found.map(({ position, message }) => (position ? located(position, message) : message));
}

interface Sent {
  readonly text: string;
  readonly rewrite: Rewrite;
  readonly answers: ReadonlyMap<number, Answers>;
  readonly variables: VariableFile;
}

/** Gives one of Nomad's findings its place in the user's own text. */
function explain({ position, message }: Diagnostic, { text, rewrite, answers, variables }: Sent): string {
  const advised = message
    .replace("filesystem function disabled.", "$& Set hcl2.allowFs to allow it.")
    .replace(/^(Unset variable "[^"]*").*/s, "$1; give it a value in hcl2.vars or hcl2.varFiles, or a default");
  if (!position) return advised;
  const input = variables.originAt(position.line - lineCount(rewrite.text));
  if (input) return `${input}: ${advised}`;
  const { offset, call } = rewrite.origin(offsetAt(rewrite.text, position));
  if (!call) return located(positionAt(text, offset), advised);
  const { failure, badArguments } = answers.get(call.start) ?? {};
  const reason =
    failure ?? badArguments ?? "Steppe and Nomad do not agree on its arguments; write the path more plainly";
  return located(positionAt(text, offset), `${call.name}(): ${reason}`);
}
