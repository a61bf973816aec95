import { expect, test } from "vitest";
import type { TaskTemplate } from "../../src/template/task/parse.ts";
import { callsOf, readsAmong } from "../../src/template/task/reads.ts";

function readsOf(template: TaskTemplate) {
  const calls = callsOf(template);
  return calls && readsAmong(calls);
}

/** Each read as `function path`, with `?` if it is conditional, and its items with `!` if they are required. */
const summary = (EmbeddedTmpl: string) =>
  readsOf({ EmbeddedTmpl })?.map((read) =>
    [
      `${read.function}${read.isConditional ? "?" : ""}`,
      read.path ?? "(computed)",
      ...read.items.map(({ name, isRequired }) => `${name}${isRequired ? "!" : ""}`),
    ].join(" "),
  );

test.each([
  ['{{ with nomadVar "a/b" }}{{ .user }}:{{ .pass.Value | toJSON }}{{ end }}', ["nomadVar a/b user! pass!"]],
  ['{{ $v := nomadVar "/a/" }}{{ $v.user }}{{ index $v "db-pass" }}', ["nomadVar a user! db-pass!"]],
  ['{{ (nomadVar "a").user }}{{ "k" | key }}', ["nomadVar a user!", "key k"]],
  ['{{ $path := "a" }}{{ with $v := nomadVar $path }}{{ $p := $v.pass }}{{ $p }}{{ end }}', ["nomadVar a pass!"]],
  [
    '{{ with nomadVar "a" }}{{ with nomadVar "b" }}{{ .x }}{{ end }}{{ .y }}{{ end }}',
    ["nomadVar a y!", "nomadVar b x!"],
  ],
  ['{{ with nomadVar "a" }}{{ range .Tuples }}{{ .K }}{{ end }}{{ end }}', ["nomadVar a"]],
  ['{{ with nomadVar "a" }}{{ if .x.Value }}{{ .x }}{{ end }}{{ end }}', ["nomadVar a x x"]],
  ['{{ with nomadVar "a" }}{{ or .x.Value "1" }}{{ .y.Value | sprig_default "2" }}{{ end }}', ["nomadVar a x y"]],
  [
    '{{ if nomadVarExists "a" }}{{ with nomadVar "a" }}{{ .x }}{{ end }}{{ end }}',
    ["nomadVarExists a", "nomadVar? a x"],
  ],
  ['{{ if and (keyExists "k") (key "k") }}{{ else if key "l" }}{{ end }}', ["keyExists k", "key? k", "key? l"]],
  ["{{ range nomadVarList }}{{ nomadVar .Path }}{{ end }}", ["nomadVarList ", "nomadVar? (computed)"]],
  ['{{ nomadVar (printf "a/%s" (env "X")) }}', ["nomadVar (computed)"]],
  ['{{ $p := "a" }}{{ if true }}{{ $p = "b" }}{{ end }}{{ key $p }}', ["key (computed)"]],
  ['{{ define "x" }}{{ key "k" }}{{ end }}', ["key? k"]],
  ['{{ with secret "kv/db" }}{{ .Data.x }}{{ key "é" }}{{ end }}', ["secret kv/db", "key é"]],
  ['{{/* key "k" */}} key "l"', []],
  ["{{ .a }", undefined],
])("%s", (template, reads) => {
  expect(summary(template)).toEqual(reads);
});

test("a read names its namespace, region or datacenter, and whether the task waits for it", () => {
  const EmbeddedTmpl = '{{ key "no" }}(( nomadVar "a@prod.eu" ))(( keyOrDefault "/k@dc2" "x" ))(( tree "t" ))';
  expect(readsOf({ EmbeddedTmpl, LeftDelim: "((", RightDelim: "))" })).toMatchObject([
    { kind: "variable", path: "a", namespace: "prod", elsewhere: "eu", waits: true, at: 17 },
    { kind: "key", path: "k", elsewhere: "@dc2", waits: false },
    { kind: "key", path: "t", isPrefix: true },
  ]);
});
