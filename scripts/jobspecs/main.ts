/** Checks that Steppe gives Nomad the same jobs as the Nomad CLI does, for a whole folder. No job is ever run. */
import { readdir } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { messageOf } from "../../src/model/errors.ts";
import { startConsul } from "../agents/index.ts";
import { say } from "../run.ts";
import { type Bench, compare } from "./compare.ts";
import { startJobPlugin } from "./plugin.ts";
import { startJobServer } from "./server.ts";

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const jobspecs = entries.filter((entry) => entry.isFile() && /\.(nomad|hcl|json)$/.test(entry.name));
  return jobspecs.map(({ parentPath, name }) => join(parentPath, name)).sort();
}

async function withBench<T>(use: (bench: Bench) => Promise<T>): Promise<T> {
  const stops: (() => Promise<void>)[] = [];
  try {
    const consul = await startConsul({ acl: "off" });
    stops.unshift(consul.stop);
    const nomad = await startJobServer(consul);
    stops.unshift(nomad.stop);
    const plugin = await startJobPlugin(nomad.address);
    stops.unshift(plugin.stop);
    return await use({ nomad, plugin });
  } finally {
    for (const stop of stops) await stop();
  }
}

async function main([given, ...rest]: string[]): Promise<boolean> {
  if (!given || rest.length > 0) throw new Error("Usage: node scripts/jobspecs/main.ts FOLDER");
  const folder = resolve(given);
  const files = await filesIn(folder);
  if (files.length === 0) throw new Error(`${given} has no .nomad, .hcl or .json files.`);

  let [accepted, matching] = [0, 0];
  await withBench(async (bench) => {
    for (const file of files) {
      const mismatches = await compare(file, bench);
      if (mismatches) accepted++;
      if (mismatches?.length === 0) matching++;
      for (const line of mismatches ?? []) process.stdout.write(`${relative(folder, file)}: ${line}\n`);
    }
  });
  process.stdout.write(
    `${files.length} files, ${accepted} accepted by Nomad: ${matching} match, ${accepted - matching} do not.\n`,
  );
  return accepted > 0 && matching === accepted;
}

try {
  process.exitCode = (await main(process.argv.slice(2))) ? 0 : 1;
} catch (error) {
  say(messageOf(error));
  process.exitCode = 2;
}
