/** The mistakes in a template that show without asking any server. */

import { closestName } from "../../../model/suggest.ts";
import { counted } from "../../../model/text.ts";
import { SourceError } from "../../../template/source.ts";
import type { TemplateFile } from "../../../template/syntax.ts";
import type { Call } from "../../../template/task/calls.ts";
import { sprigNames, TASK_FUNCTIONS } from "../../../template/task/functions.ts";
import { errorIfTypo, type Finding, finding } from "./finding.ts";
import type { Part } from "./part.ts";
import type { Task, Template } from "./tasks.ts";

const OTHER_DELIMITERS = "If these braces are for another program, give the template other delimiters.";

export async function checkTemplates(task: Task): Promise<Finding[]> {
  const findings = await Promise.all(task.templates.map((template) => checkTemplate(template, task)));
  return findings.flat();
}

async function checkTemplate({ block, data, parsed, calls }: Template, task: Task): Promise<Finding[]> {
  if (parsed instanceof SourceError) {
    const advice = /is not declared$/.test(parsed.reason) ? OTHER_DELIMITERS : undefined;
    return [finding("error", data, `the template does not parse: ${parsed.reason}`, { offset: parsed.offset, advice })];
  }
  const others = calls.filter(({ name }) => !TASK_FUNCTIONS.has(name));
  const sprig = others.length > 0 ? await sprigNames() : new Set<string>();
  const unknown = Map.groupBy(others, ({ name }) => name).values();
  return [
    ...[...unknown].flatMap(([first]) => (first && !sprig.has(first.name) ? unknownFunction(data, first, sprig) : [])),
    ...calls.flatMap((call) => checkArguments(data, call)),
    ...checkVault(data, calls, task),
    ...(block.get("Envvars").isSet ? checkEnvLines(data, parsed) : []),
  ];
}

function unknownFunction(data: Part, { name, at }: Call, sprig: Set<string>): Finding {
  const prefixed = `sprig_${name}`;
  const suggestion = sprig.has(prefixed) ? prefixed : closestName(name, [...TASK_FUNCTIONS.keys(), ...sprig]);
  const advice = `The task fails to start, unless its client is newer than Nomad 1.11 and has it. ${OTHER_DELIMITERS}`;
  const details = { offset: at, suggestion, advice };
  return finding(errorIfTypo(suggestion), data, `a task's template has no function "${name}"`, details);
}

function checkArguments(data: Part, { name, args, at, isConditional }: Call): Finding[] {
  const wanted = TASK_FUNCTIONS.get(name);
  if (wanted === undefined || wanted === args.length) return [];
  const message = `${name} takes ${counted(wanted, "argument")}, but gets ${args.length}`;
  const advice = args.length > wanted ? "Put a call that is an argument in parentheses." : undefined;
  return [finding(isConditional ? "warning" : "error", data, message, { offset: at, advice })];
}

function checkVault(data: Part, calls: readonly Call[], { block }: Task): Finding[] {
  const call = calls.find(({ name, isConditional }) => /^(secrets?|pkiCert)$/.test(name) && !isConditional);
  // An empty `vault` block counts.
  if (!call || block.get("Vault").value) return [];
  const details = { offset: call.at, advice: "Add one, so that the task gets a Vault token." };
  return [finding("warning", data, "the template reads from Vault, but the task has no vault block", details)];
}

/** Looks at the lines that every render has. The client kills a task whose environment it cannot read. */
function checkEnvLines(data: Part, { body }: TemplateFile): Finding[] {
  for (const node of body) {
    if (node.kind !== "text") continue;
    let offset = node.at;
    for (const [index, line] of node.bytes.split(/(?<=\n)/).entries()) {
      const isWhole = line.endsWith("\n") || node === body.at(-1);
      const isWrong = /^\s*[\w.]+:\s/.test(line) || (isWhole && /^\s*\w[^=]*$/.test(line));
      if ((index > 0 || node.at === 0) && isWrong) {
        return [finding("error", data, "each line of a template with env must be NAME=value", { offset })];
      }
      offset += Buffer.from(line, "latin1").toString().length;
    }
  }
  return [];
}
