import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { jwtIssuer } from "../../acl/support.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const { config } = jwtIssuer();
  const namespaceRules = [{ selector: 'value.team == "shop"', bindNamespace: "shop" }, { bindNamespace: "guests" }];
  return {
    type: "AclAuthMethod",
    rows: [
      {
        inputs: { name, type: "jwt", configJson: JSON.stringify(config), namespaceRules },
        stored: {
          NamespaceRules: [{ Selector: 'value.team == "shop"', BindNamespace: "shop" }, { BindNamespace: "guests" }],
        },
      },
    ],
    stored: () => fetchStored(agent, `/v1/acl/auth-method/${name}`),
    drift: () => agent.api("PUT", `/v1/acl/auth-method/${name}`, { Name: name, Type: "jwt", Config: config }),
  };
};

export default scenario;
