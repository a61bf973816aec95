import * as fc from "fast-check";
import { expect, test } from "vitest";
import { hiding } from "../../../../src/model/secret-texts.ts";
import { JobMask } from "../../../../src/nomad/jobs/mask/job-mask.ts";
import { holds } from "../../../support/property.ts";

const open = new JobMask({ hideKnown: (text) => text, jobspecs: ['job "shop" { url = "postgres://db" }'] });

test.each([
  ["postgres://app:hunter2@db", "cannot reach postgres://APP:HUNTER2@db", "cannot reach postgres://[secret]@db"],
  ["hunter2-system", "HUNTER2-SYSTEM is no system job", "[secret] is no system job"],
  ["correcthorse", "xCorrectHorsex, or rrecthor", "[secret], or [secret]"],
  ["p&ss w!rd", "cCZzcyB3IXJk or p%26ss%20w!rd", "[secret] or [secret]"],
  ["!$%&/()", "got !$%&/()", "got [secret]"],
  ["Grüße:пароль", "got ПАРОЛЬ", "got [secret]"],
  ["417", "pin 417, exit code 1", "pin [secret], exit code 1"],
  ["shop-db", "got shop-db", "got [secret]"],
  ["shop", 'job "shop" failed', 'job "shop" failed'],
  ["the task failed: 3", "Task failed, exit code 3, MinHealthyTime", "Task failed, exit code 3, MinHealthyTime"],
])("a variable's value %j in %j", (value, message, masked) => {
  expect(open.with({ secrets: [value] }).text(message)).toBe(masked);
});

test("a mask that knows more leaves the first as it was, and masking twice changes nothing", () => {
  const mask = open.with({ secrets: ["my secret hunter2"] });
  const once = mask.text('"hunter2" is wrong');
  expect([open.text("hunter2"), once, mask.text(once)]).toEqual(["hunter2", '"[secret]" is wrong', once]);
});

test("no word of a variable's value is left in what a task prints", () => {
  const word = fc.stringMatching(/^[qxz][a-zA-Z0-9]{3,12}$/);
  const sign = fc.constantFrom(" ", ":", "\n", "=", '"', "", "/", "\t", "[", "\\");
  const printed = (words: string[]) =>
    fc.array(fc.tuple(fc.constantFrom(...words, "error"), fc.boolean(), sign), { minLength: 1 });
  const cases = fc
    .array(word, { minLength: 1, maxLength: 4 })
    .chain((words) => fc.tuple(fc.constant(words), printed(words)));
  holds(
    fc.property(cases, ([words, parts]) => {
      const output = parts.map(([text, isUpper, sign]) => (isUpper ? text.toUpperCase() : text) + sign).join("");
      const masked = open
        .with({ secrets: [words.join(":")] })
        .text(output)
        .toLowerCase();
      expect(words.filter((one) => masked.includes(one.toLowerCase()))).toEqual([]);
    }),
  );
});

test("a jobspec that is secret as a whole keeps its names and Nomad's words", () => {
  const jobspec = 'job "shop" { group "web" { task "server" { env { DB = "failed health check hunter2" } } } }';
  const Tasks = [{ Name: "server", Env: { DB: "failed health check hunter2" } }];
  const jobs = [{ ID: "shop", TaskGroups: [{ Name: "web", Tasks }] }];
  const mask = new JobMask({ hideKnown: hiding([jobspec]), jobspecs: [jobspec], jobs });
  const message = 'task "server" of group "web" of job "shop" failed its health check: DB is ';
  expect(mask.text(`${message}hunter2`)).toBe(`${message}[secret]`);
});
