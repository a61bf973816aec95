/** The properties that Consul 1.14 Community Edition refuses or drops, and the body in which each must be sent. */
import { healthCheck } from "./support.ts";

const away = { namespace: "team", partition: "north" };
const Away = { Namespace: "team", Partition: "north" };
const jwts = [{ providers: [{ name: "okta", verifyClaims: [{ paths: ["org", "role"], value: "admin" }] }] }];
const JWT = { Providers: [{ Name: "okta", VerifyClaims: [{ Path: ["org", "role"], Value: "admin" }] }] };
const extension = { name: "builtin/lua", required: true, consulVersion: ">= 1.16", envoyVersion: ">= 1.26" };
const Extension = { Name: "builtin/lua", Required: true, ConsulVersion: ">= 1.16", EnvoyVersion: ">= 1.26" };
const policy = { mode: "sequential", regions: ["eu", "us"] };
const Policy = { Mode: "sequential", Regions: ["eu", "us"] };
const permissions = [{ action: "allow", jwts, https: [{ headers: [{ name: "x", contains: "y", ignoreCase: true }] }] }];
const Permissions = [{ Action: "allow", JWT, HTTP: { Header: [{ Name: "x", Contains: "y", IgnoreCase: true }] } }];
const check = { passiveHealthCheck: healthCheck.inputs };
const Check = { PassiveHealthCheck: { ...healthCheck.stored, Interval: "90s", BaseEjectionTime: "1m" } };
const name = "mill";

export const newerFields = [
  {
    type: "ConfigEntryServiceDefaults",
    inputs: {
      name,
      protocol: "http",
      exposes: [],
      mutualTlsMode: "permissive",
      envoyExtensions: [{ ...extension, arguments: { Listener: "inbound" } }],
      upstreamConfigs: [{ overrides: [{ name: "db", ...away, peer: "west" }] }],
      rateLimits: {
        instanceLevel: {
          requestsPerSecond: 1,
          requestsMaxBurst: 2,
          routes: [
            { pathExact: "/a", requestsPerSecond: 3, requestsMaxBurst: 4 },
            { pathPrefix: "/b" },
            { pathRegex: "/c" },
          ],
        },
      },
    },
    sent: {
      Kind: "service-defaults",
      Name: name,
      Protocol: "http",
      MutualTLSMode: "permissive",
      EnvoyExtensions: [{ ...Extension, Arguments: { Listener: "inbound" } }],
      UpstreamConfig: { Overrides: [{ Name: "db", ...Away, Peer: "west" }] },
      RateLimits: {
        InstanceLevel: {
          RequestsPerSecond: 1,
          RequestsMaxBurst: 2,
          Routes: [
            { PathExact: "/a", RequestsPerSecond: 3, RequestsMaxBurst: 4 },
            { PathPrefix: "/b" },
            { PathRegex: "/c" },
          ],
        },
      },
    },
  },
  {
    type: "ConfigEntryServiceIntentions",
    inputs: { name, jwts, sources: [{ name: "web", ...away, samenessGroup: "shops", permissions }] },
    sent: {
      Kind: "service-intentions",
      Name: name,
      JWT,
      Sources: [{ Name: "web", ...Away, SamenessGroup: "shops", Type: "consul", Permissions }],
    },
  },
  {
    type: "ServiceIntention",
    inputs: {
      sourceName: "web",
      sourceNamespace: "team",
      sourcePartition: "north",
      sourceSamenessGroup: "shops",
      destinationName: "kiln",
      destinationNamespace: "works",
      destinationPartition: "south",
      permissions,
    },
    sent: {
      Kind: "service-intentions",
      Name: "kiln",
      Sources: [{ Name: "web", ...Away, SamenessGroup: "shops", Permissions }],
    },
  },
  {
    type: "ConfigEntryServiceResolver",
    inputs: {
      name,
      redirects: [{ ...away, samenessGroup: "shops" }],
      failovers: [{ subsetName: "*", namespace: "team", samenessGroup: "shops", targets: [away], policy }],
      prioritizeByLocality: { mode: "failover" },
    },
    sent: {
      Kind: "service-resolver",
      Name: name,
      Redirect: { ...Away, SamenessGroup: "shops" },
      Failover: { "*": { Namespace: "team", SamenessGroup: "shops", Targets: [Away], Policy } },
      PrioritizeByLocality: { Mode: "failover" },
    },
  },
  {
    type: "ConfigEntryServiceRouter",
    inputs: { name, routes: [{ match: { http: { caseInsensitive: true } } }] },
    sent: {
      Kind: "service-router",
      Name: name,
      Routes: [{ Match: { HTTP: { CaseInsensitive: true } } }],
    },
  },
  {
    type: "ConfigEntryProxyDefaults",
    inputs: {
      mutualTlsMode: "strict",
      accessLogs: {
        enabled: true,
        disableListenerLogs: true,
        type: "file",
        path: "log",
        jsonFormat: "{}",
        textFormat: "%",
      },
      envoyExtensions: [{ ...extension, arguments: { Config: { Port: 1 } } }],
      failoverPolicy: policy,
      prioritizeByLocality: { mode: "none" },
    },
    sent: {
      Kind: "proxy-defaults",
      Name: "global",
      MutualTLSMode: "strict",
      AccessLogs: {
        Enabled: true,
        DisableListenerLogs: true,
        Type: "file",
        Path: "log",
        JSONFormat: "{}",
        TextFormat: "%",
      },
      EnvoyExtensions: [{ ...Extension, Arguments: { Config: { Port: 1 } } }],
      FailoverPolicy: Policy,
      PrioritizeByLocality: { Mode: "none" },
    },
  },
  {
    type: "ConfigEntryMesh",
    inputs: {
      allowEnablingPermissiveMutualTls: true,
      validateClusters: true,
      http: {
        incoming: {
          requestNormalization: {
            insecureDisablePathNormalization: true,
            mergeSlashes: true,
            pathWithEscapedSlashesAction: "REJECT_REQUEST",
            headersWithUnderscoresAction: "DROP_HEADER",
          },
        },
      },
    },
    sent: {
      Kind: "mesh",
      AllowEnablingPermissiveMutualTLS: true,
      ValidateClusters: true,
      HTTP: {
        Incoming: {
          RequestNormalization: {
            InsecureDisablePathNormalization: true,
            MergeSlashes: true,
            PathWithEscapedSlashesAction: "REJECT_REQUEST",
            HeadersWithUnderscoresAction: "DROP_HEADER",
          },
        },
      },
    },
  },
  {
    type: "ConfigEntryIngressGateway",
    inputs: { name, defaults: check, listeners: [{ port: 80, services: [{ name: "web", ...away, ...check }] }] },
    sent: {
      Kind: "ingress-gateway",
      Name: name,
      Defaults: Check,
      Listeners: [{ Port: 80, Protocol: "tcp", Services: [{ Name: "web", ...Away, ...Check }] }],
    },
  },
  {
    type: "ConfigEntryTerminatingGateway",
    inputs: { name, services: [{ name: "bank", namespace: "team", disableAutoHostRewrite: true }] },
    sent: {
      Kind: "terminating-gateway",
      Name: name,
      Services: [{ Name: "bank", Namespace: "team", DisableAutoHostRewrite: true }],
    },
  },
  {
    type: "ConfigEntryExportedServices",
    inputs: {
      services: [{ name: "web", namespace: "team", consumers: [{ samenessGroup: "shops" }] }],
    },
    sent: {
      Kind: "exported-services",
      Name: "default",
      Services: [{ Name: "web", Namespace: "team", Consumers: [{ SamenessGroup: "shops" }] }],
    },
  },
];
