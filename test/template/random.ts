import * as fc from "fast-check";
import { data } from "./cases.ts";

const oneOf = (text: string) => fc.constantFrom(...text.split(" "));
const spaced = (...parts: (fc.Arbitrary<string> | string)[]) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((words) => words.join(" "));
const call = (...parts: (fc.Arbitrary<string> | string)[]) => spaced(...parts).map((text) => `(${text})`);

const text = fc
  .string({ unit: fc.constantFrom(...'abAB12 _-.,/"\\<é😀\n'), maxLength: 8 })
  .map((one) => JSON.stringify(one));
const small = fc.integer({ min: -1, max: 9 }).map(String);
const float = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true, min: -1e25, max: 1e25 }).map((number) => number.toExponential()),
  fc.integer({ min: -9999, max: 9999 }).map((number) => (number / 8).toFixed(3)),
);
const layout = fc
  .tuple(
    fc.constantFrom("", "", "-", "+", "0", " "),
    fc.constantFrom("", "", "7"),
    fc.constantFrom("", "", ".0", ".2"),
    oneOf("v v s d q f e g t T"),
  )
  .map((parts) => `"%${parts.join("")}"`);

const { template } = fc.letrec<
  Record<"string" | "int" | "list" | "dict" | "bool" | "any" | "node" | "template", string>
>((tie) => {
  const [string, int, list, dict, bool, any, body] = [
    tie("string"),
    tie("int"),
    tie("list"),
    tie("dict"),
    tie("bool"),
    tie("any"),
    tie("template"),
  ];
  const value = (...choices: fc.Arbitrary<string>[]) => fc.oneof({ maxDepth: 4, depthIdentifier: "value" }, ...choices);
  const action = (...parts: (fc.Arbitrary<string> | string)[]) =>
    spaced(oneOf("[[ [[ [[-"), ...parts, oneOf("]] ]] -]]"));
  // A dict that held itself would overflow the stack of the Go program.
  const item = fc.oneof(small, text, oneOf("nil false"), dict, call("deepCopy", list));
  return {
    string: value(
      fc.oneof(text, oneOf("$.name $.text $.empty")),
      call(
        oneOf("upper lower title trim b64enc sha1sum base dir clean ext regexQuoteMeta"),
        fc.oneof(text, call("toJson", any)),
      ),
      call(oneOf("snakecase kebabcase"), text),
      call(oneOf("quote squote cat print println"), any, any),
      call(oneOf("toJson toPrettyJson toRawJson toString typeOf kindOf"), any),
      call(oneOf("repeat indent nindent wrap abbrev trunc"), small, string),
      call(oneOf("trimPrefix trimSuffix"), string, string),
      call("replace", text, text, string),
      call("printf", layout, any),
      call("join", text, any),
    ),
    int: value(
      fc.oneof(small, oneOf("$.count $.zero")),
      call("len", fc.oneof(string, list, dict)),
      call(oneOf("add add sub sub mul mul div mod max min"), int, fc.oneof(int, text)),
    ),
    list: value(
      oneOf("$.tags $.mixed $.nothing $.nested.inner.list"),
      call("list", any, any),
      call(oneOf("rest initial reverse uniq compact sortAlpha toStrings"), list),
      call(oneOf("append prepend without"), list, any),
      call("concat", list, list),
      call("splitList", text, string),
      call("until", small),
    ),
    dict: value(
      oneOf("(deepCopy\t$.env) (deepCopy\t$.nested) dict"),
      call("dict", oneOf('"a" "inner"'), item, text, item),
      call(oneOf("merge mergeOverwrite"), dict, dict),
      call(oneOf("pick omit unset"), dict, oneOf('"a" "inner"')),
    ),
    bool: value(
      oneOf("true false $.yes"),
      call(oneOf("not empty"), any),
      call(oneOf("eq ne lt le gt ge"), fc.oneof(spaced(int, int), spaced(string, string), spaced(float, float))),
      call("has", any, list),
      call("deepEqual", any, any),
    ),
    any: value(
      fc.oneof(float, oneOf("$.none $.missing $x"), fc.constantFrom(...Object.keys(data).map((key) => `$.${key}`))),
      ...[string, int, list, dict, bool],
      call(oneOf("and or default coalesce"), any, any),
      call(oneOf("addf subf mulf maxf"), float, fc.oneof(float, int)),
      call(oneOf("first last"), list),
      call("index", call("append", list, "1"), oneOf("0 0 0 1")),
    ),
    node: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        action(any),
        action(any),
        fc.constantFrom("a", " ", "\n ", "]"),
        action(oneOf("$x $x"), oneOf("= :="), any),
        action("."),
      ),
      spaced(action(oneOf("if with"), any), body, action("else"), body, action("end")),
      spaced(action("range $k, $x :=", fc.oneof(list, dict)), action("$k"), body, action("end")),
      spaced(
        action("range", list),
        action("if", bool),
        action(oneOf("break continue")),
        action("end"),
        body,
        action("end"),
      ),
    ),
    template: fc.array(tie("node"), { minLength: 1, maxLength: 2 }).map((nodes) => nodes.join("")),
  };
});

/** Templates that are mostly well typed, so that most of them write something. */
export const randomTemplates = async (count: number, seed = 4646): Promise<string[]> =>
  (await fc.sample(template, { seed, numRuns: count })).map((body) => `[[ $x := 0 ]]${body}`);
