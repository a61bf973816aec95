import { expect, test } from "vitest";
import { SourceError } from "../../src/template/source.ts";
import { UNSUPPORTED } from "../../src/template/sprig/index.ts";
import { inGo, type Outcome } from "../support/go-oracle.ts";
import { data, failing, working } from "./cases.ts";
import { randomTemplates } from "./random.ts";
import { functions, run } from "./run.ts";

function inSteppe(template: string): Outcome {
  try {
    return { output: run(template, data) };
  } catch (error) {
    if (!(error instanceof SourceError) || error.cause instanceof TypeError) throw error;
    return { fails: true };
  }
}

function compare(templates: string[]) {
  const outcomes = inGo(templates.map((template) => ({ template, data })));
  const all = templates.map((template, index) => ({ template, go: outcomes[index], steppe: inSteppe(template) }));
  return {
    differences: all.filter(({ go, steppe }) => JSON.stringify(go) !== JSON.stringify(steppe)),
    failures: all.filter(({ go }) => go && "fails" in go).map(({ template }) => template),
  };
}

test.for(Object.entries(working))("%s come out as in Go", ([, templates]) => {
  expect(compare(templates)).toEqual({ differences: [], failures: [] });
});

test("what Go refuses is refused", () => {
  expect(compare(failing)).toEqual({ differences: [], failures: failing });
});

test("random templates come out as in Go", async () => {
  const templates = await randomTemplates(1000);
  const { differences, failures } = compare(templates);
  expect(differences).toEqual([]);
  expect(failures.length).toBeLessThan(templates.length / 10);
});

test("the table calls every function, but for other names of the same", () => {
  const words = new Set([...Object.values(working).flat(), ...failing].join(" ").match(/\w+/g));
  const called = new Set(Object.entries(functions).flatMap(([name, body]) => (words.has(name) ? [body] : [])));
  const others = Object.entries(functions).filter(([name, body]) => !called.has(body) && !UNSUPPORTED.includes(name));
  expect(others.map(([name]) => name)).toEqual([]);
});
