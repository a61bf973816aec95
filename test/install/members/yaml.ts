import { stringify } from "yaml";
import { projectName } from "../../../scripts/pulumi/project.ts";
import { Code } from "../../../src/model/syntax.ts";
import { type Bag, isBag, mapValues } from "../../../src/model/value.ts";
import type { Language } from "./program.ts";

const reference = (path: string) => `\${${path}}`;

function plain(value: unknown): unknown {
  if (value instanceof Code) return value.text;
  if (typeof value === "string") return value.replaceAll("${", () => "$${");
  if (Array.isArray(value)) return value.map(plain);
  return isBag(value) ? mapValues(value, plain) : value;
}

/** The YAML host 1.36 calls a function without waiting for its `dependsOn`, so one argument is made to wait instead. */
function waitingFor(after: string[], args: Bag): Bag {
  const [key] = Object.keys(args);
  const ids = after.map((resource) => reference(`${resource}.id`));
  return after.length > 0 ? { ...args, [key]: { "fn::select": [0, [args[key], ...ids]] } } : args;
}

export const yaml: Language = {
  path: (variable, _, path) => reference(`${variable}.${path}`),
  provider: (variable, pkg, properties) => ({
    resources: { [variable]: { type: `pulumi:providers:${pkg}`, properties } },
  }),
  member(variable, { pkg, name, isFunction }, given, provider, after) {
    const [token, options] = [`${pkg}:${name}`, { provider: reference(provider), dependsOn: after.map(reference) }];
    return isFunction
      ? {
          variables: {
            [variable]: { "fn::invoke": { function: token, arguments: waitingFor(after, plain(given)), options } },
          },
        }
      : { resources: { [variable]: { type: token, name: "member", properties: plain(given), options } } };
  },
  whole: (parts, results) =>
    stringify({
      name: projectName,
      runtime: "yaml",
      resources: Object.assign({}, ...parts.map(({ resources }) => resources)),
      variables: Object.assign({}, ...parts.map(({ variables }) => variables)),
      // YAML cannot test a value, so it exports each as JSON text.
      outputs: Object.fromEntries(
        results.map(({ key, outputs }) => [key, outputs.map((output) => ({ "fn::toJSON": output }))]),
      ),
    }),
};
