import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const other = `${name}-2`;
  for (const Name of [name, other]) {
    const Config = { JWKSURL: `${agent.address}/.well-known/jwks.json` };
    await agent.api("PUT", "/v1/acl/auth-method", {
      Name,
      Type: "JWT",
      TokenLocality: "local",
      MaxTokenTTL: "1h",
      Config,
    });
  }
  const selector = "ops in list.groups";
  return {
    type: "AclBindingRule",
    rows: [
      {
        inputs: { authMethod: name, description: "operators", selector, bindType: "role", bindName: "${value.team}" },
        stored: { AuthMethod: name, Description: "operators", Selector: selector, BindName: "${value.team}" },
      },
      {
        inputs: { authMethod: name, bindType: "policy", bindName: "read" },
        stored: { Description: "", Selector: "", BindType: "policy", BindName: "read" },
      },
      {
        inputs: { authMethod: name, selector, bindType: "management" },
        stored: { BindType: "management", BindName: "" },
        replaces: true,
      },
      {
        inputs: { authMethod: other, selector, bindType: "management" },
        stored: { AuthMethod: other, Selector: selector },
        replaces: true,
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/acl/binding-rule/${id}`),
    drift: ({ id }) =>
      agent.api("PUT", `/v1/acl/binding-rule/${id}`, { ID: id, AuthMethod: other, BindType: "management" }),
  };
};

export default scenario;
