import * as f from "../../model/fields.ts";
import { headerChanges, retries, tenancy } from "./fields.ts";
import { backend, extAuthz, gatewayJwt, parents } from "./gateway-fields.ts";
import { defineTypedEntry } from "./typed.ts";

const comparison = <const C extends string>(what: string, ...ways: C[]) => ({
  match: f.enumeration(`How the ${what} is compared.`, ways).required(),
  value: f.string("What it is compared with."),
});

const match = {
  method: f.string("The HTTP method. Without it, all match.").meaning((method) => method.toUpperCase()),
  path: f
    .object("The path. Without it, all match.", comparison("path", "exact", "prefix", "regex"))
    // Consul stores a missing path as the prefix `/`.
    .meaning(({ match, value }) => (match ? [match, value] : ["prefix", "/"])),
  headers: f.objectList("Headers that must match.", {
    name: f.string("The header's name.").required(),
    ...comparison("header", "exact", "prefix", "suffix", "regex", "present"),
    invert: f.boolean("Matches the requests that would otherwise not match.").since("2.1"),
  }),
  query: f.objectList("Query parameters that must match.", {
    name: f.string("The parameter's name.").required(),
    ...comparison("parameter", "exact", "regex", "present"),
  }),
};

const headers = f.objectList("Changes to the headers.", headerChanges);

const processing = (what: string) =>
  f.object(`Which parts of each ${what} the processor gets.`, {
    headersMode: f.string("`SEND` or `SKIP`."),
    bodyMode: f.string("How the body is sent, or `SKIP`."),
    trailersMode: f.string("`SEND` or `SKIP`."),
    maxBodyBytes: f.integer("The most bytes of the body to send."),
  });

const filters = {
  filters: f.object("What is done to each request.", {
    headers,
    urlRewrite: f.object("Changes the URL.", { path: f.string("What replaces the matched part of the path.") }),
    retryFilter: f.object("When a request is tried again.", retries).since("1.17"),
    timeoutFilter: f
      .object("How long a request may take.", {
        requestTimeout: f.duration("The longest time in all."),
        idleTimeout: f.duration("The longest silence."),
      })
      .since("1.17"),
    jwt: gatewayJwt,
    extAuthz: extAuthz("Whether the `builtin/ext-authz` extension checks it, where that differs from the gateway."),
    extProc: f
      .objectList("Changes to what `builtin/ext-proc` extensions do.", {
        statPrefix: f.string("The extension, by its own `StatPrefix`."),
        mode: f.string("Whether it is switched off here, or follows `overrides`."),
        overrides: f.object("The settings for the mode `override`.", {
          processing: f.object("What is sent.", { request: processing("request"), response: processing("response") }),
        }),
      })
      .since("Enterprise 2.0.2"),
  }),
  responseFilters: f.object("What is done to each response.", { headers }).since("1.17"),
};

export const configEntryHttpRoute = defineTypedEntry({
  name: "ConfigEntryHttpRoute",
  kind: "http-route",
  description: "Leads an API gateway's HTTP requests to services, by host, path, method, header or query.",
  addition: true,
  example: {
    name: "shop",
    parents: [{ name: "edge" }],
    rules: [{ matches: [{ path: { match: "prefix", value: "/shop" } }], services: [{ name: "shop" }] }],
  },
  fields: {
    parents,
    hostnames: f.stringList("The host names that it is for. Without them, those of the listener."),
    rules: f.objectList("Which requests go where.", {
      matches: f.objectList("The requests that the rule is for. One match is enough.", match),
      services: f.objectList("The services that get them.", {
        name: f.string("The service.").required(),
        ...tenancy,
        weight: f
          .integer("Its share, relative to the others. Consul takes 1 for anything less.")
          .default(1)
          .meaning((weight) => Math.max(weight, 1)),
        ...filters,
        ...backend,
      }),
      ...filters,
    }),
  },
});
