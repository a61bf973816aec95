/** What Nomad Enterprise adds, written from its API documentation and structs, in front of a real community agent. */

import { agentClient } from "../../../../scripts/agents/http.ts";
import { asBag, type Bag } from "../../../../src/model/value.ts";
import { recode } from "../../../oracle/oracle.ts";
import type { Agent } from "../../../support/agents.ts";
import { type Fault, startProxy } from "../../../support/proxy.ts";

interface Call {
  method: string;
  path: string;
  body: string;
}

const COLLECTIONS = { "/v1/quotas": "/v1/quota", "/v1/sentinel/policies": "/v1/sentinel/policy" };

/** The licensed fields of objects that the agent keeps, with the values that they have when they are not sent. */
const LICENSED: Record<string, Bag> = {
  "/v1/namespace": {
    Quota: "",
    NodePoolConfiguration: { Default: "default", Allowed: null, Denied: null },
    VaultConfiguration: { Default: "default", Allowed: null, Denied: null },
    ConsulConfiguration: { Default: "default", Allowed: null, Denied: null },
  },
  "/v1/node/pool": { SchedulerConfiguration: null },
};

const TYPES = {
  "/v1/quota": "nomad.QuotaSpec",
  "/v1/sentinel/policy": "nomad.SentinelPolicy",
  "/v1/namespace": "nomad.Namespace",
  "/v1/node/pool": "nomad.NodePool",
};

const text = (status: number, body = ""): Fault => ({ status, body, headers: { "x-nomad-index": "1" } });
const json = (body: unknown) => text(200, JSON.stringify(body));

export async function startEnterprise(agent: Agent): Promise<Agent> {
  const stored = new Map<string, Bag>();
  const under = (prefix: string) => [...stored].filter(([url]) => url.startsWith(`${prefix}/`)).map(([, item]) => item);

  function serveObject({ method, path, body }: Call, kind: string) {
    if (method === "GET") return stored.has(path) ? json(stored.get(path)) : text(404, "not found");
    if (method === "DELETE") {
      const isNamed = under("/v1/namespace").some(({ Quota }) => path === `/v1/quota/${Quota}`);
      if (isNamed) return text(500, "quota is in use by a namespace");
      stored.delete(path);
    } else {
      const object = JSON.parse(body);
      stored.set(`${kind}/${object.Name}`, recode(TYPES[kind], object));
    }
    return text(200);
  }

  async function serveLicensed({ method, path, body }: Call, unset: Bag) {
    if (method === "GET") {
      const reply = await agent.fetch(method, path);
      return reply.ok ? json({ ...asBag(await reply.json()), ...unset, ...stored.get(path) }) : undefined;
    }
    if (method === "DELETE") return stored.get(path)?.Quota ? text(500, "namespace has quotas associated") : undefined;
    const entries = Object.entries(JSON.parse(body));
    const decoded = Object.entries(recode(TYPES[path.replace(/\/[^/]+$/, "")], JSON.parse(body)));
    stored.set(path, Object.fromEntries(decoded.filter(([key, value]) => key in unset && value)));
    const reply = await agent.fetch(method, path, Object.fromEntries(entries.filter(([key]) => !(key in unset))));
    return text(reply.status, await reply.text());
  }

  const proxy = await startProxy(agent);
  proxy.fault = async ({ method, url, body }) => {
    const path = url.replace(/\?.*/, "");
    const call = { method, path, body: body.toString() };
    for (const [list, kind] of Object.entries(COLLECTIONS)) {
      if (path === list) return json(under(kind).map((object) => ({ ...object, Policy: undefined })));
      if (path.startsWith(kind)) return serveObject(call, kind);
    }
    if (path === "/v1/namespaces") {
      const namespaces = await agent.api<Bag[]>("GET", path);
      return json(namespaces.map((namespace) => ({ ...namespace, ...stored.get(`/v1/namespace/${namespace.Name}`) })));
    }
    const unset = LICENSED[path.replace(/\/[^/]+$/, "")];
    return unset ? serveLicensed(call, unset) : undefined;
  };
  const { address, stop } = proxy;
  return { ...agent, address, stop, ...agentClient(address, "X-Nomad-Token", agent.token) };
}
