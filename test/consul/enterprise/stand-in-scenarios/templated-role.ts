import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "AclRole",
  rows: [
    {
      inputs: { name, namespace: "shop", partition: "retail", templatedPolicies: [{ templateName: "builtin/dns" }] },
      stored: { TemplatedPolicies: [{ TemplateName: "builtin/dns" }] },
    },
    {
      inputs: {
        name,
        namespace: "shop",
        partition: "retail",
        templatedPolicies: [
          { templateName: "builtin/service", templateVariables: { name: "till" }, datacenters: ["dc1"] },
        ],
      },
      stored: {
        TemplatedPolicies: [
          { TemplateName: "builtin/service", TemplateVariables: { name: "till" }, Datacenters: ["dc1"] },
        ],
      },
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/acl/role/${id}?ns=shop&partition=retail`),
  drift: ({ id }) => agent.api("PUT", `/v1/acl/role/${id}?ns=shop&partition=retail`, { Name: name }),
  importId: ({ id }) => `retail/shop/${id}`,
  listedBy: { namespace: "shop", partition: "retail" },
});

export default scenario;
