/** The variables of a pack and its dependencies: what they declare, and what the program sets them to. */

import type { Body } from "../../hcl/body.ts";
import { validationFunctions } from "../../hcl/functions.ts";
import { ANY, asType, convert, TYPE_SCOPE, type Type } from "../../hcl/types.ts";
import { asBool, asString } from "../../hcl/values.ts";
import { messageOf } from "../../model/errors.ts";
import { isBag, isZero } from "../../model/value.ts";
import { type Pack, withDependencies } from "./load.ts";

export interface Variable {
  readonly type: Type;
  readonly block: Body;
  /** The value is `undefined` while the variable is unset. A default of `null` sets it. */
  value: unknown;
  isSecret?: boolean;
}

/** A value for a variable, from `vars` or a file. A dependency's variable is named as `alias.variable`. */
export interface Setting {
  name: string;
  value: unknown;
  file?: string;
  isSecret?: boolean;
}

export type Variables = Map<Pack, Map<string, Variable>>;

export class PackError extends Error {
  constructor(problems: string[]) {
    super(
      problems.length === 1
        ? problems[0]
        : `the pack cannot be rendered:${problems.map((one) => `\n  - ${one}`).join("")}`,
    );
  }
}

/** Later settings win. Every wrong setting is reported at once. */
export function variablesOf(root: Pack, settings: Setting[], allowsUnset: boolean): Variables {
  const variables: Variables = new Map(withDependencies(root).map((pack) => [pack, declarationsIn(pack.variables)]));
  const problems: string[] = [];
  const collect = (work: () => void) => {
    try {
      work();
    } catch (error) {
      problems.push(messageOf(error));
    }
  };
  for (const setting of settings) collect(() => set(root, setting.name, setting, variables));
  if (problems.length > 0) throw new PackError(problems);

  for (const [{ path }, declared] of variables) {
    for (const [name, { value, block }] of declared) {
      const fullName = [...path.slice(1), name].join(".");
      if (value !== undefined)
        for (const rule of block.blocks("validation")) collect(() => validate(rule, fullName, name, value));
      else if (!allowsUnset)
        problems.push(`the variable "${fullName}" has no default; set it in vars, or set allowUnsetVars`);
    }
  }
  if (problems.length > 0) throw new PackError(problems);
  return variables;
}

function declarationsIn(file: Body): Map<string, Variable> {
  file.allowOnly("variable", "nomad_variable");
  return new Map(
    file.blocks("variable").map((block) => {
      block.allowOnly("type", "default", "description", "validation");
      const type = block.value("type", asType, TYPE_SCOPE) ?? ANY;
      // Packs rely on nomad-pack taking `{}` as the default of any object type.
      const isExempt = (value: unknown) =>
        isBag(value) &&
        isZero(value) &&
        type.kind === "object" &&
        Object.values(type.members).every(({ fallback }) => (fallback ?? null) === null);
      const value = block.value("default", (given) =>
        isExempt(given) ? given : convert(given, type, "default", "the default"),
      );
      return [block.label, { type, block, value }];
    }),
  );
}

/** `name` is what remains of the setting's name inside this pack. */
function set(pack: Pack, name: string, setting: Setting, variables: Variables): void {
  const { value, file, isSecret } = setting;
  const place = file ? `${file}: ${setting.name}` : `vars.${setting.name}`;
  const declared = variables.get(pack) ?? new Map<string, Variable>();
  const variable = declared.get(name);
  if (variable) {
    Object.assign(variable, { value: convert(value, variable.type, file ? "file" : "vars", place), isSecret });
    return;
  }
  const [first, ...rest] = name.split(".");
  // The older syntax also names the top pack.
  const inner = [...pack.dependencies, ...(pack.path.length === 1 ? [pack] : [])].find(
    ({ path }) => path.at(-1) === first,
  );
  if (inner && rest.length > 0) {
    set(inner, rest.join("."), setting, variables);
  } else if (inner && isBag(value)) {
    for (const [key, item] of Object.entries(value)) {
      set(inner, key, { ...setting, name: `${setting.name}.${key}`, value: item }, variables);
    }
  } else {
    const known = [...declared.keys()].join(", ") || "none";
    throw new Error(`${place} is not a variable of the pack "${pack.path.join(".")}" (it declares ${known})`);
  }
}

function validate(rule: Body, fullName: string, name: string, value: unknown): void {
  rule.allowOnly("condition", "error_message");
  const scope = { variables: { var: { [name]: value } }, functions: validationFunctions };
  const message = rule.value("error_message", asString);
  if (!rule.attributes.has("condition") || !message)
    throw rule.error("a validation needs a condition and an error_message");
  const refusal = `the variable "${fullName}" is not valid: ${message}`;
  let isValid: boolean | undefined;
  try {
    isValid = rule.value("condition", asBool, scope);
  } catch (error) {
    throw new Error(`${refusal} (${messageOf(error)})`);
  }
  if (!isValid) throw rule.error(refusal);
}
