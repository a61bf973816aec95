import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { jwtIssuer } from "../../acl/support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  await agent.api("PUT", "/v1/acl/auth-method", { Name: name, Type: "jwt", Config: jwtIssuer().config });
  return {
    type: "AclBindingRule",
    rows: [
      {
        inputs: { authMethod: name, bindType: "role", bindName: "till", bindVars: { name: "${value.team}" } },
        stored: { BindVars: { name: "${value.team}" } },
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/acl/binding-rule/${id}`),
    drift: ({ id }) => agent.api("PUT", `/v1/acl/binding-rule/${id}`, { BindType: "role", BindName: "till" }),
  };
};

export default scenario;
