/** Packs from git repositories. The user's own `git` fetches them, with their credentials and settings. */
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Operation } from "../../model/context.ts";

/** A git hook or a CI job may have set these variables for the project's own repository. */
const OF_ANOTHER_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE)$/;

/** The files must be the same on every machine, and nothing of the repository may run. */
const SETTINGS = ["core.autocrlf=false", "core.eol=lf", "core.hooksPath=/dev/null", "protocol.ext.allow=never"];

function cacheOf(url: string): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const name = createHash("sha256").update(url).digest("hex").slice(0, 16);
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "steppe", "packs", name);
}

async function git(args: string[], { signal }: Operation): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !OF_ANOTHER_REPOSITORY.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: "0" };
  const settings = SETTINGS.flatMap((setting) => ["-c", setting]);
  signal.throwIfAborted();
  // Pulumi runs a plugin in the background, where ssh's question on the terminal would suspend the whole plugin. In a
  // session of its own git has no terminal, so ssh fails with its own error. On Windows, `detached` would open a
  // console.
  const detached = process.platform !== "win32";
  const child = spawn("git", [...settings, ...args], { env, detached, stdio: ["ignore", "pipe", "pipe"] });
  const end = () => {
    try {
      if (child.pid) process.kill(detached ? -child.pid : child.pid);
    } catch {
      // The process has already ended.
    }
  };
  signal.addEventListener("abort", end);
  try {
    const exit = once(child, "exit", { signal });
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), exit]);
    if (code !== 0) throw new Error(`git says: ${stderr.trim() || `exit code ${code}`}`);
    return stdout.trim();
  } catch (error) {
    signal.throwIfAborted();
    throw child.pid ? error : new Error("a pack from a repository needs git on PATH");
  } finally {
    signal.removeEventListener("abort", end);
  }
}

/** The commit of a tag or branch, and its full name. A tag goes first, as it does for git. */
async function find(url: string, ref: string, operation: Operation) {
  const names = ref === "HEAD" || ref.startsWith("refs/") ? [ref] : [`refs/tags/${ref}`, `refs/heads/${ref}`];
  const wanted = names.flatMap((name) => [`${name}^{}`, name]);
  const lines = (await git(["ls-remote", "--", url, ...wanted], operation)).split("\n").map((line) => line.split("\t"));
  const [commit, name] = wanted.flatMap((one) => lines.find(([, listed]) => listed === one) ?? []);
  return commit && name ? { commit, name: name.replace("^{}", "") } : undefined;
}

/** The files of a commit, in the cache. A full commit ID that is cached needs no network. */
export async function checkOut(
  url: string,
  ref: string,
  operation: Operation,
): Promise<{ folder: string; commit: string }> {
  const cache = cacheOf(url);
  const isCommit = /^([\da-f]{40}|[\da-f]{64})$/.test(ref);
  const found = isCommit ? { commit: ref, name: ref } : await find(url, ref, operation);
  if (found && existsSync(join(cache, found.commit)))
    return { folder: join(cache, found.commit), commit: found.commit };
  const missing = new Error(`the repository has no branch, tag or commit "${ref}"`);
  if (!found && !/^[\da-f]{7,}$/.test(ref)) throw missing;

  operation.log.status("Fetching the pack");
  await mkdir(cache, { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(join(cache, "fetching-"));
  try {
    const [repository, tree] = [join(scratch, "git"), join(scratch, "tree")];
    const inRepository = (...args: string[]) => git([`--git-dir=${repository}`, ...args], operation);
    // git fetches only into a repository with the same hash function, which the length of any ID gives away.
    const someId =
      found && !isCommit ? found.commit : await git(["ls-remote", "--heads", "--tags", "--", url], operation);
    await inRepository(
      "init",
      "--quiet",
      "--bare",
      `--object-format=${/^[\da-f]{64}/.test(someId) ? "sha256" : "sha1"}`,
    );
    // A short ID cannot be asked for, and not every server gives a commit by its full ID, or without its history.
    const fetchAll = () =>
      inRepository("fetch", "--quiet", "--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*");
    const fetchOne = (name: string) =>
      inRepository("fetch", "--quiet", "--depth=1", "--", url, name).then(() => "FETCH_HEAD");
    const revision =
      (found && (await fetchOne(found.name).catch(() => undefined))) ??
      (await fetchAll().then(() => found?.commit ?? ref));
    const commit = await inRepository("rev-parse", "--verify", `${revision}^{commit}`).catch(() =>
      Promise.reject(missing),
    );
    await mkdir(tree);
    await inRepository(`--work-tree=${tree}`, "read-tree", "--reset", "-u", commit);
    // Only a complete checkout is renamed to the commit. Another run may have done that first.
    const folder = join(cache, commit);
    await rename(tree, folder).catch((error) => existsSync(folder) || Promise.reject(error));
    return { folder, commit };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
