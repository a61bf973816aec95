import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const { ID: session } = await agent.api<{ ID: string }>("PUT", "/v1/session/create", { Name: name, NodeChecks: [] });
  return {
    type: "PreparedQuery",
    rows: [
      {
        inputs: {
          name,
          service: "ledger",
          tags: ["b", "!a"],
          nodeMeta: { rack: "a" },
          serviceMeta: { tier: "gold" },
          onlyPassing: true,
          ignoreCheckIds: ["disk"],
          connect: true,
          near: "_agent",
          failover: { nearestN: 2, datacenters: ["dc3", "dc2"] },
          dns: { ttl: "60s" },
          session,
          storedToken: agent.token,
          token: agent.token,
        },
        stored: {
          Name: name,
          Session: session,
          Token: agent.token,
          DNS: { TTL: "60s" },
          Service: {
            Service: "ledger",
            Tags: ["b", "!a"],
            NodeMeta: { rack: "a" },
            ServiceMeta: { tier: "gold" },
            OnlyPassing: true,
            IgnoreCheckIDs: ["disk"],
            Connect: true,
            Near: "_agent",
            Failover: { NearestN: 2, Datacenters: ["dc3", "dc2"] },
          },
        },
      },
      {
        inputs: {
          name: `${name}-`,
          service: "${match(1)}",
          template: { type: "name_prefix_match", regexp: "-(.*)$", removeEmptyTags: true },
          failover: { targets: [{ peer: "west" }, { datacenter: "dc2" }] },
          dns: {},
          datacenter: "dc1",
        },
        stored: {
          Token: "",
          Template: { Type: "name_prefix_match", Regexp: "-(.*)$", RemoveEmptyTags: true },
          Service: { Connect: false, Failover: { NearestN: 0, Targets: [{ Peer: "west" }, { Datacenter: "dc2" }] } },
        },
      },
    ],
    stored: async ({ id }) => (await fetchStored(agent, `/v1/query/${id}`))?.[0],
    drift: ({ id }) => agent.api("PUT", `/v1/query/${id}`, { Name: `${name}-`, Service: { Service: "other" } }),
  };
};

export default scenario;
