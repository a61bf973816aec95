import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { agentClient } from "../../../scripts/agents/http.ts";
import { parseJson, stringifyJson } from "../../../src/model/json.ts";
import { asBag, asList, type Bag } from "../../../src/model/value.ts";

type Answer = [status: number, body: unknown];

/** The config entry and resource APIs of a recent Consul Enterprise. It stores any kind and any field. */
export async function startStandIn() {
  const objects = new Map<string, Bag>();
  /** The bodies that were put, as they came. */
  const received: string[] = [];
  /** What the server does to an entry of a kind before it stores it. */
  const normalizers: Record<string, (entry: Bag) => Bag> = {};
  const under = (prefix: string) => [...objects].filter(([key]) => key.startsWith(prefix)).map(([, each]) => each);

  function answer(method: string, { pathname, searchParams }: URL, body: Bag): Answer {
    const [partition, namespace] = ["partition", "ns"].map((key) => searchParams.get(key) ?? "default");
    const keyOf = (path: string) => `${partition} ${namespace} ${decodeURIComponent(path)}`;
    const key = keyOf(pathname);
    if (pathname === "/v1/namespaces") return [200, []];
    if (pathname === "/v1/acl/replication") return [200, {}];
    if (pathname === "/v1/agent/self") return [200, { Config: { Datacenter: "dc1", PrimaryDatacenter: "dc1" } }];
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
      const Sources = body.Sources && asList(body.Sources).map((source) => ({ ...home, ...asBag(source) }));
      const entry = { ...body, Sources, ...home, Hash: received.length, ModifyIndex: received.length };
      objects.set(
        keyOf(`/v1/config/${body.Kind}/${body.Name ?? body.Kind}`),
        normalizers[`${body.Kind}`]?.(entry) ?? entry,
      );
      return [200, true];
    }
    if (!pathname.split("/")[4]) return [200, under(key.replace(/\/?$/, "/"))];
    return objects.has(key) ? [200, objects.get(key)] : [404, "Config entry not found"];
  }

  const server = createServer(async (request, response) => {
    const sent = await text(request);
    if (sent) received.push(sent);
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    const [status, body] = answer(request.method ?? "", url, asBag(parseJson(sent || "{}")));
    response.writeHead(status, { "x-consul-index": 1 }).end(typeof body === "string" ? body : stringifyJson(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const stop = async () => void server.close().closeAllConnections();
  return { ...agentClient(address, "X-Consul-Token", ""), address, token: "", received, normalizers, stop };
}
