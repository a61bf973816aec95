import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { attachmentScenario } from "../attachment-scenario.ts";
import { makeRole } from "../support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const { ID } = await makeRole(agent, name);
  return attachmentScenario(agent, name, {
    type: "AclRolePolicyAttachment",
    to: "policy",
    from: { roleId: ID },
    path: `/v1/acl/role/${ID}`,
    list: ["Policies"],
  });
};

export default scenario;
