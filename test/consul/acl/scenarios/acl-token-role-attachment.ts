import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { attachmentScenario } from "../attachment-scenario.ts";
import { makeToken } from "../support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const { AccessorID } = await makeToken(agent, { Description: name });
  return attachmentScenario(agent, name, {
    type: "AclTokenRoleAttachment",
    to: "role",
    from: { tokenId: AccessorID },
    path: `/v1/acl/token/${AccessorID}`,
    list: ["Roles"],
  });
};

export default scenario;
