import * as f from "../../model/fields.ts";
import { mapValues } from "../../model/value.ts";
import {
  freeText,
  maxRequestHeadersKb,
  passiveHealthCheck,
  pathMatch,
  protocol,
  tenancy,
  upstreamLimits,
} from "./fields.ts";
import { envoyExtension, expose, meshGatewayMode, proxyModes, transparentProxy } from "./proxy-fields.ts";
import { defineTypedEntry } from "./typed.ts";

const upstream = {
  protocol: protocol("The protocol to speak to the upstream."),
  connectTimeoutMs: f.integer("How many milliseconds a new connection may take.").meaning((time) => Math.max(time, 0)),
  balanceOutboundConnections: f.string("`exact_balance` spreads connections evenly over the proxy's threads."),
  limits: f.single("Limits on the traffic from each instance to the upstream.", upstreamLimits),
  passiveHealthChecks: f.single("When to stop using a failing instance.", passiveHealthCheck).api("PassiveHealthCheck"),
  meshGateways: f.single("How to reach the upstream in other clusters.", { mode: meshGatewayMode }).api("MeshGateway"),
  envoyClusterJson: f.string("An Envoy cluster, as JSON, in place of the generated one.").addition(),
};

const envoyListenerJson = f.string("An Envoy listener, as JSON, in place of the generated one.");

const rate = {
  requestsPerSecond: f.integer("The average number of requests that are let through each second."),
  requestsMaxBurst: f.integer("The most requests that are let through at once."),
};

export const configEntryServiceDefaults = defineTypedEntry({
  name: "ConfigEntryServiceDefaults",
  kind: "service-defaults",
  description: "The protocol and the proxy settings of one service in the mesh.",
  example: { name: "shop", protocol: "http", exposes: [] },
  misrecorded: ["limits", "passiveHealthChecks", "envoyListenerJson"],
  fields: {
    protocol: protocol("The protocol that the service speaks.").required(),
    ...proxyModes,
    balanceInboundConnections: upstream.balanceOutboundConnections,
    externalSni: f.string("The TLS server name of a service that lies outside the mesh."),
    maxInboundConnections: f.integer("The most connections that each instance accepts."),
    localConnectTimeoutMs: f.integer("How many milliseconds the proxy may take to connect to its own instance."),
    localRequestTimeoutMs: f.integer("How many milliseconds the instance may take to answer an HTTP request."),
    maxRequestHeadersKb: maxRequestHeadersKb.addition(),
    exposes: f.single("HTTP paths that can be reached without mutual TLS.", expose).required().api("Expose"),
    meshGateways: f
      .single("How the service reaches other clusters.", { mode: meshGatewayMode.required() })
      .api("MeshGateway"),
    transparentProxies: f
      .single(
        "Settings for the transparent mode.",
        mapValues(transparentProxy, (field) => field.required()),
      )
      .api("TransparentProxy"),
    destinations: f
      .single("Makes the service a name for addresses that a terminating gateway reaches.", {
        addresses: f.stringList("Host names or IP addresses.").required(),
        port: f.integer("Their port.").required(),
      })
      .api("Destination"),
    upstreamConfigs: f
      .single("How the service connects to the services that it calls.", {
        defaults: f.single("The settings for all upstreams.", {
          ...upstream,
          envoyListenerJson: envoyListenerJson.addition(),
        }),
        overrides: f.objectList("The settings for single upstreams.", {
          name: f.string("The upstream service."),
          ...tenancy,
          peer: f.string("The peer that exports it.").since("1.15"),
          ...upstream,
          envoyListenerJson,
        }),
      })
      .api("UpstreamConfig"),
    envoyExtensions: f
      .objectList("Extensions that change the proxy's configuration.", {
        ...envoyExtension,
        arguments: freeText("The extension's arguments."),
      })
      .since("1.15"),
    rateLimits: f
      .object("Limits on incoming requests.", {
        instanceLevel: f.object("The limits of each instance.", {
          ...rate,
          routes: f.objectList("Other limits for some paths. The first that matches applies.", {
            ...pathMatch,
            ...rate,
          }),
        }),
      })
      .since("Enterprise 1.17")
      .addition(),
  },
});
