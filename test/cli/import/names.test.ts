import { expect, test } from "vitest";
import { withNames } from "../../../src/cli/import/names.ts";

const objectOf = (type: string, name: string) => ({ resource: { name: type }, id: name, name, outputs: {} });

test("names are unique and valid, whatever the objects are called", () => {
  const called = ["web", "Web", "web-2", "w::eb", "9 lives", "日本", "***", "é".repeat(300)];
  const entries = withNames(
    { name: "nomad" },
    called.map((name) => objectOf("Job", name)),
  );
  expect(entries.map(({ variable, logicalName }) => `${variable} ${logicalName}`)).toEqual([
    "jobWeb web",
    "jobWeb2 Web-2",
    "jobWeb22 web-2-2",
    "jobWEb3 w-eb-3",
    "job9Lives 9-lives",
    "jobImported 日本",
    "jobJob job",
    `jobE${"e".repeat(59)} ${"é".repeat(60)}`,
  ]);
});

test("a name that the stack has for the same type is not given again", () => {
  const inStack = [{ type: "nomad:index/job:Job", name: "web" }];
  const found = ["Job", "Namespace"].map((type) => objectOf(type, "web"));
  expect(withNames({ name: "nomad" }, found, inStack).map(({ logicalName }) => logicalName)).toEqual(["web-2", "web"]);
});
