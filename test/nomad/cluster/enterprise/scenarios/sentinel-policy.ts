import { fetchStored, type ScenarioFactory } from "../../../../support/lifecycle.ts";

const policy = "main = rule { true }\n";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "SentinelPolicy",
  rows: [
    {
      inputs: { name, scope: "submit-job", enforcementLevel: "advisory", policy },
      stored: { Name: name, Scope: "submit-job", EnforcementLevel: "advisory", Policy: policy },
    },
    {
      inputs: {
        name,
        description: "lets all pass",
        scope: "submit-host-volume",
        enforcementLevel: "hard-mandatory",
        policy,
      },
      stored: { Description: "lets all pass", Scope: "submit-host-volume", EnforcementLevel: "hard-mandatory" },
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/sentinel/policy/${id}`),
  drift: ({ id }) => agent.api("PUT", `/v1/sentinel/policy/${id}`, { Name: id, Policy: "main = rule { false }" }),
});

export default scenario;
