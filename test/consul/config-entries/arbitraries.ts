/** Typed entries that Consul 1.14 accepts, given that `web` and `SERVICES` speak HTTP. */
import * as fc from "fast-check";
import type { Bag } from "../../../src/model/value.ts";

export const SERVICES = ["till", "mill", "kiln"];

type Model = Record<string, fc.Arbitrary<unknown>>;

const { constantFrom: oneOf, boolean } = fc;
/** An object with all of the first properties and any of the second. */
const block = (required: Model, optional: Model = {}) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required), noNullPrototype: true });
const some = (optional: Model) => block({}, optional);
const merged = (...parts: fc.Arbitrary<object>[]) => fc.tuple(...parts).map((all): Bag => Object.assign({}, ...all));
const single = (item: fc.Arbitrary<unknown>) => fc.array(item, { maxLength: 1 });
const few = <T>(item: fc.Arbitrary<T>, minLength = 0) => fc.array(item, { minLength, maxLength: 3 });
const distinct = (key: string, item: fc.Arbitrary<Bag>, minLength = 0) =>
  fc.uniqueArray(item, { minLength, maxLength: 3, selector: (each) => each[key] });

const word = fc.stringMatching(/^[A-Za-z][\w-]{0,6}$/);
const text = fc.string({ unit: "grapheme", maxLength: 6 });
const labels = fc.dictionary(oneOf("Name", "namespace", "x_Y", "Peer", "TTL"), fc.oneof(text, oneOf("default")), {
  noNullPrototype: true,
});
const count = fc.oneof(oneOf(0), fc.integer({ min: 1, max: 100 }));
const port = fc.integer({ min: 1, max: 65535 });
const duration = fc.oneof(
  oneOf("", "0s", "1.5h"),
  fc.tuple(port, oneOf("us", "ms", "s", "m")).map((parts) => parts.join("")),
);
const service = oneOf(...SERVICES);
const path = word.map((name) => `/${name}`);
const protocol = oneOf("tcp", "http", "HTTP", "http2", "gRPC");
const gatewayMode = oneOf("", "none", "local", "remote");
const methods = fc.shuffledSubarray(["get", "POST", "Put"]);
const pathMatch = fc.oneof(block({ pathExact: path }), block({ pathPrefix: path }), block({ pathRegex: path }));
const valueMatch = (...keys: string[]) =>
  fc.oneof(oneOf({ present: true }), ...keys.map((key) => block({ [key]: word })));
const headers = few(
  merged(block({ name: word }, { invert: boolean() }), valueMatch("exact", "prefix", "suffix", "regex")),
);
const changes = some({ add: labels, set: labels, removes: few(word) });
const modifiers = { requestHeaders: changes, responseHeaders: changes };
const limits = { maxConnections: count, maxPendingRequests: count, maxConcurrentRequests: count };
const expose = some({
  checks: boolean(),
  paths: few(some({ path, localPathPort: port, listenerPort: port, protocol: oneOf("http", "http2") })),
});
const transparentProxy = block({ outboundListenerPort: count, dialedDirectly: boolean() });
const tlsVersions = { tlsMinVersion: oneOf("", "TLSv1_2"), tlsMaxVersion: oneOf("", "TLSv1_3") };
const action = oneOf("allow", "deny");

const upstream = {
  protocol,
  connectTimeoutMs: count,
  limits: single(some(limits)),
  meshGateways: single(some({ mode: gatewayMode })),
  passiveHealthChecks: single(
    some({
      interval: duration,
      maxFailures: count,
      enforcingConsecutive5xx: count,
      maxEjectionPercent: count,
      baseEjectionTime: duration,
    }),
  ),
};
const hashPolicy = fc.oneof(
  block({ sourceIp: oneOf(true) }, { terminal: boolean() }),
  block({ field: oneOf("cookie"), fieldValue: word }, { cookieConfigs: single(some({ ttl: duration, path })) }),
);
const loadBalancer = fc.oneof(
  some({ policy: oneOf("", "random", "round_robin") }),
  block({ policy: oneOf("least_request") }, { leastRequestConfigs: single(some({ choiceCount: count })) }),
  block(
    { policy: oneOf("ring_hash") },
    { ringHashConfigs: single(some({ minimumRingSize: count })), hashPolicies: few(hashPolicy) },
  ),
);
const permission = block({ action, https: merged(pathMatch, some({ methods, headers })).map((http) => [http]) });
const source = merged(
  block(
    { name: fc.oneof(service, oneOf("*")) },
    { description: text, namespace: oneOf("", "default"), precedence: count },
  ),
  fc.oneof(block({ action }), block({ permissions: few(permission, 1) })),
);
const route = some({
  match: some({
    http: merged(
      pathMatch,
      some({ methods, headers, queryParams: few(merged(block({ name: word }), valueMatch("exact", "regex"))) }),
    ),
  }),
  destination: some({
    service,
    requestTimeout: duration,
    idleTimeout: duration,
    numRetries: count,
    retryOnStatusCodes: few(port),
    ...modifiers,
  }),
});
const splits = fc
  .integer({ min: 0, max: 10_000 })
  .chain((share) =>
    fc.tuple(
      block({ service: oneOf("till"), weight: oneOf(share / 100, share / 100 + 0.001) }, modifiers),
      block({ service: oneOf("mill"), weight: oneOf(100 - share / 100) }, modifiers),
    ),
  );
const listener = block(
  {
    port,
    protocol: oneOf("http", "HTTP"),
    services: distinct("name", block({ name: service }, { ...modifiers, ...limits }), 1),
  },
  { tls: some({ enabled: boolean() }) },
);
const freeForm = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    text,
    count,
    boolean(),
    few(tie("value")),
    some({ a: tie("value"), B_c: tie("value") }),
  ),
})).value;

const entry = (required: Model, optional: Model = {}) => block(required, { ...optional, meta: labels });
const name = oneOf("web");

export const validEntries: Record<string, fc.Arbitrary<Bag>> = {
  ConfigEntryServiceDefaults: entry(
    { name: oneOf("loom"), protocol, exposes: single(expose) },
    {
      mode: oneOf("", "direct", "transparent"),
      externalSni: word,
      maxInboundConnections: count,
      meshGateways: single(block({ mode: gatewayMode })),
      transparentProxies: single(transparentProxy),
      upstreamConfigs: single(
        some({ defaults: single(some(upstream)), overrides: few(block({ name: service }, upstream)) }),
      ),
    },
  ),
  ConfigEntryServiceIntentions: entry({ name, sources: distinct("name", source, 1) }),
  ConfigEntryServiceResolver: entry(
    { name },
    {
      connectTimeout: duration,
      requestTimeout: duration,
      loadBalancers: single(loadBalancer),
      subsets: distinct(
        "name",
        block({ name: oneOf("set", "config", "v1"), filter: oneOf("", "Service.Port == 1"), onlyPassing: boolean() }),
      ),
      failovers: single(
        merged(
          oneOf({ subsetName: "*" }),
          fc.oneof(block({ service }, { datacenters: few(word) }), block({ targets: few(block({ service }), 1) })),
        ),
      ),
    },
  ),
  ConfigEntryServiceRouter: entry({ name }, { routes: few(route) }),
  ConfigEntryServiceSplitter: entry({ name, splits }),
  ConfigEntryProxyDefaults: entry(
    {},
    {
      config: some({ key: freeForm, Other_Key: freeForm }),
      expose,
      transparentProxy,
      meshGateway: some({ mode: gatewayMode }),
    },
  ),
  ConfigEntryMesh: entry(
    {},
    {
      transparentProxy: some({ meshDestinationsOnly: boolean() }),
      tls: some({ incoming: some(tlsVersions), outgoing: some(tlsVersions) }),
      http: some({ sanitizeXForwardedClientCert: boolean() }),
    },
  ),
  ConfigEntryIngressGateway: entry(
    { name },
    {
      tls: some({ enabled: boolean(), ...tlsVersions }),
      defaults: some(limits),
      listeners: distinct("port", listener),
    },
  ),
  ConfigEntryTerminatingGateway: entry(
    { name },
    { services: distinct("name", block({ name: service }, { caFile: path, sni: word })) },
  ),
  ConfigEntryExportedServices: entry(
    {},
    { services: few(block({ name: service, consumers: few(block({ peer: word }), 1) })) },
  ),
};
