import * as f from "../../model/fields.ts";
import { headerMatch, headerModifiers, methods, pathMatch, tenancy } from "./fields.ts";
import { defineTypedEntry } from "./typed.ts";

const { exact, regex } = headerMatch;

const http = f.object("The conditions on an HTTP request, which must all hold.", {
  ...pathMatch,
  caseInsensitive: f.boolean("Compares the path without regard to case.").since("1.17.3").addition(),
  methods,
  headers: f.objectList("Headers that must match.", headerMatch).api("Header"),
  queryParams: f
    .objectList("Query parameters that must match.", {
      name: f.string("The parameter's name."),
      present: f.boolean("Matches whenever the parameter is there."),
      exact,
      regex,
    })
    .api("QueryParam"),
});

const destination = f.object("Where those requests go, and how.", {
  service: f.string("The service that gets them, where it is another."),
  serviceSubset: f.string("Its subset, where that is not the default one."),
  ...tenancy,
  prefixRewrite: f.string("What replaces the matched part of the path."),
  requestTimeout: f.duration("How long a request may take, with its retries."),
  idleTimeout: f.duration("How long a request may be silent."),
  numRetries: f.integer("How often a failed request is tried again."),
  retryOnConnectFailure: f.boolean("Tries again when no connection could be made."),
  retryOns: f.stringList("Other failures to try again after, such as `5xx` or `reset`.").api("RetryOn"),
  retryOnStatusCodes: f.list("The HTTP statuses to try again after.", f.integer()),
  ...headerModifiers,
});

export const configEntryServiceRouter = defineTypedEntry({
  name: "ConfigEntryServiceRouter",
  kind: "service-router",
  description: "Sends a service's HTTP requests to other services or subsets, by path, method, header or query.",
  example: {
    name: "shop",
    routes: [{ match: { http: { pathPrefix: "/admin" } }, destination: { service: "shop-admin" } }],
  },
  misrecorded: ["requestHeaders", "responseHeaders"],
  fields: {
    routes: f.objectList("The routes. The first that matches decides.", {
      match: f.object("The requests that the route is for. Without it, all are.", { http }),
      destination,
    }),
  },
});
