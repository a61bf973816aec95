import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario, exposed } from "../support.ts";

const config = { local_connect_timeout_ms: 0, Mixed_Case: { on: false, tags: ["a", "b"] } };

const scenario: ScenarioFactory = (agent) =>
  entryScenario(agent, "ConfigEntryProxyDefaults", "proxy-defaults", [
    { inputs: { meshGateway: { mode: "local" } }, stored: { Name: "global", MeshGateway: { Mode: "local" } } },
    {
      inputs: {
        config,
        mode: "transparent",
        transparentProxy: { outboundListenerPort: 15001, dialedDirectly: true },
        expose: exposed.inputs,
      },
      stored: {
        Config: config,
        Mode: "transparent",
        TransparentProxy: { OutboundListenerPort: 15001, DialedDirectly: true },
        Expose: exposed.stored,
      },
    },
  ]);

export default scenario;
