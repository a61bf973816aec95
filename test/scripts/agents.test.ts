import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type TestContext, test } from "vitest";
import { agentClient } from "../../scripts/agents/http.ts";
import { type Agent, startConsul, startNomad } from "../../scripts/agents/index.ts";
import { descendants, processTable } from "../../scripts/agents/processes.ts";
import { root } from "../../scripts/paths.ts";
import { eventually } from "../support/eventually.ts";

const aliveAmong = async (pids: number[]) => descendants(await processTable(), pids);

/** Gives the agent, the task and its executor. */
async function runTask(nomad: Agent, expect: TestContext["expect"]) {
  const task = { Name: "sleep", Driver: "raw_exec", Config: { command: "sleep", args: ["600"] } };
  await nomad.api("POST", "/v1/jobs", { Job: { ID: "sleep", TaskGroups: [{ Name: "sleep", Tasks: [task] }] } });
  await eventually(async () =>
    expect(await nomad.api("GET", "/v1/allocations")).toMatchObject([{ ClientStatus: "running" }]),
  );
  const family = await aliveAmong([nomad.pid]);
  expect(family.length).toBeGreaterThanOrEqual(3);
  return family;
}

test.concurrent("stopping Nomad ends its executors and tasks, and removes its directory", async ({ expect }) => {
  const nomad = await startNomad();
  const family = await runTask(nomad, expect);
  await nomad.stop();
  expect(await aliveAmong(family)).toEqual([]);
  expect(existsSync(nomad.directory)).toBe(false);
});

/** Runs a script in a process of its own, with the agents' exports at hand, and gives the JSON that it prints. */
async function inOwner({ onTestFinished }: TestContext, script: string) {
  const module = JSON.stringify(join(root, "scripts", "agents", "index.ts"));
  const source = `const agents = await import(${module}); process.stdin.resume(); ${script}`;
  const owner = spawn(process.execPath, ["-e", source], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void owner.kill());
  const [line] = await once(createInterface(owner.stdout), "line");
  return { owner, printed: JSON.parse(line) };
}

test.concurrent("a killed owner leaves nothing, even of an agent that cannot shut down", async (context) => {
  const { expect } = context;
  const script = "console.log(JSON.stringify(await agents.startNomad()));";
  const { owner, printed: nomad } = await inOwner(context, script);
  const family = await runTask({ ...nomad, ...agentClient(nomad.address, "X-Nomad-Token", nomad.token) }, expect);

  process.kill(nomad.pid, "SIGSTOP");
  owner.kill("SIGKILL");
  await eventually(async () => expect(await aliveAmong(family)).toEqual([]));
  await eventually(() => expect(existsSync(nomad.directory)).toBe(false));
});

test.concurrent("processes are never given the same port", async (context) => {
  const script = "console.log(JSON.stringify(await Promise.all(Array.from({ length: 150 }, agents.freePort))));";
  const owners = await Promise.all([1, 2, 3].map(() => inOwner(context, script)));
  context.expect(new Set(owners.flatMap(({ printed }) => printed)).size).toBe(450);
});

test.concurrent("an agent whose port is taken fails, and does not pass the holder off as itself", async ({
  expect,
}) => {
  const holder = await startConsul({ acl: "off" });
  await expect(startConsul({ acl: "off", ports: { http: holder.ports.http } })).rejects.toThrow("already in use");
  await holder.stop();
});
