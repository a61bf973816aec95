/** Consul Enterprise's own endpoints as its API documentation and structs describe them, in front of a real community agent. */
import { randomUUID } from "node:crypto";
import { asBag, asList, type Bag } from "../../../src/model/value.ts";
import { recode } from "../../oracle/oracle.ts";
import type { Agent } from "../../support/agents.ts";
import type { Call, Handler } from "../stand-in.ts";
import { newerAcls } from "./newer.ts";

const notFound = (words = "") => new Response(words, { status: 404 });

/** A deleted one is first only marked, and goes after it has been read twice. */
function tenants(resolve: (tenant: Bag) => Promise<Bag>) {
  const all = new Map<string, Bag & { reads?: number }>([["default/default", { Name: "default" }]]);
  return async ({ method, query, body }: Call, name: string | undefined) => {
    const tenant = body ? JSON.parse(body) : undefined;
    const prefix = `${(tenant ? tenant.Partition : query.get("partition")) ?? "default"}/`;
    if (method === "PUT") {
      if (all.has(prefix + tenant.Name) === !name) return new Response("wrong name for this call", { status: 500 });
      all.set(prefix + tenant.Name, await resolve(tenant));
      return Response.json(all.get(prefix + tenant.Name));
    }
    if (!name) return Response.json([...all].flatMap(([key, each]) => (key.startsWith(prefix) ? [each] : [])));
    const stored = all.get(prefix + name);
    if (!stored) return notFound(`not found for "${name}"`);
    if (method === "DELETE") {
      Object.assign(stored, { DeletedAt: new Date().toISOString(), reads: 2 });
      return new Response();
    }
    if (stored.reads && --stored.reads === 0) all.delete(prefix + name);
    return Response.json(stored);
  };
}

export const member = {
  ID: "5d0c7a1e-2b3f-4c58-9a67-0e1f2a3b4c5d",
  Name: "east-1.dc2",
  Addr: "192.0.2.7",
  Port: 8300,
  Datacenter: "dc2",
  Role: "server",
  Build: "1.20.1",
  Protocol: 2,
  Status: "alive",
  RTT: 256478,
};

function areas() {
  const all = new Map<string, Bag>();
  return ({ method, body, path }: Call, id: string | undefined) => {
    if (method === "POST") {
      const ID = randomUUID();
      all.set(ID, recode("consul.Area", { ...JSON.parse(body), ID }));
      return Response.json({ ID });
    }
    if (!id) return Response.json([...all.values()]);
    const area = all.get(id);
    if (!area) return notFound();
    if (method === "PUT") area.UseTLS = JSON.parse(body).UseTLS;
    if (method === "DELETE") all.delete(id);
    return Response.json(path.endsWith("/members") ? [member] : method === "GET" ? [area] : { ID: id });
  };
}

/** A licence's ID is its text backwards. */
function licenses() {
  let text = "nitliub";
  return ({ method, body }: Call) => {
    if (method !== "GET") text = method === "PUT" ? body : "nitliub";
    const License = {
      license_id: [...text].reverse().join(""),
      customer_id: "customer-7",
      installation_id: "*",
      issue_time: "2026-01-02T03:04:05.678Z",
      start_time: "2026-01-02T00:00:00Z",
      expiration_time: "2036-01-02T23:59:59.999Z",
      product: "consul",
      features: ["Namespaces", "Network Segments"],
    };
    return Response.json(recode("consul.LicenseReply", { Valid: true, License, Warnings: ["expires in ten years"] }));
  };
}

export function enterprise(agent: Agent): Handler {
  const resolved = (kind: string, links: unknown) =>
    Promise.all(
      asList(links).map(async (link) => {
        const { ID, Name } = asBag(link);
        const found = await agent.api<Bag>("GET", `/v1/acl/${kind}/${ID ?? `name/${Name}`}`);
        return { ID: found.ID, Name: found.Name };
      }),
    );
  const routes: [RegExp, (call: Call, name: string | undefined) => Response | Promise<Response>][] = [
    [
      /^\/v1\/namespaces?(?:\/(.+))?$/,
      tenants(async ({ ACLs, ...namespace }) =>
        recode("consul.Namespace", {
          ...namespace,
          ACLs: {
            PolicyDefaults: await resolved("policy", asBag(ACLs).PolicyDefaults),
            RoleDefaults: await resolved("role", asBag(ACLs).RoleDefaults),
          },
        }),
      ),
    ],
    [/^\/v1\/partitions?(?:\/(.+))?$/, tenants(async (partition) => recode("consul.Partition", partition))],
    [/^\/v1\/operator\/area(?:\/([^/]+))?/, areas()],
    [/^\/v1\/operator\/license$/, licenses()],
    [/^\/v1\/operator\/segment$/, () => Response.json(["", "alpha"])],
  ];
  const acls = newerAcls();
  return async (call, forward) => {
    const route = routes.find(([pattern]) => pattern.test(call.path));
    if (!route) return acls(call, forward);
    const caller = call.token && (await agent.fetch("GET", "/v1/acl/token/self", undefined, call.token));
    return caller && !caller.ok ? caller : route[1](call, route[0].exec(call.path)?.[1]);
  };
}
