import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { Bag } from "../../../src/model/value.ts";
import { freePort, stopAfterAll } from "../../support/agents.ts";
import { Provider } from "../../support/driver.ts";
import { pack, repository, under, write } from "./packs.ts";

const cache = write({});
vi.stubEnv("XDG_CACHE_HOME", cache);
// Nothing is asked of Nomad, so a port that nothing listens on will do.
const port = await freePort();
const provider = await stopAfterAll(
  Provider.start("nomad", { address: `http://127.0.0.1:${port}` }, { env: { XDG_CACHE_HOME: cache } }),
);

const saying = (text: string) => under("packs/demo", pack({ "templates/job.nomad.tpl": text }));
const render = async (args: Bag) => {
  const { jobspecs, commit } = await provider.invoke("getPack", { path: "packs/demo", ...args });
  return [Object.values(jobspecs).join(), commit];
};

test("a ref is a branch, a tag or a commit, and a branch is followed", async () => {
  const { url: source, folder, git, commit } = repository();
  const first = commit(saying("first"));
  git("tag", "--annotate", "--message=One", "v1");
  const second = commit(saying("second"));
  git("branch", "team/next");
  const third = commit(saying("third"));

  expect(await render({ source, ref: "v1" })).toEqual(["first", first]);
  expect(await render({ source, ref: second.slice(0, 8) })).toEqual(["second", second]);
  expect(await render({ source: `git::${source}`, ref: "team/next" })).toEqual(["second", second]);
  expect(await render({ source })).toEqual(["third", third]);
  expect(await render({ source: folder, ref: first })).toEqual(["first", first]);
  const fourth = commit(saying("fourth"));
  expect(await render({ source, ref: "main" })).toEqual(["fourth", fourth]);
  for (const ref of ["next", "abcdef12", "0".repeat(40), "--upload-pack=false"]) {
    await expect(render({ source, ref })).rejects.toThrow(`the repository has no branch, tag or commit "${ref}"`);
  }
});

test("calls side by side share one checkout, and a cached commit needs no repository", async () => {
  const { url: source, folder, commit } = repository();
  const ref = commit(saying("kept"));
  const before = readdirSync(cache, { recursive: true });
  expect(await Promise.all([1, 2, 3].map(() => render({ source })))).toEqual(Array(3).fill(["kept", ref]));
  const added = readdirSync(cache, { recursive: true }).filter((path) => !before.includes(path));
  expect(added.filter((path) => path.includes("metadata.hcl"))).toEqual([expect.stringContaining(join(ref, "packs"))]);

  renameSync(folder, `${folder}-moved`);
  expect(await render({ source, ref })).toEqual(["kept", ref]);
  await expect(render({ source })).rejects.toThrow(/git says: .*does not appear to be a git repository/);
});

test("what is not a pack is refused, with the packs that there are", async () => {
  const source = write(saying("a"));
  await expect(render({ source, path: "" })).rejects.toThrow("it has no metadata.hcl. Set path to one of packs/demo");
  await expect(render({ source, path: "../x" })).rejects.toThrow('the path "../x" leads out of the source');
  await expect(render({ source: "./no/such" })).rejects.toThrow('there is no folder "./no/such"');
  await expect(render({ source: " " })).rejects.toThrow("source must not be empty");
});
