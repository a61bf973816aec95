import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "vitest";
import { descendants, processTable } from "../../scripts/agents/processes.ts";
import { root } from "../../scripts/paths.ts";
import { eventually } from "../support/eventually.ts";

/** Runs the demo in a process group of its own, as a terminal does, and notes each process that it starts. */
async function startDemo({ onTestFinished }: TestContext, ...args: string[]) {
  const scratch = await mkdtemp(join(tmpdir(), "steppe-demo-"));
  await chmod(scratch, 0o711);
  const child = spawn(join(root, "dev"), ["demo", ...args], {
    detached: true,
    env: { ...process.env, TMPDIR: scratch },
  });
  const pid = Number(child.pid);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));

  let family = [pid];
  const alive = async () => (family = descendants(await processTable(), family));
  const watching = setInterval(alive, 1000);
  onTestFinished(async () => {
    clearInterval(watching);
    child.kill();
    await rm(scratch, { recursive: true, force: true });
  });
  return {
    pid,
    alive,
    output: () => output,
    exitCode: once(child, "close").then(([code]) => code),
    leftovers: async () => (await readdir(scratch)).filter((name) => name.startsWith("steppe-")),
  };
}

const timeout = 400_000;

test.concurrent("the demo deploys, changes, fails and destroys, and leaves nothing", { timeout }, async (context) => {
  const { expect } = context;
  const demo = await startDemo(context);
  expect(await demo.exitCode, demo.output()).toBe(0);
  expect(demo.output()).toMatch(
    /Job web created.*Hello from Consul\n.*open sesame.*Plan for job "web".*Job web updated/s,
  );
  expect(demo.output()).toMatch(/did you mean toUpper.*exit code 1.*bad database address db-2:543w.*rolling back/s);
  expect(demo.output()).toMatch(/Steppe: Hello again\n.*expect-no-changes.*unchanged.*Job web deleted/s);
  await eventually(async () => expect(await demo.alive()).toEqual([]));
  expect(await demo.leftovers()).toEqual([]);
});

test.concurrent("Ctrl-C in the middle of an update leaves nothing", { timeout }, async (context) => {
  const { expect } = context;
  const demo = await startDemo(context);
  await eventually(async () => expect(await demo.output()).toMatch(/Job web updating/), { timeout });
  // The demo, two agents, Pulumi, its plugins, and a task under its executor.
  expect((await demo.alive()).length).toBeGreaterThanOrEqual(7);

  process.kill(-demo.pid, "SIGINT");
  expect(await demo.exitCode, demo.output()).toBe(130);
  await eventually(async () => expect(await demo.alive()).toEqual([]));
  expect(await demo.leftovers()).toEqual([]);
});

test.concurrent("--keep leaves the service up, and prints how to stop it", { timeout }, async (context) => {
  const { expect } = context;
  const demo = await startDemo(context, "--keep");
  expect(await demo.exitCode, demo.output()).toBe(0);
  const printed = (pattern: RegExp) => String(pattern.exec(demo.output())?.[1]);
  try {
    expect(await (await fetch(printed(/The page is at (\S+)/))).text()).toContain("Hello again");
    expect((await fetch(`${printed(/NOMAD_ADDR=(\S+)/)}/v1/status/leader`)).status).toBe(200);
  } finally {
    await once(spawn("sh", ["-c", printed(/To stop it all:\n(.*)/s)]), "exit");
  }
  await eventually(async () => expect(await demo.alive()).toEqual([]));
  await eventually(async () => expect(await demo.leftovers()).toEqual([]));
});
