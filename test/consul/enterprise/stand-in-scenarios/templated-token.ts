import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "AclToken",
  rows: [
    {
      inputs: {
        description: name,
        templatedPolicies: [{ templateName: "builtin/node", templateVariables: { name: "barge" } }],
      },
      stored: { TemplatedPolicies: [{ TemplateName: "builtin/node", TemplateVariables: { name: "barge" } }] },
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/acl/token/${id}`, /ACL not found/),
  drift: ({ id }) => agent.api("PUT", `/v1/acl/token/${id}`, { Description: name }),
});

export default scenario;
