/** The fields that several kinds of config entry have. */
import { fromApi, toApi } from "../../model/api.ts";
import type { Field, Fields, Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { stringifyJson } from "../../model/json.ts";
import { asBag, type Bag, mapValues } from "../../model/value.ts";
import { unwrapped } from "./meaning.ts";

export const enterprise = (description: string) => f.string(description).since("Enterprise");

/** Where a service that the entry refers to lives. */
export const tenancy = {
  namespace: enterprise("The service's namespace, where it is not the entry's."),
  partition: enterprise("The service's admin partition, where it is not the entry's."),
};

export const protocol = (description: string) =>
  f.string(`${description} One of \`tcp\`, \`http\`, \`http2\` and \`grpc\`.`).meaning((name) => name.toLowerCase());

export const methods = f.list(
  "The HTTP methods to match. With none, all match.",
  f.string().meaning((method) => method.toUpperCase()),
);

export const pathMatch = {
  pathExact: f.string("Matches this path only."),
  pathPrefix: f.string("Matches the paths that start with this."),
  pathRegex: f.string("Matches the paths that fit this regular expression."),
};

export const headerMatch = {
  name: f.string("The header's name."),
  present: f.boolean("Matches whenever the header is there."),
  exact: f.string("Matches this value only."),
  prefix: f.string("Matches the values that start with this."),
  suffix: f.string("Matches the values that end with this."),
  regex: f.string("Matches the values that fit this regular expression."),
  invert: f.boolean("Matches the requests that would otherwise not match."),
};

export const headerChanges = {
  add: f.stringMap("Headers to add, beside any of the same name."),
  set: f.stringMap("Headers to set, in place of any of the same name."),
  remove: f.stringList("The names of headers to take out."),
};

/** The published SDKs have the list's name in the plural. */
const modifier = { add: headerChanges.add, set: headerChanges.set, removes: headerChanges.remove.api("Remove") };

export const headerModifiers = {
  requestHeaders: f.object("Changes to the headers of each request.", modifier),
  responseHeaders: f.object("Changes to the headers of each response.", modifier),
};

export const retries = {
  numRetries: f.integer("How often a failed request is tried again."),
  retryOnConnectFailure: f.boolean("Tries again when no connection could be made."),
  retryOn: f.stringList("Other failures to try again after, such as `5xx` or `reset`."),
  retryOnStatusCodes: f.list("The HTTP statuses to try again after.", f.integer()),
};

export const maxRequestHeadersKb = f
  .integer("The most kilobytes that a request's headers may take.")
  .api("MaxRequestHeadersKB")
  .since("1.22");

export const connectionLimits = {
  maxConnections: f.integer("The most connections to keep open to the service."),
  maxPendingRequests: f.integer("The most requests that may wait for a connection."),
  maxConcurrentRequests: f.integer("The most requests that may be under way at once."),
};

const threshold = (description: string) => f.integer(description).keepsZero().since("2.0").addition();

export const passiveHealthCheck = {
  interval: f.duration("The time between two sweeps for failing instances."),
  maxFailures: f.integer("How many failures in a row eject an instance."),
  enforcingConsecutive5xx: f.integer("The chance, in percent, that a run of 5xx answers ejects one.").keepsZero(),
  maxEjectionPercent: f
    .integer("The largest share of instances that may be ejected at once.")
    .keepsZero()
    .since("1.14.7"),
  baseEjectionTime: f.duration("How long a first ejection lasts.").since("1.14.7"),
  consecutive5xx: threshold("How many 5xx answers in a row eject an instance, in place of `maxFailures`."),
  consecutiveGatewayFailure: threshold("How many 502, 503 and 504 answers in a row eject one."),
  enforcingConsecutiveGatewayFailure: threshold("The chance, in percent, that such a run ejects one."),
};

/** Here 0 is a real limit, unlike in an ingress gateway. */
export const upstreamLimits = {
  ...mapValues(connectionLimits, (limit) => limit.keepsZero()),
  passiveHealthCheck: f.object("When to stop using a failing instance.", passiveHealthCheck).since("2.1").addition(),
};

export const tlsVersions = {
  tlsMinVersion: f.string("The oldest TLS version to accept, such as `TLSv1_2`."),
  tlsMaxVersion: f.string("The newest TLS version to accept, such as `TLSv1_3`."),
  cipherSuites: f.stringList("The cipher suites to allow with TLS 1.2 and older."),
};

export const failoverPolicy = {
  mode: f.string("`sequential`, or `order-by-locality` to try the nearest first."),
  regions: f.stringList("The regions to try, in order."),
};

export const prioritizeByLocality = f
  .object("Prefers nearby instances.", {
    mode: f.string("`failover` to prefer the same zone and then the same region, or `none`."),
  })
  .since("Enterprise 1.17");

/** Data that Consul passes on without looking into it. */
export const freeForm = (description: string) => f.map(description, f.any().meaning(unwrapped));

/** Like `freeForm`, where the published SDKs allow only text. */
export const freeText = (description: string) =>
  f.map(
    description,
    f.string().convert({ fromApi: (value) => (typeof value === "string" ? value : stringifyJson(value)) }),
  );

/** A set of objects that Consul holds as a map from the property `key` to the others. */
export function namedBlocks<F extends Fields>(description: string, key: keyof F & string, fields: F) {
  const others = mapValues<Field, Field>(fields, (field, name) => (name === key ? undefined : field));
  const nameOf = (item: Values<F>) => String(asBag(item)[key]);
  return f
    .objectSet(description, fields)
    .keyedBy(nameOf)
    .validate((items) => (new Set(items.map(nameOf)).size < items.length ? `has the same ${key} twice` : undefined))
    .convert<Bag>({
      toApi: (items) => Object.fromEntries(items.map((item) => [nameOf(item), toApi(others, asBag(item))])),
      fromApi: (blocks) =>
        Object.entries(blocks).map(([name, block]) => ({ ...fromApi(fields, asBag(block)), [key]: name })),
    });
}
