import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { differences } from "../../../../scripts/jobspecs/stored.ts";
import { root } from "../../../../scripts/paths.ts";

function compare(folder: string) {
  const args = [join(root, "scripts/jobspecs/main.ts"), join(import.meta.dirname, folder)];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, lines: stdout.trim().split("\n"), stderr };
}

test("a folder whose jobs all match passes", () => {
  expect(compare("jobspecs/nested")).toMatchObject({
    status: 0,
    lines: ["1 files, 1 accepted by Nomad: 1 match, 0 do not."],
  });
});

test("a mismatch is named and fails the run, and what Nomad refuses is only counted", () => {
  const { status, lines } = compare("jobspecs");
  expect(status).toBe(1);
  expect(lines.at(-1)).toBe("4 files, 3 accepted by Nomad: 2 match, 1 do not.");
  expect(lines[0]).toMatch(/^guesswork\.nomad: failed: .*the job is not valid/);
});

test("stored jobs are compared at any depth, and only their bookkeeping is overlooked", () => {
  const job = (Version: number, Meta: object, Constraints: unknown) => ({
    Version,
    TaskGroups: [{ Meta, Constraints }],
  });
  expect(differences(job(0, { Version: "a" }, null), job(1, { Version: "b", new: "c" }, []))).toEqual([
    'TaskGroups[0].Meta.Version is "b", not "a"',
    'TaskGroups[0].Meta.new is "c", not undefined',
    "TaskGroups[0].Constraints is [], not null",
  ]);
});
