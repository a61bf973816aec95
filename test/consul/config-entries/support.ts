import type { Bag } from "../../../src/model/value.ts";
import type { Agent } from "../../support/agents.ts";
import { fetchStored, type Scenario } from "../../support/lifecycle.ts";

type Api = Pick<Agent, "api" | "fetch">;

export const putEntry = (agent: Api, Kind: string, Name: string, body: Bag = {}) =>
  agent.api("PUT", "/v1/config", { Kind, ...(Kind !== "mesh" && { Name }), ...body });

export const storedEntry = (agent: Api, kind: string, name: string) =>
  fetchStored(agent, `/v1/config/${kind}/${encodeURIComponent(name)}`, /Config entry not found/);

/** Routes, splits and rules for single requests need services that speak HTTP. */
export const speakHttp = (agent: Api, ...names: string[]) =>
  Promise.all(names.map((name) => putEntry(agent, "service-defaults", name, { Protocol: "http" })));

export const entryInputs = (kind: string, name: string | undefined, body: unknown) => ({
  kind,
  name,
  configJson: typeof body === "string" ? body : JSON.stringify(body),
});

/** The scenario of a typed entry. Its last row gains a label, and the drift changes that. */
export function entryScenario(agent: Api, type: string, kind: string, rows: Scenario["rows"]): Scenario {
  const labelled = ({ inputs, stored }: Scenario["rows"][number]) => ({
    inputs: { ...inputs, meta: { Owner: "mill" } },
    stored: { ...stored, Meta: { Owner: "mill" } },
  });
  return {
    type,
    rows: [...rows.slice(0, -1), ...rows.slice(-1).map(labelled)],
    stored: ({ id }) => storedEntry(agent, kind, id),
    drift: async ({ id }) =>
      putEntry(agent, kind, id, { ...(await storedEntry(agent, kind, id)), Meta: { Owner: "kiln" } }),
  };
}

export const headerChanges = {
  inputs: {
    requestHeaders: { add: { "X-Add": "1" }, set: { "x-lane": "b" }, removes: ["x-old"] },
    responseHeaders: { add: { "X-Via": "2" }, set: { "x-served": "c" }, removes: ["x-debug"] },
  },
  stored: {
    RequestHeaders: { Add: { "X-Add": "1" }, Set: { "x-lane": "b" }, Remove: ["x-old"] },
    ResponseHeaders: { Add: { "X-Via": "2" }, Set: { "x-served": "c" }, Remove: ["x-debug"] },
  },
};

export const headerMatches = {
  inputs: [
    { name: "x-team", exact: "red" },
    { name: "x-seen", present: true },
    { name: "x-from", prefix: "eu-", invert: true },
    { name: "x-host", suffix: ".test" },
    { name: "x-id", regex: "[0-9]+" },
  ],
  stored: [
    { Name: "x-team", Exact: "red" },
    { Name: "x-seen", Present: true },
    { Name: "x-from", Prefix: "eu-", Invert: true },
    { Name: "x-host", Suffix: ".test" },
    { Name: "x-id", Regex: "[0-9]+" },
  ],
};

export const permissions = {
  inputs: [
    { action: "allow", https: [{ pathPrefix: "/public", methods: ["get", "HEAD"], headers: headerMatches.inputs }] },
    { action: "deny", https: [{ pathExact: "/admin" }] },
    { action: "allow", https: [{ pathRegex: "/v[0-9]/.*" }] },
  ],
  stored: [
    { Action: "allow", HTTP: { PathPrefix: "/public", Methods: ["GET", "HEAD"], Header: headerMatches.stored } },
    { Action: "deny", HTTP: { PathExact: "/admin" } },
    { Action: "allow", HTTP: { PathRegex: "/v[0-9]/.*" } },
  ],
};

const suite = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256";

export const tlsVersions = {
  inputs: { tlsMinVersion: "TLSv1_2", tlsMaxVersion: "TLSv1_3", cipherSuites: [suite] },
  stored: { TLSMinVersion: "TLSv1_2", TLSMaxVersion: "TLSv1_3", CipherSuites: [suite] },
};

export const limits = {
  inputs: { maxConnections: 64, maxPendingRequests: 32, maxConcurrentRequests: 16 },
  stored: { MaxConnections: 64, MaxPendingRequests: 32, MaxConcurrentRequests: 16 },
};

export const healthCheck = {
  inputs: {
    interval: "90s",
    maxFailures: 3,
    enforcingConsecutive5xx: 80,
    maxEjectionPercent: 40,
    baseEjectionTime: "1m",
  },
  stored: {
    Interval: 90e9,
    MaxFailures: 3,
    EnforcingConsecutive5xx: 80,
    MaxEjectionPercent: 40,
    BaseEjectionTime: 60e9,
  },
};

export const exposed = {
  inputs: { checks: true, paths: [{ path: "/metrics", localPathPort: 9100, listenerPort: 21500, protocol: "http2" }] },
  stored: { Checks: true, Paths: [{ Path: "/metrics", LocalPathPort: 9100, ListenerPort: 21500, Protocol: "http2" }] },
};
