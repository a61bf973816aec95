/** What a provider asks about its cluster once, for all of its operations. */
import type { HttpClient } from "../../http/client.ts";
import { ignoring, isRefusal } from "../../http/errors.ts";
import { oncePerRun } from "../../http/per-run.ts";
import type { Scope } from "./scope.ts";

/** The part of the client that these requests need. */
interface ConsulClient extends HttpClient {
  readonly scope: Scope;
  at(scope: Scope): ConsulClient;
  in(scope: Scope): ConsulClient;
  list<T>(path: string): Promise<T[]>;
}

const facts = oncePerRun<string>();

function fact(consul: ConsulClient, name: string, learn: (client: ConsulClient) => Promise<string | undefined>) {
  const client = consul.at({ token: consul.scope.token });
  return facts(consul, name, async () => (await learn(client)) ?? "");
}

async function agentConfig(client: ConsulClient) {
  type Self = { Config?: { Datacenter?: string; PrimaryDatacenter?: string } };
  return (await client.get<Self>("/v1/agent/self").catch(ignoring(403)))?.Config;
}

/** A token that may not ask the agent may still list the datacenters, nearest first. */
export const agentDatacenter = (consul: ConsulClient): Promise<string> =>
  fact(consul, "datacenter", async (client) => {
    const nearest = async () => (await client.list<string>("/v1/catalog/datacenters").catch(ignoring(403)))?.[0];
    return (await agentConfig(client))?.Datacenter ?? nearest();
  });

/** The datacenter that ACLs and config entries are written in. The result may be empty if that is the scope's own. */
export function primaryDatacenter(consul: ConsulClient): Promise<string> {
  const { datacenter } = consul.scope;
  return fact(consul, `primary of ${datacenter ?? ""}`, async (client) => {
    // Only a secondary datacenter names its source, and it does so to any token.
    const replication = await client
      .in({ datacenter })
      .get<{ SourceDatacenter?: string }>("/v1/acl/replication")
      .catch(ignoring(401, 403));
    return replication?.SourceDatacenter || (await agentConfig(client))?.PrimaryDatacenter;
  });
}

export async function isEnterprise(consul: ConsulClient): Promise<boolean> {
  const edition = await fact(consul, "edition", (client) =>
    // No token is sent, because a login may be what is waiting for the answer.
    client.get("/v1/namespaces", { token: "" }).then(
      () => "enterprise",
      (error) => (isRefusal(error, /ACL|denied/i) ? "enterprise" : ignoring(404)(error)),
    ),
  );
  return edition === "enterprise";
}

const ANONYMOUS = "00000000-0000-0000-0000-000000000002";

/** Whether an answer is whole unless it is marked as filtered. Consul marks them since 1.11, and only for a real token. */
export async function reportsFiltering(consul: ConsulClient): Promise<boolean> {
  const answer = await fact(consul, `filtering for ${consul.scope.token ?? ""}`, async (client) => {
    const self = await client
      .get<{ AccessorID: string }>("/v1/acl/token/self")
      .catch((error) => (isRefusal(error, /ACL support disabled/) ? "no ACLs" : ignoring(400, 403, 404)(error)));
    if (typeof self === "string") return "whole";
    if (!self || self.AccessorID === ANONYMOUS) return undefined;
    // Peerings came in 1.13. Any token can tell whether the server knows their path.
    const hasPeerings = await client.get("/v1/peerings").then(
      () => true,
      (error) => isRefusal(error, /peering|denied/i) && error.status !== 404,
    );
    return hasPeerings ? "whole" : undefined;
  });
  return answer === "whole";
}
