import { fromApi } from "../../model/api.ts";
import type { Field } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { asBag, type Bag, mapValues } from "../../model/value.ts";
import { defineFunction } from "../define.ts";

/** API names are those of the agent's run-time configuration, as `settingsOf` lays it out. */
const text = (api: string, description: string) => f.string(description).api(api);
const flag = (api: string, description: string) => f.boolean(description).api(api);
const count = (api: string, description: string) => f.integer(description).api(api);
const texts = (api: string, description: string) => f.stringList(description).api(api);
const not = (field: Field<boolean, "optional">) => field.convert<boolean>({ fromApi: (isOff) => !isOff });

/** A map of several settings, by their API names. A list gives its first address; what the agent lacks is left out. */
const gathered = <T>(field: Field<Record<string, T>, "optional">, read: (value: unknown) => T, sources: Bag) =>
  field.api("All").convert<Bag>({
    fromApi: (all) =>
      mapValues(sources, (source) => {
        const [value] = [all[String(source)]].flat();
        return value === undefined || value === null ? undefined : read(value);
      }),
  });
const textMap = (description: string, sources: Bag) => gathered(f.stringMap(description), withoutScheme, sources);
const withoutScheme = (value: unknown) => String(value).replace(/^(tcp|udp):\/\//, "");
const GONE = "Always empty, since Consul no longer has this setting.";

const outputs = {
  name: text("NodeName", "The name of the agent's node."),
  datacenter: text("Datacenter", "The agent's datacenter."),
  domain: text("DNSDomain", "The domain that it answers DNS for."),
  version: text("Version", "The agent's Consul version."),
  versionPrerelease: text("VersionPrerelease", "The version's pre-release label."),
  versionRevision: text("Revision", "The commit that it was built from."),
  protocolVersion: count("RPCProtocol", "The version of Consul's protocol that it speaks."),
  serverMode: flag("ServerMode", "Whether it is a server."),
  devMode: flag("DevMode", "Whether it runs in development mode."),
  bootstrapMode: flag("Bootstrap", "Whether it may elect itself leader."),
  bootstrapExpect: count("BootstrapExpect", "How many servers it waits for before the first election."),
  dataDir: text("DataDir", "Where it keeps its state."),
  pidFile: text("PidFile", "Where it writes its process ID."),
  logLevel: text("LogLevel", "How much it logs."),
  enableSyslog: flag("EnableSyslog", "Whether it logs to syslog."),
  syslogFacility: text("SyslogFacility", "The syslog facility that it logs to."),
  enableUi: flag("EnableUI", "Whether it serves the web UI."),
  uiDir: text("UIDir", "The directory that it serves the web UI from."),
  enableDebug: flag("EnableDebug", "Whether it serves profiling endpoints."),
  enableAnonymousSignature: not(flag("DisableAnonymousSignature", "Whether update checks carry a signature.")),
  enableCoordinates: not(flag("DisableCoordinates", "Whether it sends network coordinates.")),
  enableRemoteExec: not(flag("DisableRemoteExec", "Whether it accepts remote commands.")),
  enableUpdateCheck: not(flag("DisableUpdateCheck", "Whether it checks for new releases.")),
  leaveOnInt: not(flag("SkipLeaveOnInt", "Whether it leaves the cluster on an interrupt.")),
  leaveOnTerm: flag("LeaveOnTerm", "Whether it leaves the cluster on SIGTERM."),
  rejoinAfterLeave: flag("RejoinAfterLeave", "Whether it joins again on start after having left."),
  aclDatacenter: text("PrimaryDatacenter", "The datacenter that ACLs are written in."),
  aclDefaultPolicy: text("ACLDefaultPolicy", "What applies where no ACL rule does."),
  aclDownPolicy: text("ACLDownPolicy", "What applies when a token cannot be resolved."),
  aclTtl: text("ACLTokenTTL", "How long it caches tokens."),
  aclDisabledTtl: text("ACLDisabledTTL", "How long older agents remember that ACLs are off."),
  aclEnforce08Semantics: flag("ACLEnforceVersion8", "Whether an older agent enforces the ACL rules of Consul 0.8."),
  bindAddr: text("BindAddr", "The address that it binds for cluster traffic."),
  clientAddr: text("ClientAddrs", "The addresses that it binds for clients, joined by commas."),
  advertiseAddr: text("AdvertiseAddrLAN", "The address that it gives to its datacenter."),
  advertiseAddrWan: text("AdvertiseAddrWAN", "The address that it gives to other datacenters."),
  serfLanBindAddr: text("SerfBindAddrLAN", "Where it listens for LAN gossip.").convert({ fromApi: withoutScheme }),
  serfWanBindAddr: text("SerfBindAddrWAN", "Where it listens for WAN gossip.").convert({ fromApi: withoutScheme }),
  taggedAddresses: f.stringMap("Its node's other addresses."),
  translateWanAddrs: flag("TranslateWANAddrs", "Whether it gives WAN addresses to other datacenters."),
  addresses: textMap("Where it listens for clients.", { dns: "DNSAddrs", http: "HTTPAddrs", https: "HTTPSAddrs" }),
  advertiseAddrs: textMap("What it advertises for each protocol.", {
    serf_lan: "SerfAdvertiseAddrLAN",
    serf_wan: "SerfAdvertiseAddrWAN",
    rpc: "RPCAdvertiseAddr",
  }),
  ports: gathered(f.map("Its ports. One that is turned off is -1.", f.integer()), Number, {
    dns: "DNSPort",
    http: "HTTPPort",
    https: "HTTPSPort",
    grpc: "GRPCPort",
    serf_lan: "SerfPortLAN",
    serf_wan: "SerfPortWAN",
    server: "ServerPort",
  }),
  unixSockets: textMap("The owner and mode of its sockets.", {
    user: "UnixSocketUser",
    group: "UnixSocketGroup",
    mode: "UnixSocketMode",
  }),
  startJoins: texts("StartJoinAddrsLAN", "The agents that it must join on start."),
  startJoinWans: texts("StartJoinAddrsWAN", "The remote servers that it must join on start."),
  retryJoins: texts("RetryJoinLAN", "The agents that it keeps trying to join."),
  retryJoinWans: texts("RetryJoinWAN", "The remote servers that it keeps trying to join."),
  retryMaxAttempts: count("RetryJoinMaxAttemptsLAN", "How often it tries `retryJoins`; 0 is for ever."),
  retryMaxAttemptsWan: count("RetryJoinMaxAttemptsWAN", "How often it tries `retryJoinWans`; 0 is for ever."),
  reconnectTimeoutLan: text("ReconnectTimeoutLAN", "How long a failed agent stays a member."),
  reconnectTimeoutWan: text("ReconnectTimeoutWAN", "How long a failed remote server stays a member."),
  checkDeregisterIntervalMin: text(
    "CheckDeregisterIntervalMin",
    "The least time before a critical service is removed.",
  ),
  checkReapInterval: text("CheckReapInterval", "How often it looks for such services."),
  checkUpdateInterval: text("CheckUpdateInterval", "How often it reports check output that alone has changed."),
  sessionTtlMin: text("SessionTTLMin", "The shortest lifetime of a session."),
  dnsRecursors: texts("DNSRecursors", "The servers that it passes other DNS questions to."),
  dns: textMap("Its DNS settings.", {
    allow_stale: "DNSAllowStale",
    max_stale: "DNSMaxStale",
    node_ttl: "DNSNodeTTL",
    only_passing: "DNSOnlyPassing",
    enable_truncate: "DNSEnableTruncate",
    recursor_timeout: "DNSRecursorTimeout",
    udp_answer_limit: "DNSUDPAnswerLimit",
  }),
  telemetry: textMap("Where it sends metrics.", {
    statsd_addr: "StatsdAddr",
    statsite_addr: "StatsiteAddr",
    statsite_prefix: "MetricsPrefix",
    dogstatsd_addr: "DogstatsdAddr",
    circonus_api_url: "CirconusAPIURL",
    circonus_submission_url: "CirconusSubmissionURL",
  }),
  serverName: text("ServerName", "The name that it expects in its own certificate."),
  tlsCaFile: text("CAFile", "Its CA file."),
  tlsCertFile: text("CertFile", "Its certificate file."),
  tlsKeyFile: text("KeyFile", "Its key file, where the agent reveals that.").convert<string>({
    fromApi: (file) => (file === "hidden" ? "" : file),
  }),
  tlsMinVersion: text("TLSMinVersion", "The oldest TLS version that it accepts."),
  tlsVerifyIncoming: flag("VerifyIncoming", "Whether it demands certificates of other agents."),
  tlsVerifyOutgoing: flag("VerifyOutgoing", "Whether it uses TLS towards other agents."),
  tlsVerifyServerHostname: flag("VerifyServerHostname", "Whether it checks the names in servers' certificates."),
  performance: f.stringMap("Always empty, since the agent does not report this setting."),
  atlasJoin: f.boolean("Always false, since Consul no longer has this setting."),
  retryJoinEc2: f.stringMap(GONE),
  retryJoinGce: f.stringMap(GONE),
};

/** Newer releases have moved settings into groups. This moves them back to the top level. */
function settingsOf(config: Bag): Bag {
  const [tls, ui] = [asBag(config.TLS), asBag(config.UIConfig)];
  const groups = [config.ACLResolverSettings, config.Logging, config.Telemetry, tls.InternalRPC].map(asBag);
  const all: Bag = Object.assign({ EnableUI: ui.Enabled, UIDir: ui.Dir }, ...groups, config);
  return { ...all, All: all };
}

export const getAgentSelf = defineFunction({
  name: "getAgentSelf",
  description: "Reads the configuration of the agent that the provider talks to. Consul may change it in any release.",
  deprecated: "Use getAgentConfig instead.",
  example: {},
  inputs: {},
  outputs,

  async call(_, { client }) {
    const { Config, DebugConfig } = await client.get<{ Config: Bag; DebugConfig?: Bag }>("/v1/agent/self");
    return { id: `agent-self-${Config.Datacenter}`, ...fromApi(outputs, settingsOf({ ...Config, ...DebugConfig })) };
  },
});
