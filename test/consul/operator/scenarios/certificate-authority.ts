import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const path = "/v1/connect/ca/configuration";
const flat = { LeafCertTTL: "24h", IntermediateCertTTL: "8760h" };
const typed = { LeafCertTTL: "48h", IntermediateCertTTL: "8760h", CSRMaxPerSecond: 60 };

const scenario: ScenarioFactory = (agent) => ({
  type: "CertificateAuthority",
  rows: [
    { inputs: { connectProvider: "consul", config: flat }, stored: { Provider: "consul", Config: flat } },
    { inputs: { connectProvider: "consul", configJson: JSON.stringify(typed, null, 2) }, stored: { Config: typed } },
  ],
  stored: () => fetchStored(agent, path),
  drift: () => agent.api("PUT", path, { Provider: "consul", Config: flat }),
  outlivesDelete: true,
});

export default scenario;
