/** Checks that Steppe gives Nomad the same jobs as the Nomad CLI does, for a whole folder. No job is ever run. */
import { relative } from "node:path";
import { startConsul } from "../agents/index.ts";
import { type Bench, compare } from "./compare.ts";
import { runOnFolder } from "./folder.ts";
import { startJobPlugin } from "./plugin.ts";
import { startJobServer } from "./server.ts";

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

await runOnFolder("main.ts", async (folder, files) => {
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
});
