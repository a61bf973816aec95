import * as f from "../../model/fields.ts";
import { failoverPolicy, freeForm, prioritizeByLocality } from "./fields.ts";
import { envoyExtension, expose, meshGatewayMode, proxyModes, transparentProxy } from "./proxy-fields.ts";
import { defineTypedEntry } from "./typed.ts";

export const configEntryProxyDefaults = defineTypedEntry({
  name: "ConfigEntryProxyDefaults",
  kind: "proxy-defaults",
  description: "The settings that every proxy of a cluster, or of an admin partition, starts from.",
  addition: true,
  example: { config: { protocol: "http" }, meshGateway: { mode: "local" } },
  fields: {
    config: freeForm("Settings for the proxy itself, such as `protocol`, under the proxy's own names."),
    ...proxyModes,
    transparentProxy: f.object("Settings for the transparent mode.", transparentProxy),
    meshGateway: f.object("How services reach other clusters.", { mode: meshGatewayMode }),
    expose: f.object("HTTP paths that can be reached without mutual TLS.", expose),
    accessLogs: f
      .object("Envoy's access logs.", {
        enabled: f.boolean("Turns them on."),
        disableListenerLogs: f.boolean("Leaves out the connections that no listener filter matched."),
        type: f.string("`stdout`, `stderr` or `file`."),
        path: f.string("The file to write, for the type `file`."),
        jsonFormat: f.string("The format of a line, as JSON."),
        textFormat: f.string("The format of a line, as text."),
      })
      .since("1.15"),
    envoyExtensions: f
      .objectList("Extensions that change every proxy's configuration.", {
        ...envoyExtension,
        arguments: freeForm("The extension's arguments."),
      })
      .since("1.15"),
    failoverPolicy: f.object("The order of failover targets.", failoverPolicy).since("Enterprise 1.16"),
    prioritizeByLocality,
  },
});
