import { parseJson, stringifyJson } from "../../../src/model/json.ts";
import { asBag, asList, type Bag } from "../../../src/model/value.ts";
import { recode } from "../../oracle/oracle.ts";
import { type Call, startServer } from "../stand-in.ts";

type Answer = [status: number, body: unknown];

/**
 * The config entry and resource APIs of a recent Consul Enterprise. It stores an entry as Consul's own structs would.
 * One that `isFuture` keeps any kind and any field instead, as a release that is newer than those structs may.
 */
export async function startStandIn({ isFuture = false } = {}) {
  const objects = new Map<string, Bag>();
  /** The bodies that were put, as they came. */
  const received: string[] = [];
  /** What the server does to an entry of a kind before it stores it. */
  const normalizers: Record<string, (entry: Bag) => Bag> = {};
  const under = (prefix: string) => [...objects].filter(([key]) => key.startsWith(prefix)).map(([, each]) => each);

  function answer({ method, path: pathname, query }: Call, body: Bag): Answer {
    const [partition, namespace] = ["partition", "ns"].map((key) => query.get(key) ?? "default");
    const keyOf = (path: string) => `${partition} ${namespace} ${decodeURIComponent(path)}`;
    const key = keyOf(pathname);
    if (pathname === "/v1/namespaces") return [200, []];
    if (pathname === "/v1/acl/replication") return [200, {}];
    if (pathname === "/v1/agent/self") return [200, { Config: { Datacenter: "dc1", PrimaryDatacenter: "dc1" } }];
    if (pathname.includes("/partitionexportedservices") && query.has("ns")) {
      return [400, "partition scoped resource cannot have a namespace"];
    }
    if (method === "DELETE") return [200, objects.delete(key) || true];
    if (pathname.startsWith("/api/")) {
      const name = pathname.split("/")[5];
      if (!name) return [200, { resources: under(`${key}/`) }];
      const data = JSON.parse(JSON.stringify(body.data ?? {}).replaceAll("sameness_group", "samenessGroup"));
      if (method === "PUT")
        objects.set(key, { id: { uid: `uid-${name}`, name, tenancy: { partition, namespace } }, data });
      return objects.has(key) ? [200, objects.get(key)] : [404, "rpc error: code = NotFound desc = resource not found"];
    }
    if (method === "PUT") {
      const home = { Partition: partition, Namespace: namespace };
      const stored = isFuture ? body : recode(`config/${body.Kind}`, body);
      const Sources = stored.Sources && asList(stored.Sources).map((source) => ({ ...home, ...asBag(source) }));
      const entry = { ...stored, Sources, ...home, Hash: received.length, ModifyIndex: received.length };
      objects.set(
        keyOf(`/v1/config/${body.Kind}/${body.Name ?? body.Kind}`),
        normalizers[`${body.Kind}`]?.(entry) ?? entry,
      );
      return [200, true];
    }
    if (!pathname.split("/")[4]) return [200, under(key.replace(/\/?$/, "/"))];
    return objects.has(key) ? [200, objects.get(key)] : [404, "Config entry not found"];
  }

  const server = await startServer((call) => {
    if (call.body) received.push(call.body);
    const [status, body] = answer(call, asBag(parseJson(call.body || "{}")));
    const headers = { "x-consul-index": "1" };
    return new Response(typeof body === "string" ? body : stringifyJson(body), { status, headers });
  });
  return { ...server, received, normalizers };
}
