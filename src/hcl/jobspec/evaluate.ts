import { messageOf } from "../../model/errors.ts";
import { parseJson } from "../../model/json.ts";
import { MAX_TEXT_BYTES } from "../../model/limits.ts";
import { lineCount, located, offsetAt, positionAt } from "../../model/position.ts";
import { withoutBom } from "../../model/text.ts";
import { asBag, asList, type Bag, isZero } from "../../model/value.ts";
import { isJsonSyntax } from "../text.ts";
import { localsBehind, schedule } from "./dependencies.ts";
import { type Diagnostic, diagnosticsIn, JobspecError } from "./diagnostics.ts";
import { callFilesystem, filesystemFunctions } from "./filesystem.ts";
import { type Call, type Outline, outlineOf } from "./outline.ts";
import { type Request, Rewrite } from "./rewrite.ts";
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
  /** Where the filesystem functions start from. Without it they are off. */
  readonly directory: string | undefined;
}

const RANDOM_FUNCTIONS = ["uuidv4", "bcrypt"];
const MAX_ROUNDS = 100;

const mentions = (text: string, names: readonly string[]) => new RegExp(`\\b(${names.join("|")})\\s*\\(`).test(text);

export const mayReadFiles = (text: string): boolean => mentions(text, filesystemFunctions);

/** Whether two evaluations of this jobspec can differ although nothing changed. */
export async function isRandom(text: string): Promise<boolean> {
  if (!mentions(text, RANDOM_FUNCTIONS)) return false;
  return isJsonSyntax(text) || (await outlineOf(text, RANDOM_FUNCTIONS)).calls.length > 0;
}

/** The job that the Nomad CLI would make of a jobspec and its variables, with all that it read from disk. */
export async function evaluate<Job extends Bag>(hcl: Hcl, parse: Parse<Job>) {
  const text = withoutBom(hcl.text);
  const outline = await outlineIfNeeded(text, !isZero(hcl.vars) || !isZero(hcl.fileVariables));
  const evaluation = new Evaluation({ ...hcl, text }, outline, parse);
  return { job: await evaluation.run(), read: evaluation.read.sort(), assignments: evaluation.variables.assignments };
}

async function outlineIfNeeded(text: string, hasVariables: boolean): Promise<Outline> {
  const nothing: Outline = { complete: true, variables: new Map(), declarations: [], locals: new Map(), calls: [] };
  const usesFiles = mayReadFiles(text);
  if (!usesFiles && !hasVariables) return nothing;
  if (!isJsonSyntax(text)) return outlineOf(text, filesystemFunctions);
  if (usesFiles) throw new JobspecError(["filesystem functions cannot be evaluated in HCL's JSON syntax"]);
  try {
    return { ...nothing, variables: kindsInJsonSyntax(parseJson(text)) };
  } catch {
    return { ...nothing, complete: false };
  }
}

class Evaluation<Job extends Bag> {
  readonly read: string[] = [];
  readonly #hcl: Hcl;
  readonly #outline: Outline;
  readonly #parse: Parse<Job>;
  readonly variables: VariableFile;
  readonly #rewrite: Rewrite;

  constructor(hcl: Hcl, outline: Outline, parse: Parse<Job>) {
    this.#hcl = hcl;
    this.#outline = outline;
    this.#parse = parse;
    this.variables = variableFile(hcl.vars, hcl.fileVariables ?? [], outline.variables);
    this.#rewrite = new Rewrite(hcl.text, hcl.directory === undefined ? [] : outline.calls);
  }

  async run(): Promise<Job> {
    const { rounds, rest } = schedule(this.#outline);
    const { vars, fileVariables = [] } = this.#hcl;
    const problems = [
      ...(await variableProblems(vars, fileVariables, this.#outline.variables)),
      ...this.#refusals(rest),
    ];
    if (problems.length > 0) throw new JobspecError(this.#outline.complete ? problems : await this.#syntax(problems));

    const unprobed: Call[] = [];
    for (const round of this.#hcl.directory === undefined ? [] : rounds) unprobed.push(...(await this.#probe(round)));
    const job = await this.#parseUntilAnswered();
    const unseen = this.#refusals(unprobed);
    if (unseen.length > 0) throw new JobspecError(unseen);
    return job;
  }

  /** The calls that would come out wrong in silence. `late` are those whose arguments are not known beforehand. */
  #refusals(late: readonly Call[]): string[] {
    return this.#outline.calls.flatMap((call) => {
      const refuse = (reason: string) => [this.#at(call, `${call.name}() ${reason}`)];
      if (this.#hcl.directory === undefined) {
        return call.guarded ? refuse("needs hcl2.allowFs; without it, try() or can() would hide the failure") : [];
      }
      if (call.expands) return refuse('cannot take its arguments with "..."; write them out');
      if (!call.guarded || !late.includes(call)) return [];
      return refuse("inside try() or can() cannot depend on an iterator; guard it with fileexists() instead");
    });
  }

  /** What the grammar misread is better explained by Nomad, if it is a syntax error. */
  async #syntax(problems: string[]): Promise<string[]> {
    const result = await this.#parse(this.#hcl.text, "");
    const found = "refusal" in result ? diagnosticsIn(result.refusal) : [];
    if (found.length === 0 || found.some(({ message }) => message.startsWith("Unset variable"))) return problems;
    return found.map(({ position, message }) => (position ? located(position, message) : message));
  }

  /** Learns the arguments of these calls from a stub job, and settles them. Gives the calls if the stub is refused. */
  async #probe(calls: Call[]): Promise<Call[]> {
    const { text } = this.#hcl;
    const stub = [
      ...this.#outline.declarations.map(({ start, end }) => text.slice(start, end)),
      "locals {",
      ...localsBehind(this.#outline, calls).map(([name, local]) => `${name} = ${this.#rewrite.render(local)}`),
      '}\njob "probe" {\nmeta = {',
      // Arguments that fail here fail in the job too, where the error has its place.
      ...calls.map((call, index) => `call${index} = try(${this.#rewrite.keyOf(call)}, "")`),
      "}\n}\n",
    ];
    const result = await this.#parse(stub.join("\n"), this.variables.text);
    if ("refusal" in result) return calls;
    for (const [index, call] of calls.entries()) {
      const key = String(asBag(result.job.Meta)[`call${index}`] ?? "");
      if (key) this.#rewrite.settle({ call, key }, await this.#run({ call, key }));
    }
    return [];
  }

  async #parseUntilAnswered(): Promise<Job> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const rendered = this.#rewrite.render();
      if (Buffer.byteLength(rendered) > 6 * MAX_TEXT_BYTES) break;
      // Errors in the variables carry the jobspec's file name, so only their lines can tell them apart.
      const padding = this.variables.text ? lineCount(rendered) : 0;
      const result = await this.#parse(rendered, "\n".repeat(padding) + this.variables.text);
      if ("job" in result) return result.job;

      const found = diagnosticsIn(result.refusal);
      const requests = found.flatMap(({ message }) => this.#rewrite.requestIn(message) ?? []);
      const fresh = requests.filter((request) => !this.#rewrite.answerTo(request));
      if (fresh.length === 0) throw new JobspecError([...new Set(found.map((one) => this.#explain(one, rendered)))]);
      for (const request of fresh) this.#rewrite.answer(request, await this.#run(request));
    }
    throw new JobspecError(["it reads more files than can be sent to Nomad; fetch large ones with an artifact block"]);
  }

  async #run({ call, key }: Request) {
    const args = asList(parseJson(Buffer.from(key, "base64").toString()));
    try {
      const value = await callFilesystem(call.name, args, this.#hcl.directory ?? ".");
      this.read.push(`${key} ${value}`);
      return { value };
    } catch (error) {
      return { failure: messageOf(error) };
    }
  }

  #explain({ position, message }: Diagnostic, rendered: string): string {
    const request = this.#rewrite.requestIn(message);
    const answer = request && this.#rewrite.answerTo(request);
    if (answer && "failure" in answer) return this.#at(request.call, `${request.call.name}(): ${answer.failure}`);
    const advised = message
      .replace("filesystem function disabled.", "$& Set hcl2.allowFs to allow it.")
      .replace(/^(Unset variable "[^"]*").*/s, "$1; give it a value in hcl2.vars or hcl2.varFiles, or a default");
    if (!position) return advised;
    const origin = this.variables.originAt(position.line - lineCount(rendered));
    if (origin) return `${origin}: ${advised}`;
    return located(positionAt(this.#hcl.text, this.#rewrite.originalOffset(offsetAt(rendered, position))), advised);
  }

  #at(call: Call, message: string): string {
    return located(positionAt(this.#hcl.text, call.start), message);
  }
}
