import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario, headerChanges, headerMatches, putEntry, speakHttp } from "../support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const next = `${name}-next`;
  await speakHttp(agent, name, next);
  await putEntry(agent, "service-resolver", next, { Subsets: { blue: {} } });
  return entryScenario(agent, "ConfigEntryServiceRouter", "service-router", [
    {
      inputs: {
        name,
        routes: [
          {
            match: { http: { pathExact: "/v2" } },
            destination: { service: next, namespace: "team", partition: "north" },
          },
        ],
      },
      stored: {
        Routes: [
          {
            Match: { HTTP: { PathExact: "/v2" } },
            Destination: { Service: next, Namespace: "team", Partition: "north" },
          },
        ],
      },
    },
    {
      inputs: {
        name,
        routes: [
          {
            match: {
              http: {
                pathPrefix: "/v2/",
                methods: ["get"],
                headers: headerMatches.inputs,
                queryParams: [
                  { name: "a", present: true },
                  { name: "b", exact: "1" },
                  { name: "c", regex: "x+" },
                ],
              },
            },
            destination: {
              service: next,
              serviceSubset: "blue",
              prefixRewrite: "/",
              requestTimeout: "90s",
              idleTimeout: "2m",
              numRetries: 3,
              retryOnConnectFailure: true,
              retryOns: ["reset"],
              retryOnStatusCodes: [503, 502],
              ...headerChanges.inputs,
            },
          },
          { match: { http: { pathRegex: "/old.*" } } },
        ],
      },
      stored: {
        Routes: [
          {
            Match: {
              HTTP: {
                PathPrefix: "/v2/",
                Methods: ["GET"],
                Header: headerMatches.stored,
                QueryParam: [
                  { Name: "a", Present: true },
                  { Name: "b", Exact: "1" },
                  { Name: "c", Regex: "x+" },
                ],
              },
            },
            Destination: {
              Service: next,
              ServiceSubset: "blue",
              PrefixRewrite: "/",
              RequestTimeout: "1m30s",
              IdleTimeout: "2m0s",
              NumRetries: 3,
              RetryOnConnectFailure: true,
              RetryOn: ["reset"],
              RetryOnStatusCodes: [503, 502],
              ...headerChanges.stored,
            },
          },
          { Match: { HTTP: { PathRegex: "/old.*" } } },
        ],
      },
    },
  ]);
};

export default scenario;
