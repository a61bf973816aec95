import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const kind = "service-defaults";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "ConfigEntry",
  rows: [
    { inputs: { kind, name, configJson: '{"Protocol": "http"}' }, stored: { Name: name, Protocol: "http" } },
    {
      inputs: { kind, name, configJson: '{"protocol": "GRPC", "mesh_gateway": {"mode": "local"}}' },
      stored: { Protocol: "grpc", MeshGateway: { Mode: "local" } },
    },
    {
      inputs: { kind: "service-resolver", name: `${name}-2`, configJson: '{"ConnectTimeout": "90s"}' },
      stored: { Name: `${name}-2`, ConnectTimeout: "1m30s" },
      replaces: true,
    },
  ],
  stored: (known) => fetchStored(agent, `/v1/config/${known.kind}/${known.name}`),
  drift: (known) => agent.api("PUT", "/v1/config", { Kind: known.kind, Name: known.name, ConnectTimeout: "5s" }),
  importId: (known) => `${known.kind}/${known.name}`,
});

export default scenario;
