import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const read = 'key_prefix "orchard/" { policy = "read" }';
const write = 'key_prefix "orchard/" { policy = "write" }';

const scenario: ScenarioFactory = (agent, name) => ({
  type: "AclPolicy",
  rows: [
    { inputs: { name, rules: read }, stored: { Name: name, Rules: read } },
    {
      inputs: { name: `${name}-2`, description: "writes", rules: write, datacenters: ["dc2", "dc1"] },
      stored: { Name: `${name}-2`, Description: "writes", Rules: write, Datacenters: ["dc2", "dc1"] },
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/acl/policy/${id}`, /ACL not found/),
  drift: ({ id }) => agent.api("PUT", `/v1/acl/policy/${id}`, { Name: `${name}-2`, Rules: read }),
});

export default scenario;
