import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Agent } from "../../../support/agents.ts";

export const pluginId = "paper";

/** Registers the plugin's job, and gives a way to read the calls that it got. It takes some seconds to be healthy. */
export async function startCsiPlugin(agent: Agent) {
  const journal = join(agent.directory, "csi-calls.jsonl");
  await writeFile(journal, "");
  const task = {
    Name: "plugin",
    Driver: "raw_exec",
    Config: {
      command: process.execPath,
      args: ["--experimental-strip-types", join(import.meta.dirname, "plugin.ts"), journal],
    },
    CSIPluginConfig: { ID: pluginId, Type: "monolith", HealthTimeout: 120e9 },
    Resources: { CPU: 20, MemoryMB: 256 },
  };
  await agent.api("PUT", "/v1/jobs", { Job: { ID: "csi", TaskGroups: [{ Name: "plugin", Tasks: [task] }] } });
  return async (): Promise<unknown[]> =>
    (await readFile(journal, "utf8")).split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}
