/** Reads the variable files of jobs and packs. */
import { jsonObjectProblem, parseJson } from "../model/json.ts";
import { MAX_HCL_BYTES } from "../model/limits.ts";
import { withoutBom } from "../model/text.ts";
import { asBag } from "../model/value.ts";
import { type Source, SourceError } from "../template/source.ts";
import { parsing } from "./body.ts";
import { compile } from "./expression.ts";
import type { Expression } from "./scope.ts";
import { childrenOf } from "./syntax.ts";
import { isJsonSyntax, literal } from "./text.ts";

export interface Setting {
  /** The variable's name, which in a pack may have dots. */
  readonly name: string;
  /** The value as HCL. */
  readonly text: string;
  readonly value: Expression;
}

const LEADING_COMMENTS = /^(?:\s*(?:(?:#|\/\/)[^\n]*\n|\/\*.*?\*\/))+/s;

/** A file is JSON if it starts with a brace, after any comments. `isChecked` is for one that was made from others. */
export async function readVariableFile({ name, text: saved }: Source, { isChecked = false } = {}): Promise<Setting[]> {
  const text = withoutBom(saved);
  const json = text.replace(LEADING_COMMENTS, (comments) => comments.replace(/[^\n]/g, " "));
  if (isJsonSyntax(json)) {
    const problem = jsonObjectProblem(json);
    if (problem) throw new Error(`${name} ${problem}`);
    return Object.entries(asBag(parseJson(json))).map(([name, value]) => ({
      name,
      get text() {
        return literal(value);
      },
      value: () => value,
    }));
  }
  if (!isChecked && Buffer.byteLength(text) > MAX_HCL_BYTES) {
    throw new Error(`${name} is larger than the limit of 2 MiB for a variable file in HCL; JSON may have 16 MiB`);
  }

  // Only the keys of an object can have dots.
  const wrapped = { name, text: `v={\n${text}\n}`, linesBefore: 1 };
  const advice = 'a variable file holds only lines such as name = "value"';
  return parsing({ name, text }, wrapped, advice, (root) => {
    const object = root.descendantsOfType("object")[0];
    if (object?.endIndex !== wrapped.text.length) {
      throw new SourceError(wrapped, (object?.endIndex ?? 1) - 1, `unexpected "}"; ${advice}`);
    }
    return childrenOf(object, "object_elem").map((setting) => {
      const nodes = childrenOf(setting, "expression");
      const [key = "", value = ""] = nodes.map(({ startIndex, endIndex }) => wrapped.text.slice(startIndex, endIndex));
      return { name: key.replaceAll('"', ""), text: value, value: compile(nodes[1], wrapped) };
    });
  });
}
