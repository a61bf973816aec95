/** Inputs for the types that have no scenario file, and for the forms of a job that the published SDKs can give. */
import type { Bag } from "../../src/model/value.ts";
import type { Agent } from "../support/agents.ts";

export interface Rows {
  type: string;
  rows: { inputs: Bag; replaces?: true }[];
}

const of = (type: string, ...inputs: Bag[]): Rows => ({ type, rows: inputs.map((inputs) => ({ inputs })) });

/** With a count of zero, nothing is placed. */
export const idleJob = (ID: string, more = {}) => ({
  ID,
  TaskGroups: [
    { Name: "app", Count: 0, Tasks: [{ Name: "run", Driver: "raw_exec", Config: { command: "/bin/true" } }] },
  ],
  ...more,
});

export const idleJobspec = (id: string) => `variable "greeting" { default = "hello" }
job "${id}" {
  group "app" {
    count = 0
    update { min_healthy_time = "90s" }
    task "run" {
      driver = "raw_exec"
      config { command = "/bin/true" }
      env { GREETING = var.greeting }
    }
  }
}
`;

const options = { detach: false, purgeOnDestroy: true, preserveCounts: true };

export const JOBS = {
  "hcl-job": of(
    "Job",
    { jobspec: idleJobspec("hcl-job") },
    { jobspec: idleJobspec("hcl-job"), hcl2: { vars: { greeting: "hi" }, allowFs: true }, ...options },
  ),
  "json-job": of("Job", { jobspec: JSON.stringify({ Job: idleJob("json-job") }), json: true }),
};

export async function peerings(other: Agent) {
  const { PeeringToken } = await other.api<{ PeeringToken: string }>("POST", "/v1/peering/token", { PeerName: "dc1" });
  return {
    peering: of("Peering", { peerName: "other", peeringToken: PeeringToken, meta: { env: "test" } }),
    "peering-token": of("PeeringToken", {
      peerName: "later",
      meta: { env: "test" },
      serverExternalAddresses: ["192.0.2.1:8503"],
    }),
  };
}

export const LICENSE = { license: of("License", { license: "signed" }) };

const exported = { kind: "ExportedServices", name: "shop", partition: "north", namespace: "team" };

export const V2_EXPORTS = {
  "v2-exported-services": of(
    "ConfigEntryV2ExportedServices",
    { ...exported, peerConsumers: ["east"] },
    { ...exported, services: ["a", "b"], partitionConsumers: ["south"], samenessGroupConsumers: ["shops"] },
  ),
};
