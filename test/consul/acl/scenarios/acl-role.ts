import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { makePolicy } from "../support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const [, second] = await Promise.all([makePolicy(agent, `${name}-a`), makePolicy(agent, `${name}-b`)]);
  return {
    type: "AclRole",
    rows: [
      {
        inputs: { name, policies: [`${name}-a`], nodeIdentities: [{ nodeName: "barge", datacenter: "dc1" }] },
        stored: {
          Name: name,
          Policies: [{ Name: `${name}-a` }],
          NodeIdentities: [{ NodeName: "barge", Datacenter: "dc1" }],
        },
      },
      {
        inputs: {
          name: `${name}-2`,
          description: "weaves",
          policies: [second.ID],
          serviceIdentities: [{ serviceName: "zeta", datacenters: ["dc2", "dc1"] }],
        },
        stored: {
          Name: `${name}-2`,
          Description: "weaves",
          Policies: [{ ID: second.ID }],
          ServiceIdentities: [{ ServiceName: "zeta", Datacenters: ["dc1", "dc2"] }],
        },
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/acl/role/${id}`),
    drift: ({ id }) => agent.api("PUT", `/v1/acl/role/${id}`, { Name: `${name}-2`, Policies: [{ Name: `${name}-a` }] }),
  };
};

export default scenario;
