import { toText } from "../bytes.ts";
import { type Functions, fail, fn, variadic } from "../function.ts";
import { deepEqual, isDict, isList, isTrue, Struct, typeOf, type Value } from "../values.ts";

function kindOf(value: Value): string {
  if (value === null) return "invalid";
  if (value instanceof Struct) return value.type.startsWith("*") ? "ptr" : "struct";
  return isList(value) ? "slice" : isDict(value) ? "map" : typeOf(value);
}

/** Defaults, conditions and the tests of a value's type. */
export const defaultFunctions: Functions = {
  default: variadic(["any"], "any", (fallback, [given = null]) => (isTrue(given) ? given : fallback)),
  empty: fn(["any"], (value) => !isTrue(value)),
  coalesce: variadic([], "any", (values) => values.find(isTrue) ?? null),
  all: variadic([], "any", (values) => values.every(isTrue)),
  any: variadic([], "any", (values) => values.some(isTrue)),
  ternary: fn(["any", "any", "bool"], (yes, no, condition) => (condition ? yes : no)),
  fail: fn(["string"], (message) => fail(toText(message))),

  typeOf: fn(["any"], typeOf),
  typeIs: fn(["string", "any"], (type, value) => typeOf(value) === type),
  typeIsLike: fn(["string", "any"], (type, value) => [type, `*${type}`].includes(typeOf(value))),
  kindOf: fn(["any"], kindOf),
  kindIs: fn(["string", "any"], (kind, value) => kindOf(value) === kind),
  deepEqual: fn(["any", "any"], deepEqual),
};
