import { stripVTControlCharacters, styleText } from "node:util";
import { expect, test } from "vitest";
import type { ResourceStatus } from "../../../src/cli/status/inspect.ts";
import { markdown, plainText, render as renderReport } from "../../../src/cli/status/render.ts";

const NAME = "a|b <i>*c*\n\x1b[2J";
const job = { job: NAME, namespace: "default", version: 1, healthy: 1, wanted: 1, canaries: 0, isHealthy: true };
const resource = (more: Partial<ResourceStatus>): ResourceStatus => ({
  ...{ urn: "", type: "nomad.Job", name: NAME, state: "drifted", fields: [], jobs: [job], warnings: [] },
  ...more,
});

const plain = plainText((_, text) => text);
const render = (stack: string, resources: ResourceStatus[], format = plain) =>
  renderReport({ stack, resources, refreshes: [] }, format);

test("text from the cluster stays text", () => {
  const resources = [resource({ warnings: ["```\n# title"] })];
  expect(render("dev", resources)).not.toContain("\x1b");
  const lines = render("dev", resources, markdown).split("\n");
  expect(lines[2]).toBe("| a\\|b \\<i\\>\\*c\\*  \\[2J | default | 1 | 1/1 |  | ok |");
  expect(lines.slice(7, 11)).toEqual(["  ```", "      ```", "      # title", "  ```"]);
});

test("a long list of fields is cut, and one failure of many resources is given once", () => {
  const fields = Array.from({ length: 100 }, (_, index) => ({ path: `k${index}`, change: "added" as const }));
  const failed = Array.from({ length: 50 }, () => resource({ name: "x", state: "unknown", jobs: [], error: "down" }));
  const text = render("dev", [resource({ fields }), ...failed]);
  expect(text).toContain("    k11: added\n    … and 88 more lines\n");
  expect(text).toContain("nomad.Job x and 47 more\n    down\n");
  expect(text).toContain("51 resources, 1 drifted, 50 not read; 1 job, all healthy.");
});

test("a terminal gets colours, which move no column", () => {
  const coloured = plainText((format, text) => styleText(format, text, { validateStream: false }));
  const resources = [resource({ jobs: [job, { ...job, job: "api", isHealthy: false }] })];
  const text = render("dev", resources, coloured);
  expect(text).toContain("\x1b[32mok\x1b[39m");
  expect(text).toContain("\x1b[31mUNHEALTHY\x1b[39m");
  expect(stripVTControlCharacters(text)).toBe(render("dev", resources));
});
