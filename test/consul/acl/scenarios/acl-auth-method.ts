import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { jwtIssuer } from "../support.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const { config } = jwtIssuer();
  const method = { name, type: "jwt", configJson: JSON.stringify(config, null, 2) };
  return {
    type: "AclAuthMethod",
    rows: [
      { inputs: method, stored: { Name: name, Type: "jwt", Config: config } },
      {
        inputs: {
          ...method,
          displayName: "Builds",
          description: "for builds",
          maxTokenTtl: "90m",
          tokenLocality: "global",
          configJson: JSON.stringify({ ...config, BoundIssuer: "ci" }),
        },
        stored: {
          DisplayName: "Builds",
          Description: "for builds",
          MaxTokenTTL: "1h30m0s",
          TokenLocality: "global",
          Config: { BoundIssuer: "ci" },
        },
      },
    ],
    stored: () => fetchStored(agent, `/v1/acl/auth-method/${name}`),
    drift: () => agent.api("PUT", `/v1/acl/auth-method/${name}`, { Name: name, Type: "jwt", Config: config }),
  };
};

export default scenario;
