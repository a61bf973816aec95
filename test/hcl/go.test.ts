import { expect, test } from "vitest";
import { parseBody } from "../../src/hcl/body.ts";
import { validationFunctions } from "../../src/hcl/functions.ts";
import { asType, convert, TYPE_SCOPE } from "../../src/hcl/types.ts";
import { canonicalJson, parseJson } from "../../src/model/json.ts";
import { toText } from "../../src/template/bytes.ts";
import { SourceError } from "../../src/template/source.ts";
import { inGo } from "../support/go-oracle.ts";

type Case = { expression: string; type: string };

const untyped = (...expressions: string[]): Case[] => expressions.map((expression) => ({ expression, type: "any" }));
const listed = (text: string) => untyped(...text.trim().split(/\n| ;; /));
const typed = (type: string, ...expressions: string[]): Case[] =>
  expressions.map((expression) => ({ expression, type }));

const working: Record<string, Case[]> = {
  // The grammar is not shown a long stretch of text.
  "long strings": ["a", '😀 \\" ', " ", "$${a}\\n"].flatMap((piece) => {
    const long = piece.repeat(250);
    return untyped(
      `"${long}"`,
      `{ "${long}" = "${long}\${~ 1 ~}${long}%{ if true }${long}%{ endif }" }`,
      `<<-E\n\n  ${long}\n  E1\n   \${"${long}"}${long}\r\n  E`,
    );
  }),
  strings: untyped(
    '" # a // b /* c */ "',
    String.raw`"\n\t\"\\\u00e9\U0001F600 😀 \\n"`,
    '"$${a} %%{b} $$${c} $$$${d} $ $$ % {$"',
    '" ${1} ${"a"}${true} "',
    '"${[1]}"',
    '"a ${~ 1 ~} b"',
    '"%{ if false }a%{ else } b%{ endif }%{ for k, v in {b = 1, a = 2} } ${k}${v}%{ endfor }"',
    "<<E\nE",
    '<<EOF\n  a\\n "b"\n\n # c\nEOFX\n$${d} ${1}\n  EOF',
    "<<-EOF\n    a\n\n      b\n  \n    ${1} c\n  EOF",
    "<<-EOF\n\ta\n${1}\nEOF",
    "<<-EOF\r\n  a\r\n\r\n   b\r\n  EOF\r",
    "<<-EOF\n  %{ for x in [1, 2] ~}\n  a ${x}\n  %{ endfor ~}\n  EOF",
    "[\n<<A\n😀\nA\n, <<B\n b\nB\n]",
  ),
  "operators and collections": listed(`
1.5e3 ;; -2 ;; 9007199254740993 ;; 1 + 2 * 3 - 4 / 8 ;; (1 + 2) * -3 % 4 ;; 1 - 1 - 1 ;; "2" + 1 ;; 1 < 2 == !false && 2 >= 3 || 1 != 2 ;; [1, {a = 2}] == [1, {a = 2}]
true ? 1 : false ? 2 : 3 ;; false ? 1 : (false ? 2 : 3) + 1 ;; [1, /* c */ 2,][1] ;; {a = {b = [5]}}.a["b"].0 ;; [{a = 1}, {a = 2}][*].a ;; [{a = [1]}].*.a
{ a-b = 1, "c d" : 2, ("e") = 3, 4 = 5, null = 6, a-b = 7, "__proto__" = 8 } ;; [for i, v in ["a", "b"] : "\${i}\${v}" if i > 0] ;; {for v in [1, 2, 3] : v % 2 => v...} ;; {for k, v in {a = 1} : v => k}`),
  types: [
    ...typed("string", "1.50", "1e21", "true", "null"),
    ...typed("number", '"12"', '"1e3"'),
    ...typed("bool", '"true"', '"0"'),
    ...typed("list(string)", "[1, null, false]", "[]"),
    ...typed("set(string)", '["b", "a", "B", "b", 10, 9]'),
    ...typed("set(number)", "[10, 9, 10]"),
    ...typed(
      "set(object({ a = string, b = number }))",
      '[{ a = "y", b = 1 }, { a = "x", b = 2 }, { a = "x", b = 10 }]',
    ),
    ...typed(
      "list(any)",
      '[1, "a", true]',
      '[{ a = 1, b = 1 }, { a = "x", b = 2 }]',
      '[{ a = 1 }, { b = "x" }]',
      '[[1], ["a", 2]]',
    ),
    ...typed("map(any)", '{ a = 1, b = "x" }', "{ a = 1, b = 2 }"),
    ...typed("tuple([string, number])", '[1, "2"]'),
    ...typed("object({ a = string })", "{ a = 1, b = 2 }"),
    ...typed(
      "map(object({ a = optional(number, 1), b = optional(string), c = optional(object({ d = optional(string, 5) }), {}) }))",
      "{ x = {}, y = { a = null, b = 2, c = { d = 3 } } }",
    ),
  ],
  functions: listed(String.raw`
chunklist([1, 2, 3], 2) ;; coalesce(null, "", "a") ;; coalescelist([], [1]) ;; compact(["a", ""]) ;; concat([1], [2]) ;; contains(["a"], "a") ;; contains([1], "1") ;; distinct([1, 2, 1])
element([1, 2], 3) ;; flatten([[1, [2]], 3]) ;; hasindex([1], 1) ;; index([5, 6], 1) ;; keys({ b = 1, a = 2 }) ;; values({ b = 1, a = 2 }) ;; length({ a = 1 }.a == 1 ? [1] : [2]) ;; lookup({ a = 1 }, "b", 2)
merge({ a = 1 }, null, { a = 2, b = 3 }) ;; range(3) ;; range(5, 1, -2) ;; reverse([1, 2]) ;; slice([1, 2, 3], 1, 2) ;; sort(["b", "a"]) ;; zipmap(["a"], [1])
setintersection([1, 2], [2, 3]) ;; setproduct([1, 2], ["a"]) ;; setsubtract([1, 2], [2]) ;; setunion([2], [1, 2]) ;; chomp("a\r\n\n") ;; format("%s %d%% %.1f %q", 1, 2, 3, "é") ;; formatlist("%s-%s", ["a", "b"], "c")
indent(2, "a\nb") ;; join(",", ["a"], ["b"]) ;; lower("É") ;; upper("é") ;; title("a b") ;; regex("a+", "baa") ;; regex("(a)(b)", "ab") ;; regex("(?P<n>\\d)", "a1") ;; regexall("a", "bb") ;; regexreplace("ab", "(a)", "$1$1")
replace("aéa", "a", "b") ;; split(",", "a,é") ;; strlen("é😀") ;; substr("héllo", 1, 2) ;; substr("hello", -2, -1) ;; trim("éaé", "é") ;; trimprefix("ab", "a") ;; trimsuffix("ab", "b") ;; trimspace(" a\n")
abs(-1) ;; ceil(1.5) ;; floor(-1.5) ;; int(-1.5) ;; log(8, 2) ;; max([1, 3]...) ;; min(1, 2) ;; parseint("ff", 16) ;; pow(2, 3) ;; signum(-5) ;; and(true, false) ;; or(true, false) ;; not(true)
jsondecode("{\"a\": [1]}") ;; jsonencode({ b = "<", a = 1.5 })`),
};

const failing = [
  ...untyped('"a\nb"', "<<E\na"),
  ...listed(String.raw`
a ;; [1 ;; 1 + ;; "\q" ;; "a" + 1 ;; !1 ;; [1][1] ;; {a = 1}.b ;; null.a ;; unknown(1) ;; regex("a", "b") ;; upper([]) ;; {for v in [1, 1] : v => v} ;; 1 ? 2 : 3`),
  ...typed("number", '"a"', "true"),
  ...typed("bool", "1", '"yes"'),
  ...typed("list(string)", '"a"', "{}", "[[]]"),
  ...typed("list(any)", "[1, true]", '["a", []]'),
  ...typed("tuple([string])", "[]"),
  ...typed("object({ a = string })", "{ b = 1 }", "[]"),
  ...["list", '"string"', "text"].flatMap((type) => typed(type, "null")),
];

async function inSteppe({ expression, type }: Case): Promise<string> {
  try {
    const body = await parseBody({ name: "case.hcl", text: `type = ${type}\nvalue = ${expression}\n` });
    const wanted = asType(body.value("type", asType, TYPE_SCOPE));
    const scope = { variables: {}, functions: validationFunctions };
    return canonicalJson(body.value("value", (value) => convert(value, wanted, "default", "it"), scope));
  } catch (error) {
    if (!(error instanceof SourceError) || error.cause instanceof TypeError) throw error;
    return "fails";
  }
}

async function compare(cases: Case[]) {
  const outcomes = inGo(cases).map((one) => ("fails" in one ? "fails" : canonicalJson(parseJson(toText(one.output)))));
  const all = await Promise.all(
    cases.map(async (one, index) => ({ ...one, go: outcomes[index], steppe: await inSteppe(one) })),
  );
  return {
    differences: all.filter(({ go, steppe }) => go !== steppe),
    failures: cases.filter((_, index) => outcomes[index] === "fails"),
  };
}

test.for(Object.entries(working))("%s come out as in HashiCorp's HCL", async ([, cases]) => {
  expect(await compare(cases)).toEqual({ differences: [], failures: [] });
});

test("what HashiCorp's HCL refuses is refused", async () => {
  expect(await compare(failing)).toEqual({ differences: [], failures: failing });
});

test("the table calls every function", () => {
  const text = (working.functions ?? []).map(({ expression }) => expression).join(" ");
  expect(Object.keys(validationFunctions).filter((name) => !new RegExp(`\\b${name}\\(`).test(text))).toEqual([]);
});
