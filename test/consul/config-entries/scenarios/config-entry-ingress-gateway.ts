import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario, headerChanges, limits, speakHttp, tlsVersions } from "../support.ts";

const sds = (certResource: string) => ({ clusterName: "vault", certResource });
const SDS = (CertResource: string) => ({ ClusterName: "vault", CertResource });

const scenario: ScenarioFactory = async (agent, name) => {
  const web = `${name}-web`;
  await speakHttp(agent, web);
  return entryScenario(agent, "ConfigEntryIngressGateway", "ingress-gateway", [
    {
      inputs: { name, listeners: [{ port: 5432, services: [{ name: `${name}-db` }] }] },
      stored: { Listeners: [{ Port: 5432, Protocol: "tcp", Services: [{ Name: `${name}-db` }] }] },
    },
    {
      inputs: {
        name,
        tls: { enabled: true, ...tlsVersions.inputs, sds: sds("all") },
        defaults: limits.inputs,
        listeners: [
          {
            port: 8443,
            protocol: "HTTP",
            tls: { enabled: true, ...tlsVersions.inputs, sds: sds("port") },
            services: [
              { name: web, hosts: ["shop.test"], tls: { sds: sds("host") }, ...headerChanges.inputs, ...limits.inputs },
            ],
          },
        ],
      },
      stored: {
        TLS: { Enabled: true, ...tlsVersions.stored, SDS: SDS("all") },
        Defaults: limits.stored,
        Listeners: [
          {
            Port: 8443,
            Protocol: "http",
            TLS: { Enabled: true, ...tlsVersions.stored, SDS: SDS("port") },
            Services: [
              { Name: web, Hosts: ["shop.test"], TLS: { SDS: SDS("host") }, ...headerChanges.stored, ...limits.stored },
            ],
          },
        ],
      },
    },
  ]);
};

export default scenario;
