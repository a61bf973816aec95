import { type NomadAgent, useNomad } from "../../support/agents.ts";
import { eventually } from "../../support/eventually.ts";
import { fetchStored } from "../../support/lifecycle.ts";

interface Parts {
  /** Extra HCL at the top of the file, and in the job, the group and the task. */
  top?: string;
  job?: string;
  group?: string;
  task?: string;
  rev?: string;
  script?: string;
  memory?: number;
}

export const hcl = (id: string, parts: Parts = {}) => `${parts.top ?? ""}
job "${id}" {
  ${parts.job ?? ""}
  group "web" {
    ${parts.group ?? "count = 1"}
    task "run" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", ${JSON.stringify(parts.script ?? "exec sleep 900")}]
      }
      env {
        REV = "${parts.rev ?? "a"}"
      }
      resources {
        cpu    = 20
        memory = ${parts.memory ?? 16}
      }
      logs {
        max_files     = 1
        max_file_size = 1
      }
      ${parts.task ?? ""}
    }
    ephemeral_disk {
      size = 10
    }
  }
}
`;

export const apiJob = (ID: string, REV = "a") => ({
  ID,
  TaskGroups: [
    {
      Name: "web",
      Count: 1,
      Tasks: [{ Name: "run", Driver: "raw_exec", Config: { command: "/bin/true" }, Env: { REV } }],
    },
  ],
});

export const update = (settings = "") => `update {\n min_healthy_time = "100ms"\n ${settings}\n }`;

export const noRetry = `restart {\n attempts = 0\n mode = "fail"\n }\n reschedule {\n attempts = 0\n unlimited = false\n }`;

/** A server that schedules, but has no node to run anything on. It takes the idle connections of any number of runs. */
export const useIdleNomad = () =>
  useNomad({ client: false, config: { server: { num_schedulers: 1 }, limits: { http_max_conns_per_client: 0 } } });

// biome-ignore lint/suspicious/noExplicitAny: tests reach anywhere into what Nomad stores
export type Stored = any;

/** Looks at jobs and meddles with them behind the provider's back. */
export function byHand(nomad: NomadAgent) {
  const url = (id: string, rest = "", namespace = "default") =>
    `/v1/job/${encodeURIComponent(id)}${rest}${rest.includes("?") ? "&" : "?"}namespace=${namespace}`;
  const get = (id: string, rest?: string, namespace?: string): Promise<Stored> =>
    fetchStored(nomad, url(id, rest, namespace));
  return {
    get,
    task: async (id: string): Promise<Stored> => (await get(id)).TaskGroups[0].Tasks[0],
    count: async (id: string): Promise<number> => (await get(id)).TaskGroups[0].Count,
    async edit(id: string, change: (job: Stored) => void) {
      const Job = await get(id);
      change(Job);
      await nomad.api("POST", "/v1/jobs", { Job });
    },
    async register(JobHCL: string, Submission?: object, Variables = "") {
      const Job = await nomad.api("POST", "/v1/jobs/parse", { JobHCL, Variables });
      await nomad.api("POST", "/v1/jobs", { Job, Submission });
    },
    /** The requests that the Start button of Nomad's UI makes. */
    async startAsUi(id: string) {
      const { Source, Format, VariableFlags, Variables } = await get(
        id,
        `/submission?version=${(await get(id)).Version}`,
      );
      const flags = Object.entries(VariableFlags ?? {}).map(([name, value]) => `${name}=${JSON.stringify(value)}\n`);
      if (Format === "json")
        await nomad.api("POST", "/v1/jobs", { Job: JSON.parse(Source), Submission: { Source, Format } });
      else await this.register(Source, { Source, Format }, flags.join("") + Variables);
    },
    scale: (id: string, Count: number) => nomad.api("POST", url(id, "/scale"), { Count, Target: { Group: "web" } }),
    stop: (id: string) => nomad.api("DELETE", url(id)),
    async purge(id: string) {
      await eventually(async () => {
        const evaluations: Stored[] = await get(id, "/evaluations");
        if (evaluations.some(({ Status }) => Status === "pending")) throw new Error("an evaluation is pending");
      });
      await nomad.api("DELETE", url(id, "?purge=true"));
    },
    namespace: (Name: string) => nomad.api("POST", `/v1/namespace/${Name}`, { Name }),
    async token(namespace: string, ...capabilities: string[]): Promise<string> {
      const Name = [namespace, ...capabilities].join("-");
      const Rules = `namespace "${namespace}" { capabilities = ${JSON.stringify(capabilities)} }`;
      await nomad.api("POST", `/v1/acl/policy/${Name}`, { Name, Rules });
      return (await nomad.api<Stored>("POST", "/v1/acl/token", { Type: "client", Policies: [Name] })).SecretID;
    },
  };
}

/** With no deployment to wait for, a job can be scaled on a cluster that has no nodes. */
export const noDeployment = update("max_parallel = 0");

/** Its allocation cannot be healthy until the script has ended well, however slow the machine. */
export const gateTask = (script: string, name = "gate") => `task "${name}" {
  driver = "raw_exec"
  lifecycle { hook = "prestart" }
  config {
    command = "/bin/sh"
    args    = ["-c", ${JSON.stringify(script)}]
  }
  resources { memory = 16 }
  logs {
    max_files     = 1
    max_file_size = 1
  }
}`;
