import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { buildExecutables } from "../../scripts/build/index.ts";
import { eventually } from "../support/eventually.ts";

const plugin = join(process.env.STEPPE_BIN ?? (await buildExecutables()), "pulumi-resource-consul");
const engineAddress = "127.0.0.1:1";

test("a plugin prints its port first, and ends cleanly on an interrupt", async () => {
  const child = spawn(plugin, ["--logtostderr", "-v=9", engineAddress]);
  expect(await once(createInterface(child.stdout), "line")).toEqual([expect.stringMatching(/^\d+$/)]);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("a plugin ends when its engine is killed", async () => {
  const engine = spawn("sh", ["-c", '"$0" "$1" & wait', plugin, engineAddress]);
  await once(engine.stdout, "data");
  engine.kill("SIGKILL");
  // The plugin holds the pipe open for as long as it lives.
  await eventually(() => expect(engine.stdout.readableEnded).toBe(true));
});

test("a plugin ends with its stdin, which is all that tells of a killed engine on Windows", async () => {
  const child = spawn(plugin, [engineAddress]);
  await once(child.stdout, "data");
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
});
