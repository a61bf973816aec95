import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { buildExecutables } from "../../../scripts/build/index.ts";
import type { Bag } from "../../../src/model/value.ts";
import { freePort, stopAfterAll } from "../../support/agents.ts";
import { Provider } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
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

test("a repository may use SHA-256", async () => {
  const { url: source, commit } = repository("--object-format=sha256");
  const [first, second, third] = ["first", "second", "third"].map((text) => commit(saying(text)));
  expect(await render({ source, ref: first.slice(0, 40) })).toEqual(["first", first]);
  expect(await render({ source, ref: second })).toEqual(["second", second]);
  expect(await render({ source })).toEqual(["third", third]);
});

test("the source may name the folder and the ref, as Terraform's do", async () => {
  const { url, folder, git, commit } = repository();
  const first = commit(saying("first"));
  git("tag", "v1+a");
  commit(saying("second"));
  for (const args of [
    { source: `git::${url}//packs/demo?ref=v1+a`, path: "" },
    { source: `${url}//packs?depth=1&ref=v1%2Ba`, path: "demo" },
    { source: `${url}//packs/demo/`, path: "", ref: "v1+a" },
    { source: `${folder}?ref=v1+a`, ref: "v1+a" },
  ]) {
    expect(await render(args)).toEqual(["first", first]);
  }
  await expect(render({ source: `${url}?ref=v1+a`, ref: "main" })).rejects.toThrow('the source says "v1+a"');
  await expect(render({ source: `${url}//../x`, path: "" })).rejects.toThrow("leads out of the source");
  await expect(render({ source: `${url}?sshkey=hunter2` })).rejects.toThrow(/^(?!.*hunter2).*parameter "sshkey"/);
});

test("an ssh that asks on the terminal fails with its own error, and one that hangs ends with the call", async () => {
  // Pulumi on a terminal: the plugin is in a process group of its own, in the background.
  const plugin = join(process.env.STEPPE_BIN ?? (await buildExecutables()), "pulumi-resource-nomad");
  const bin = write({
    "pulumi-resource-nomad": `#!/usr/bin/env python3
import fcntl, os, pty, signal, subprocess, sys, termios
os.setsid()
master, terminal = pty.openpty()
fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
plugin = subprocess.Popen([${JSON.stringify(plugin)}, *sys.argv[1:]], preexec_fn=os.setpgrp)
signal.signal(signal.SIGINT, lambda *_: os.killpg(plugin.pid, signal.SIGKILL))
plugin.wait()
`,
    ssh: `#!/bin/sh
case "$*" in *hangs*) echo $$ > "$0.pid"; exec sleep 600;; esac
(read answer < /dev/tty) 2> /dev/null || echo "Host key verification failed." >&2
exit 255
`,
  });
  for (const name of readdirSync(bin)) chmodSync(join(bin, name), 0o755);
  const env = { XDG_CACHE_HOME: cache, GIT_SSH_COMMAND: join(bin, "ssh"), GIT_SSH_VARIANT: "ssh" };
  await using background = await Provider.start("nomad", { address: `http://127.0.0.1:${port}` }, { env, bin });
  await expect(background.invoke("getPack", { source: "git@packs.invalid:asks.git" })).rejects.toThrow(
    "git says: Host key verification failed.",
  );

  const failure = failureOf(background.invoke("getPack", { source: "git@packs.invalid:hangs.git" }));
  const pid = await eventually(() => Number(/^\d+\n/.exec(readFileSync(join(bin, "ssh.pid"), "utf8"))[0]));
  await background.cancel();
  expect(await failure).toContain("cancelled");
  // Nothing may be there to reap it, so a zombie counts as ended.
  await eventually(() => expect(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`]).stdout.toString()).toMatch(/^(Z|$)/));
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
