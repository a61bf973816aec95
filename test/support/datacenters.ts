import { randomUUID } from "node:crypto";
import { agentClient } from "../../scripts/agents/http.ts";
import { type ConsulAgent, startConsul, stopAfterAll } from "./agents.ts";
import { eventually } from "./eventually.ts";

export interface Datacenters {
  /** `dc1`. */
  primary: ConsulAgent;
  /** `dc2`, which replicates ACLs, tokens and config entries. Both agents have the same management token. */
  secondary: ConsulAgent;
}

/** At the top of a test file, gives two federated datacenters that stop after the file's tests. */
export async function useDatacenters(): Promise<Datacenters> {
  const primary = await stopAfterAll(startConsul());
  const { token } = primary;
  const agent = await stopAfterAll(
    startConsul({
      acl: "fresh",
      datacenter: "dc2",
      config: {
        primary_datacenter: "dc1",
        retry_join_wan: [`127.0.0.1:${primary.ports.serfWan}`],
        retry_interval_wan: "1s",
        acl: { enable_token_replication: true, tokens: { agent: token, replication: token } },
      },
    }),
  );
  const secondary = { ...agent, token, ...agentClient(agent.address, "X-Consul-Token", token) };

  // Replication is running once something written in the primary arrives.
  const AccessorID = randomUUID();
  await primary.api("PUT", "/v1/acl/token", { AccessorID });
  await eventually(() => secondary.api("GET", `/v1/acl/token/${AccessorID}`));
  await eventually(() => primary.api("GET", "/v1/acl/token/self?dc=dc2"));
  await primary.api("DELETE", `/v1/acl/token/${AccessorID}`);
  return { primary, secondary };
}
