/** Services and their health checks. */
import * as f from "../../../../model/fields.ts";
import { block } from "../block.ts";
import { duration, exactDuration } from "../kinds.ts";
import { identity } from "./access.ts";
import { connect } from "./connect.ts";

const addressMode = f
  .enumeration("Whose address and port are used.", ["auto", "host", "driver", "alloc", "alloc_ipv6"])
  .sharedTypeName("JobSpecAddressMode");

const onUpdate = f
  .enumeration("Which check results let a deployment go on. A check follows its service unless it says otherwise.", [
    "require_healthy",
    "ignore_warnings",
    "ignore",
  ])
  .sharedTypeName("JobSpecOnUpdate");

const checkRestart = block(
  "CheckRestart",
  "Restarts a task whose check keeps failing. A check's settings override its service's.",
  {
    limit: f.integer("How many failures in a row cause a restart; 0 for never."),
    grace: exactDuration("How long failures are overlooked after the task starts.").assumed("1s"),
    ignoreWarnings: f.boolean("Count a warning as healthy."),
  },
).keepsZero();

const check = block("Check", "A health check of a service.", {
  name: f.string("Its name. Without one, it is named after the service."),
  type: f.enumeration("How it probes.", ["http", "tcp", "grpc", "script"]).required(),
  interval: duration("The time between probes."),
  timeout: duration("How long a probe may take."),
  port: f.string("The label or number of the port to probe, if not the service's.").api("PortLabel"),
  addressMode,
  path: f.string("The path of an HTTP probe."),
  protocol: f.enumeration("The protocol of an HTTP probe.", ["http", "https"]),
  method: f.string("The method of an HTTP probe."),
  header: f.map("The headers of an HTTP probe, each with its values.", f.list("", f.string())),
  body: f.string("The body of an HTTP probe."),
  tlsServerName: f.string("The server name to ask for and verify."),
  tlsSkipVerify: f.boolean("Accept any TLS certificate."),
  grpcService: f.string("The service that a gRPC probe asks about."),
  grpcUseTls: f.boolean("Use TLS for a gRPC probe."),
  command: f.string("The program that a script probe runs."),
  args: f.stringList("That program's arguments."),
  task: f.string("The task that it belongs to, if not the service's.").api("TaskName"),
  expose: f.boolean("Let the probe through the service's sidecar proxy."),
  initialStatus: f.enumeration("Its status before the first probe.", ["passing", "warning", "critical"]),
  successBeforePassing: f.integer("How many successes in a row make it pass."),
  failuresBeforeWarning: f.integer("How many failures in a row make it a warning."),
  failuresBeforeCritical: f.integer("How many failures in a row make it critical."),
  notes: f.string("Text for people, shown in Consul.").since("1.8.1"),
  onUpdate,
  checkRestart,
});

const weights = block("Weights", "The weights of a service's instances in DNS SRV answers.", {
  passing: f.integer("The weight while it is healthy.").assumed(1),
  warning: f.integer("The weight while a check warns.").assumed(1),
});

const service = block(
  "Service",
  "A service to register in Consul or in Nomad.",
  {
    name: f.string("Its name. Without one, it is named after the job, group and task."),
    provider: f.enumeration("Where it is registered.", ["consul", "nomad"]).assumed("consul"),
    cluster: f.string("Which Consul cluster to use. Any other needs Nomad Enterprise.").assumed("default"),
    kind: f.string("Its kind in Consul, such as `api-gateway`.").since("1.10.3"),
    port: f.string("The label or number of the port to advertise.").api("PortLabel"),
    address: f.string("An address to advertise instead of the one that `addressMode` gives."),
    addressMode: addressMode.assumed("auto"),
    taggedAddresses: f.stringMap("Further addresses, by tags such as `wan`."),
    tags: f.stringList("Its tags."),
    canaryTags: f.stringList("Its tags while the allocation is a canary."),
    enableTagOverride: f.boolean("Let others change its tags in Consul."),
    meta: f.stringMap("Its metadata."),
    canaryMeta: f.stringMap("Its metadata while the allocation is a canary."),
    task: f.string("The task that provides a group's service.").api("TaskName"),
    onUpdate: onUpdate.assumed("require_healthy"),
    checks: f.list("Its health checks.", check),
    checkRestart,
    connect: connect.keepsZero(),
    identity: identity.keepsZero().describe("The identity with which it is registered in Consul."),
    weights: weights.keepsZero().since("1.9.1"),
  },
  { serverSet: ["Namespace"] },
);

export const services = f.list("The services that it offers.", service);
