import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { jwtIssuer } from "../support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  await agent.api("PUT", "/v1/acl/auth-method", { Name: name, Type: "jwt", Config: jwtIssuer().config });
  const selector = 'value.team == "shop"';
  return {
    type: "AclBindingRule",
    rows: [
      {
        inputs: { authMethod: name, bindType: "service", bindName: "till" },
        stored: { AuthMethod: name, BindType: "service", BindName: "till" },
      },
      {
        inputs: { authMethod: name, bindType: "role", bindName: "till" },
        stored: { BindType: "role" },
        replaces: true,
      },
      {
        inputs: { authMethod: name, bindType: "role", bindName: "team-${value.team}", selector, description: "teams" },
        stored: { BindName: "team-${value.team}", Selector: selector, Description: "teams" },
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/acl/binding-rule/${id}`),
    drift: ({ id }) => agent.api("PUT", `/v1/acl/binding-rule/${id}`, { BindType: "role", BindName: "admin" }),
  };
};

export default scenario;
