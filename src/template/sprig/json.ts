import { deeper, joined, LimitError } from "../budget.ts";
import { codePointOf, hex, isStrayByte, sequenceOr, toText } from "../bytes.ts";
import { type Functions, fail, fn } from "../function.ts";
import { fromData, integerOf, isDict, isList, Struct, sortedEntries, type Value } from "../values.ts";
import { withMustForms } from "./must.ts";

interface Style {
  indent?: string;
  keepsHtml?: boolean;
}

const SPECIAL = sequenceOr('[\\0-\\x1f"\\\\<>&\\x80-\\xff]');

function stringOf(bytes: string, { keepsHtml }: Style): string {
  const body = bytes.replace(SPECIAL, (character) => {
    if (isStrayByte(character)) return "\\ufffd";
    const code = codePointOf(character);
    if (code === 0x2028 || code === 0x2029 || (!keepsHtml && "<>&".includes(character))) return `\\u${hex(code, 4)}`;
    return JSON.stringify(character).slice(1, -1);
  });
  return `"${body}"`;
}

/** JSON as Go writes it: with sorted keys, and with `<`, `>` and `&` escaped. */
export function toJson(value: Value, style: Style = {}, depth = 0): string {
  const next = deeper(depth);
  if (value instanceof Struct) return toJson(value.plain(), style, depth);
  if (typeof value === "string") return stringOf(value, style);
  if (typeof value === "number" && !Number.isFinite(value)) fail(`JSON has no ${value}`);
  if (!isList(value) && !isDict(value)) return Object.is(value, -0) ? "-0" : `${integerOf(value) ?? value}`;
  if (value.isNil) return "null";

  const lineAt = (level: number) => (style.indent ? `\n${style.indent.repeat(level)}` : "");
  const colon = style.indent ? ": " : ":";
  const body = isList(value)
    ? joined(value, ",", (item) => lineAt(next) + toJson(item, style, next))
    : joined(
        sortedEntries(value),
        ",",
        ([key, item]) => lineAt(next) + stringOf(key, style) + colon + toJson(item, style, next),
      );
  const inside = body && body + lineAt(depth);
  return isList(value) ? `[${inside}]` : `{${inside}}`;
}

function fromJson(bytes: string, otherwise: () => Value): Value {
  try {
    return fromData(JSON.parse(toText(bytes)), Number);
  } catch (error) {
    if (error instanceof LimitError) throw error;
    return otherwise();
  }
}

export const jsonFunctions: Functions = {
  fromJson: fn(["string"], (text) => fromJson(text, () => null)),
  mustFromJson: fn(["string"], (text) => fromJson(text, () => fail("the text is not valid JSON"))),
  ...withMustForms({
    toJson: fn(["any"], (value) => toJson(value)),
    toPrettyJson: fn(["any"], (value) => toJson(value, { indent: "  " })),
    toRawJson: fn(["any"], (value) => toJson(value, { keepsHtml: true })),
  }),
};
