import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario, exposed, healthCheck, limits } from "../support.ts";

const upstream = {
  inputs: {
    protocol: "GRPC",
    connectTimeoutMs: 700,
    balanceOutboundConnections: "exact_balance",
    limits: [limits.inputs],
    passiveHealthChecks: [healthCheck.inputs],
    meshGateways: [{ mode: "remote" }],
  },
  stored: {
    Protocol: "grpc",
    ConnectTimeoutMs: 700,
    BalanceOutboundConnections: "exact_balance",
    Limits: limits.stored,
    PassiveHealthCheck: healthCheck.stored,
    MeshGateway: { Mode: "remote" },
  },
};

const scenario: ScenarioFactory = (agent, name) =>
  entryScenario(agent, "ConfigEntryServiceDefaults", "service-defaults", [
    {
      inputs: { name, protocol: "tcp", exposes: [{}], destinations: [{ addresses: ["192.0.2.7"], port: 443 }] },
      stored: { Name: name, Protocol: "tcp", Destination: { Addresses: ["192.0.2.7"], Port: 443 } },
    },
    {
      inputs: {
        name,
        protocol: "HTTP",
        mode: "transparent",
        balanceInboundConnections: "exact_balance",
        externalSni: "mill.test",
        maxInboundConnections: 100,
        localConnectTimeoutMs: 200,
        localRequestTimeoutMs: 300,
        exposes: [exposed.inputs],
        meshGateways: [{ mode: "local" }],
        transparentProxies: [{ outboundListenerPort: 15001, dialedDirectly: true }],
        upstreamConfigs: [
          {
            defaults: [{ ...upstream.inputs, envoyListenerJson: '{"name":"m"}', envoyClusterJson: '{"name":"d"}' }],
            overrides: [
              {
                name: "ledger",
                ...upstream.inputs,
                envoyListenerJson: '{"name":"l"}',
                envoyClusterJson: '{"name":"c"}',
              },
            ],
          },
        ],
      },
      stored: {
        Protocol: "http",
        Mode: "transparent",
        BalanceInboundConnections: "exact_balance",
        ExternalSNI: "mill.test",
        MaxInboundConnections: 100,
        LocalConnectTimeoutMs: 200,
        LocalRequestTimeoutMs: 300,
        Expose: exposed.stored,
        MeshGateway: { Mode: "local" },
        TransparentProxy: { OutboundListenerPort: 15001, DialedDirectly: true },
        UpstreamConfig: {
          Defaults: { ...upstream.stored, EnvoyListenerJSON: '{"name":"m"}', EnvoyClusterJSON: '{"name":"d"}' },
          Overrides: [
            { Name: "ledger", ...upstream.stored, EnvoyListenerJSON: '{"name":"l"}', EnvoyClusterJSON: '{"name":"c"}' },
          ],
        },
      },
    },
  ]);

export default scenario;
