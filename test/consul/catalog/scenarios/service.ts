import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const timing = { interval: "60s", timeout: "1500ms" };
const tcp = { checkId: "tcp", name: "port", tcp: "192.0.2.1:7000", deregisterCriticalServiceAfter: "90m", ...timing };
const grpc = { checkId: "grpc", name: "rpc", grpc: "192.0.2.1:7001", grpcUseTls: true, status: "passing", ...timing };
const http = {
  checkId: "http",
  name: "page",
  notes: "the front page",
  http: "https://192.0.2.1/",
  method: "POST",
  body: "{}",
  headers: [
    { name: "x-b", values: ["2", "1"] },
    { name: "x-a", values: ["0"] },
  ],
  tlsSkipVerify: true,
  ...timing,
};

const scenario: ScenarioFactory = async (agent, name) => {
  const node = `${name}-host`;
  await agent.api("PUT", "/v1/catalog/register", { Node: node, Address: "192.0.2.1" });
  const serviceId = `${name}-1`;
  const rest = { address: "192.0.2.9", port: 7001, meta: { tier: "gold" }, enableTagOverride: true, datacenter: "dc1" };
  return {
    type: "Service",
    rows: [
      {
        inputs: { name, node, port: 7000, tags: ["z", "a"], weights: { passing: 10, warning: 1 }, checks: [tcp, http] },
        stored: {
          ID: name,
          Address: "192.0.2.1",
          Port: 7000,
          Tags: ["z", "a"],
          Weights: { Passing: 10, Warning: 1 },
          checks: [
            {
              Notes: "the front page",
              Definition: {
                HTTP: http.http,
                Method: "POST",
                Body: "{}",
                Header: { "x-a": ["0"], "x-b": ["2", "1"] },
                TLSSkipVerify: true,
              },
            },
            {
              Status: "critical",
              Definition: {
                TCP: tcp.tcp,
                Interval: "1m0s",
                Timeout: "1.5s",
                DeregisterCriticalServiceAfter: "1h30m0s",
              },
            },
          ],
        },
      },
      {
        inputs: { name, node, ...rest, external: true, checks: [grpc] },
        stored: {
          Address: "192.0.2.9",
          Tags: [],
          Meta: { tier: "gold", "external-source": "terraform" },
          Weights: { Passing: 1 },
          EnableTagOverride: true,
          checks: [{ Status: "passing", Definition: { GRPC: grpc.grpc, GRPCUseTLS: true } }],
        },
      },
      {
        inputs: { name, node, serviceId, ...rest, checks: [tcp] },
        stored: { ID: serviceId, Service: name, checks: [{ CheckID: "tcp" }] },
        replaces: true,
      },
    ],
    async stored({ id }) {
      const service = (await fetchStored(agent, `/v1/catalog/node/${node}`))?.Services[id];
      return service && { ...service, checks: await fetchStored(agent, `/v1/health/node/${node}`) };
    },
    drift: () => agent.api("PUT", "/v1/catalog/deregister", { Node: node, CheckID: "tcp" }),
    importId: ({ id }) => `${node}/${id}`,
  };
};

export default scenario;
