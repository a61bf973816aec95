import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { attachmentScenario } from "../../acl/attachment-scenario.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  await agent.api("PUT", "/v1/namespace", { Name: name });
  return attachmentScenario(agent, name, {
    type: "NamespaceRoleAttachment",
    to: "role",
    from: { namespace: name },
    path: `/v1/namespace/${name}`,
    list: ["ACLs", "RoleDefaults"],
  });
};

export default scenario;
