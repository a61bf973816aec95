import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { descendants, processTable } from "../../scripts/agents/daemon.ts";
import { startConsul, startNomad } from "../../scripts/agents/index.ts";
import { root } from "../../scripts/paths.ts";
import { eventually } from "../support/eventually.ts";

const aliveAmong = async (pids: number[]) => descendants(await processTable(), pids);

test.concurrent("stopping Nomad ends its executors and tasks, and removes its directory", async ({ expect }) => {
  const nomad = await startNomad();
  const task = { Name: "sleep", Driver: "raw_exec", Config: { command: "sleep", args: ["600"] } };
  await nomad.api("POST", "/v1/jobs", { Job: { ID: "sleep", TaskGroups: [{ Name: "sleep", Tasks: [task] }] } });
  await eventually(async () =>
    expect(await nomad.api("GET", "/v1/allocations")).toMatchObject([{ ClientStatus: "running" }]),
  );
  const family = await aliveAmong([nomad.pid]);
  expect(family.length).toBeGreaterThanOrEqual(3);

  await nomad.stop();
  await eventually(async () => expect(await aliveAmong(family)).toEqual([]));
  expect(existsSync(nomad.directory)).toBe(false);
});

test.concurrent("an agent does not outlive a killed owner", async ({ expect }) => {
  const script = `const { pid, directory } = await (await import(process.argv[1])).startConsul();
    console.log(JSON.stringify({ pid, directory }));`;
  const owner = spawn(process.execPath, ["-e", script, join(root, "scripts", "agents", "index.ts")]);
  const { pid, directory } = JSON.parse(String(await once(owner.stdout, "data")));
  expect(await aliveAmong([pid])).toEqual([pid]);

  owner.kill("SIGKILL");
  await eventually(async () => expect(await aliveAmong([pid])).toEqual([]));
  await eventually(() => expect(existsSync(directory)).toBe(false));
});

test.concurrent("an agent whose port is taken fails, and does not pass the holder off as itself", async ({
  expect,
}) => {
  const holder = await startConsul({ acl: "off" });
  await expect(startConsul({ acl: "off", ports: { http: holder.ports.http } })).rejects.toThrow("already in use");
  await holder.stop();
});
