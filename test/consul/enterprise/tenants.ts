/** How Consul Enterprise scopes keys, the catalog, peerings and legacy intentions, in front of a real community agent. */
import { asBag, asList, type Bag, isBag } from "../../../src/model/value.ts";
import type { Call, Handler } from "../stand-in.ts";

/** What Consul falls back on where a request names no namespace or partition. */
export const OF_THE_TOKEN = "the token's";

const label = (partition: unknown, namespace: unknown) => `${partition ?? OF_THE_TOKEN}/${namespace ?? OF_THE_TOKEN}`;

/** Where the API documentation says that each call takes its scope from. */
function scopesOf({ path, query, body }: Call): string[] {
  if (path === "/v1/txn") {
    return asList(JSON.parse(body)).flatMap((operation) => {
      const { KV, Service, Node } = asBag(operation);
      if (Node) return label(asBag(asBag(Node).Node).Partition, query.get("ns"));
      const { Partition, Namespace } = asBag(KV ?? asBag(Service).Service);
      return label(Partition, Namespace);
    });
  }
  if (/^\/v1\/(catalog\/(de)?register|peering\/(token|establish))/.test(path))
    return [label(JSON.parse(body).Partition, query.get("ns"))];
  return /^\/v1\/(kv|catalog\/(?!datacenters)|health|peering)/.test(path)
    ? [label(query.get("partition"), query.get("ns"))]
    : [];
}

/** Keeps all keys and services in one place, and adds the `<partition>/<namespace>` of each call to `scopes`. */
export function recordingScopes(scopes: Set<string>): Handler {
  return async (call, forward) => {
    if (call.path === "/v1/namespaces") return Response.json([]);
    for (const scope of scopesOf(call)) scopes.add(scope);
    const query = new URLSearchParams([...call.query].filter(([key]) => key !== "ns" && key !== "partition"));
    const body = call.body.replace(/,"(Partition|Namespace)":"[^"]*"/g, "");
    return forward({ ...call, query, body });
  };
}

/** Applies `change` to both ends of every intention in some JSON. */
const changingEnds = (json: string, change: (namespace: string, name: string) => string[]) =>
  JSON.stringify(JSON.parse(json), (_, value: Bag) => {
    if (!isBag(value) || !value.SourceName) return value;
    const [SourceNS, SourceName] = change(String(value.SourceNS), String(value.SourceName));
    const [DestinationNS, DestinationName] = change(String(value.DestinationNS), String(value.DestinationName));
    return { ...value, SourceNS, SourceName, DestinationNS, DestinationName };
  });

/** Keeps an intention's service `team/web` as `team--web`. */
export const namespacedIntentions: Handler = async (call, forward) => {
  if (!call.path.startsWith("/v1/connect/intentions")) return forward(call);
  const query = new URLSearchParams(call.query);
  const asked = query.get("name");
  const kept = asked?.replace("/", "--");
  if (kept) query.set("name", kept);
  const body = call.body && changingEnds(call.body, (namespace, name) => ["default", `${namespace}--${name}`]);
  const reply = await forward({ ...call, query, body });
  const text = await reply.text();
  if (!reply.ok || !text) return new Response(text || null, reply);
  const answer = JSON.parse(changingEnds(text, (_, name) => name.split("--")));
  return Response.json(asked && kept ? { [asked]: answer[kept] } : answer);
};
