import * as f from "../../model/fields.ts";
import { tlsVersions } from "./fields.ts";
import { defineTypedEntry } from "./typed.ts";

const requestNormalization = f.object("How requests are tidied before intentions and routes see them.", {
  insecureDisablePathNormalization: f.boolean("Leaves paths as they come, which lets callers get around path rules."),
  mergeSlashes: f.boolean("Turns several slashes in a row into one."),
  pathWithEscapedSlashesAction: f.string("What to do with escaped slashes in a path, such as `REJECT_REQUEST`."),
  headersWithUnderscoresAction: f.string("What to do with underscores in a header's name, such as `DROP_HEADER`."),
});

export const configEntryMesh = defineTypedEntry({
  name: "ConfigEntryMesh",
  kind: "mesh",
  description: "The settings of the whole mesh of a cluster, or of an admin partition.",
  addition: true,
  example: { transparentProxy: { meshDestinationsOnly: true }, tls: { incoming: { tlsMinVersion: "TLSv1_3" } } },
  fields: {
    transparentProxy: f.object("Settings for proxies in the transparent mode.", {
      meshDestinationsOnly: f.boolean("Blocks traffic to anything outside the mesh."),
    }),
    allowEnablingPermissiveMutualTls: f.boolean("Lets services choose the `permissive` mode.").since("1.16"),
    validateClusters: f.boolean("Has Envoy refuse routes to clusters that it does not know.").since("1.19.2"),
    tls: f.object("TLS between proxies.", {
      incoming: f.object("For the connections that a proxy accepts.", tlsVersions),
      outgoing: f.object("For the connections that a proxy makes.", tlsVersions),
    }),
    http: f.object("HTTP between proxies.", {
      sanitizeXForwardedClientCert: f.boolean("Keeps the `X-Forwarded-Client-Cert` header from services."),
      incoming: f.object("For the requests that a proxy accepts.", { requestNormalization }).since("1.20.1"),
    }),
    peering: f.object("Settings for cluster peering.", {
      peerThroughMeshGateways: f.boolean("Sends the servers' own peering traffic through mesh gateways."),
    }),
  },
});
