import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../../../scripts/paths.ts";
import { run } from "../../../scripts/run.ts";
import { pack, under, variable, write } from "./packs.ts";

const script = (...args: string[]) => run(process.execPath, [join(root, "scripts", "packs", "main.ts"), ...args]);

test("the script gives the digests of a folder's packs in either syntax, and finds a pack that differs", async () => {
  const saying = (text: string) =>
    pack({ "variables.hcl": variable("a", "default = 1"), "templates/job.nomad.tpl": text });
  const folder = write({ ...under("new", saying('[[ var "a" . ]]')), ...under("old", saying("[[ .my.a ]]")) });
  const digests = await script(folder);
  const renders = [createHash("sha256").update("1").digest("hex").slice(0, 16)];
  expect(Object.values(JSON.parse(digests))).toEqual([{ new: { syntax: 2, renders }, old: { syntax: 1, renders } }]);

  const file = join(write({ "digests.json": digests }), "digests.json");
  expect(await script(folder, file)).toContain("2 packs: 2 match, 0 do not.");
  write({ "old/templates/job.nomad.tpl": "2" }, folder);
  await expect(script(folder, file)).rejects.toThrow("1 match, 1 do not");
});
