import { expect } from "vitest";
import { type NomadAgent, startNomadClient, useNomad } from "../../support/agents.ts";
import { eventually } from "../../support/eventually.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import type { Stored } from "../jobs/jobs.ts";

/** A server that schedules, and has only the clients that the tests start. */
export const useServer = (server = {}) =>
  useNomad({ client: false, config: { server: { num_schedulers: 1, ...server } } });

/** A ready client. Tests that run side by side keep their jobs apart by giving their clients a datacenter each. */
export async function joinClient(server: NomadAgent, name: string, config = {}) {
  const nodes = () => server.api<Stored[]>("GET", "/v1/nodes");
  const earlier = (await nodes()).map(({ ID }) => ID);
  let agent = await startNomadClient([server], { config: { name, ...config } });
  const id: string = await eventually(async () => {
    const joined = (await nodes()).find(({ ID, Name }) => Name === name && !earlier.includes(ID));
    expect(joined?.Status).toBe("ready");
    return joined.ID;
  });
  const url = `/v1/node/${id}`;
  let hasCrashed = false;
  return {
    id,
    name,
    stored: (): Promise<Stored> => fetchStored(server, url),
    post: (resource: string, body: object) => server.api("POST", `${url}/${resource}`, body),
    /** The jobs that have an allocation running or starting on it, once for each allocation. */
    async jobs(): Promise<string[]> {
      const allocations = await server.api<Stored[]>("GET", `${url}/allocations`);
      return allocations
        .flatMap(({ ClientStatus, JobID }) => (/pending|running/.test(ClientStatus) ? JobID : []))
        .sort();
    },
    async crash() {
      hasCrashed = true;
      await agent.crash();
    },
    async [Symbol.asyncDispose]() {
      // Only an agent that runs can be stopped, and have its directory removed.
      if (hasCrashed) agent = await agent.restart();
      await agent.stop();
    },
  };
}
