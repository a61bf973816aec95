/** Makes Nomad's scheduler late, so that a test that reads its work too early fails often instead of rarely. */
import { setTimeout as sleep } from "node:timers/promises";
import type { NomadAgent } from "../../scripts/agents/index.ts";

const WORKERS = "/v1/agent/schedulers/config";
const LAG_MILLISECONDS = 100;

/** Nomad can panic when kinds are only added, so the two differ in number too. */
const PAUSED = { num_schedulers: 2, enabled_schedulers: ["_core"] };
const WORKING = { num_schedulers: 1, enabled_schedulers: ["_core", "service", "batch", "system", "sysbatch"] };

export async function lagScheduler(agent: NomadAgent) {
  const { num_schedulers } = await agent.api<typeof WORKING>("GET", WORKERS);
  let isOn = num_schedulers > 0;
  if (isOn) await agent.api("PUT", WORKERS, PAUSED);

  async function cycle() {
    while (isOn) {
      const pending = await agent.api<unknown[]>("GET", "/v1/evaluations?namespace=*&status=pending");
      await sleep(LAG_MILLISECONDS);
      // A worker that is told to stop still takes the evaluation that it is waiting for.
      if (pending.length > 0) for (const workers of [WORKING, PAUSED]) await agent.api("PUT", WORKERS, workers);
    }
  }

  const cycling = cycle();
  return {
    stop() {
      isOn = false;
      return cycling;
    },
  };
}
