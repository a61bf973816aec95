import { afterAll } from "vitest";
import { type ConsulOptions, type NomadOptions, startConsul, startNomad } from "../../scripts/agents/index.ts";
import { lagScheduler } from "./scheduler-lag.ts";

export * from "../../scripts/agents/index.ts";
export { oldVersions } from "../../scripts/tools/index.ts";

/** At the top of a test file, `const nomad = await useNomad()` gives an agent that stops after the file's tests. */
export async function useNomad(options?: NomadOptions) {
  const agent = await stopAfterAll(startNomad(options));
  if (process.env.STEPPE_LAG && agent.token) await stopAfterAll(lagScheduler(agent));
  return agent;
}

/** As `useNomad`, for Consul. */
export const useConsul = (options?: ConsulOptions) => stopAfterAll(startConsul(options));

export function stopAfterAll<T extends { stop(): Promise<void> }>(starting: Promise<T>): Promise<T> {
  afterAll(async () => (await starting).stop());
  return starting;
}
