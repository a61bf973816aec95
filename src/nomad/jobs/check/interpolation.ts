/** The client fills in each `${…}` of a driver's `config`, and fails the task if it cannot. */
import { closestName } from "../../../model/suggest.ts";
import { typedDriver } from "../spec/drivers/index.ts";
import { type Finding, finding } from "./finding.ts";
import type { Task } from "./tasks.ts";

/** An escape, a variable, a shell's `${name:-default}` or `${name##pattern}`, or a directive. */
const SEQUENCE = /\$\$\{|%%\{|\$\{\s*([A-Za-z_][\w-]*)\s*\}|(\$\{\w+(?::[-=+?\d]|#))|%\{\s*([A-Za-z_]\w*)/g;
const DIRECTIVES = ["if", "else", "endif", "for", "endfor"];
/** HCL's own words, the roots of the node's values, and what Nomad and its hooks put into the environment. */
const ALWAYS_KNOWN = /^(true|false|null|attr|env|meta|node|secret)$|^(NOMAD|CONSUL|VAULT)_/;

/** The variables that a text of `config` reads by their plain names. After a directive, any may be skipped or bound. */
export function variablesIn(text: string): string[] {
  const sequences = [...text.matchAll(SEQUENCE)];
  return sequences.some(([, , , directive]) => directive) ? [] : sequences.flatMap(([, name]) => name ?? []);
}

export function checkInterpolations(task: Task): Finding[] {
  const { block, driver, hasEnvTemplate } = task;
  if (!typedDriver(driver)) return [];
  const env = block.get("Env").entries.map(([name]) => name);
  const known = new Set(env);
  // Other drivers' tasks also get the client's own environment, and a device's plugin adds to any.
  const isEnvKnown = driver === "docker" && !hasEnvTemplate && !block.get("Resources").get("Devices").isSet;

  return block.get("Config").strings.flatMap((part) => {
    for (const [, , shellSyntax, directive] of part.text.matchAll(SEQUENCE)) {
      if (shellSyntax) {
        const advice = "To leave it to a shell, Nomad must get $${, which HCL writes as $$${.";
        return [
          finding("error", part, `Nomad reads "\${…}" in config itself, and lacks a shell's operators`, { advice }),
        ];
      }
      if (directive && !DIRECTIVES.includes(directive)) {
        const advice = "To keep it as text, Nomad must get %%{, which HCL writes as %%%{.";
        return [finding("error", part, `Nomad reads "%{${directive}" in config as a directive`, { advice })];
      }
    }
    const unknown = isEnvKnown
      ? variablesIn(part.text).filter((one) => !ALWAYS_KNOWN.test(one) && !known.has(one))
      : [];
    return [...new Set(unknown)].map((name) =>
      finding("error", part, `Nomad fills in \${${name}} before the container starts, and the task's env lacks it`, {
        suggestion: closestName(name, env),
        advice: `Set it in env, or write $${name} to leave it to a shell.`,
      }),
    );
  });
}
