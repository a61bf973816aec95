import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario, putEntry, speakHttp } from "../support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const spare = `${name}-spare`;
  await speakHttp(agent, name, spare);
  await putEntry(agent, "service-resolver", spare, { Subsets: { old: {} } });
  return entryScenario(agent, "ConfigEntryServiceResolver", "service-resolver", [
    {
      inputs: { name, redirects: [{ service: spare, serviceSubset: "old", datacenter: "dc2" }] },
      stored: { Redirect: { Service: spare, ServiceSubset: "old", Datacenter: "dc2" } },
    },
    {
      inputs: {
        name,
        redirects: [{ service: spare, peer: "west" }],
        loadBalancers: [{ policy: "least_request", leastRequestConfigs: [{ choiceCount: 3 }] }],
      },
      stored: {
        Redirect: { Service: spare, Peer: "west" },
        LoadBalancer: { Policy: "least_request", LeastRequestConfig: { ChoiceCount: 3 } },
      },
    },
    {
      inputs: {
        name,
        connectTimeout: "90s",
        requestTimeout: "1500ms",
        defaultSubset: "green",
        subsets: [
          { name: "green", filter: "Service.Meta.lane == green", onlyPassing: false },
          { name: "blue", filter: "Service.Meta.lane == blue", onlyPassing: true },
        ],
        failovers: [
          { subsetName: "green", service: spare, serviceSubset: "old", datacenters: ["dc3", "dc2"] },
          { subsetName: "*", targets: [{ service: spare, serviceSubset: "old", datacenter: "dc2" }, { peer: "west" }] },
        ],
        loadBalancers: [
          {
            policy: "ring_hash",
            ringHashConfigs: [{ minimumRingSize: 8, maximumRingSize: 64 }],
            hashPolicies: [
              { field: "cookie", fieldValue: "lane", terminal: true, cookieConfigs: [{ ttl: "1h", path: "/shop" }] },
              { field: "cookie", fieldValue: "visit", cookieConfigs: [{ session: true }] },
              { sourceIp: true },
            ],
          },
        ],
      },
      stored: {
        ConnectTimeout: "1m30s",
        RequestTimeout: "1.5s",
        DefaultSubset: "green",
        Subsets: {
          green: { Filter: "Service.Meta.lane == green" },
          blue: { Filter: "Service.Meta.lane == blue", OnlyPassing: true },
        },
        Failover: {
          green: { Service: spare, ServiceSubset: "old", Datacenters: ["dc3", "dc2"] },
          "*": { Targets: [{ Service: spare, ServiceSubset: "old", Datacenter: "dc2" }, { Peer: "west" }] },
        },
        LoadBalancer: {
          Policy: "ring_hash",
          RingHashConfig: { MinimumRingSize: 8, MaximumRingSize: 64 },
          HashPolicies: [
            { Field: "cookie", FieldValue: "lane", Terminal: true, CookieConfig: { TTL: 3600e9, Path: "/shop" } },
            { Field: "cookie", FieldValue: "visit", CookieConfig: { Session: true } },
            { SourceIP: true },
          ],
        },
      },
    },
  ]);
};

export default scenario;
