import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario, tlsVersions } from "../support.ts";

const scenario: ScenarioFactory = (agent) =>
  entryScenario(agent, "ConfigEntryMesh", "mesh", [
    {
      inputs: { peering: { peerThroughMeshGateways: true }, tls: { incoming: tlsVersions.inputs } },
      stored: { Peering: { PeerThroughMeshGateways: true }, TLS: { Incoming: tlsVersions.stored } },
    },
    {
      inputs: {
        transparentProxy: { meshDestinationsOnly: true },
        tls: { outgoing: tlsVersions.inputs },
        http: { sanitizeXForwardedClientCert: true },
      },
      stored: {
        TransparentProxy: { MeshDestinationsOnly: true },
        TLS: { Outgoing: tlsVersions.stored },
        HTTP: { SanitizeXForwardedClientCert: true },
      },
    },
  ]);

export default scenario;
