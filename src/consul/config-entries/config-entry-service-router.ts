import { milliseconds } from "../../model/duration.ts";
import * as f from "../../model/fields.ts";
import { headerMatch, headerModifiers, methods, pathMatch, retries, tenancy } from "./fields.ts";
import { defineTypedEntry } from "./typed.ts";

const { exact, regex } = headerMatch;
const { retryOn, ...otherRetries } = retries;

/** An unset timeout reads as `0s` and is not sent, because an older Consul would refuse the key. */
const timeout = (description: string) =>
  f
    .duration(description)
    .default("0s")
    .convert<string | undefined>({ toApi: (text) => (milliseconds(text) === 0 ? undefined : text) });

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
  requestTimeout: timeout("How long a request may take, with its retries."),
  idleTimeout: timeout("How long a request may be silent.").since("1.14.2"),
  ...otherRetries,
  retryOns: retryOn.api("RetryOn"),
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
