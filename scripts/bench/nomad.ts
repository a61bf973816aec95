/** The work on Nomad, which has no peer and is compared with its floor. */
import { randomUUID } from "node:crypto";
import { Secret } from "../../src/plugin/secrets.ts";
import { type NomadAgent, type NomadOptions, startNomad } from "../agents/index.ts";
import { Batch } from "./batch.ts";
import { bareClient } from "./floor.ts";
import { type Figures, inFlight, median, timed, usageOf } from "./measure.ts";
import { type Plugin, type Subject, startPlugin } from "./plugin.ts";

const JOB = "nomad:index/job:Job";
const WAITS = 7;

export const jobspec = (id: string) => `job "${id}" {
  update { min_healthy_time = "200ms" }
  group "web" {
    task "run" {
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
      resources {
        cpu    = 20
        memory = 16
      }
    }
  }
}`;

async function withNomad<T>(
  subject: Subject,
  engine: string,
  options: NomadOptions,
  work: (plugin: Plugin, agent: NomadAgent) => Promise<T>,
) {
  const agent = await startNomad(options);
  try {
    const plugin = await startPlugin(subject, engine, { address: agent.address, secretId: agent.token });
    return await work(plugin, agent).finally(plugin.stop);
  } finally {
    await agent.stop();
  }
}

/** How long after a bare blocking query hears of a deployment's success the provider answers. */
export function waitLag(subject: Subject, engine: string): Promise<Figures> {
  return withNomad(subject, engine, {}, async (plugin, agent) => {
    const send = bareClient(agent);
    async function verdictOn(id: string): Promise<number> {
      for (let index = "1"; ; ) {
        const { text, headers } = await send("GET", `/v1/job/${id}/deployment?index=${index}&wait=10s`);
        if (JSON.parse(text)?.Status === "successful") return performance.now();
        index = String(Math.max(1, Number(headers["x-nomad-index"])));
      }
    }
    const lags: number[] = [];
    while (lags.length < WAITS) {
      const id = `waited-${lags.length}`;
      const batch = new Batch(plugin, JOB, [{ jobspec: jobspec(id), detach: false }]);
      await batch.check();
      const [answered, verdict] = await Promise.all([batch.create().then(() => performance.now()), verdictOn(id)]);
      lags.push(answered - verdict);
    }
    return { lag: median(lags) };
  });
}

/** Refreshing unchanged jobs, beside the bare calls that it needs: one read of each job. */
export function jobs(subject: Subject, engine: string, count: number): Promise<Figures> {
  return withNomad(subject, engine, { client: false }, async (plugin, agent) => {
    const ids = Array.from({ length: count }, (_, index) => `job-${index}`);
    const batch = new Batch(
      plugin,
      JOB,
      ids.map((id) => ({ jobspec: jobspec(id) })),
    );
    await batch.check();
    await batch.create();
    const jobs = await batch.refresh();
    const send = bareClient(agent);
    const [bareJobs] = await timed(() =>
      inFlight(ids, async (id) => JSON.parse((await send("GET", `/v1/job/${id}`)).text)),
    );
    return { jobs, bareJobs, jobsMemory: usageOf(plugin.pid).peakMegabytes };
  });
}

/** Previewing a typed job in which every variable of a task's environment is a secret. */
export function jobSecrets(subject: Subject, engine: string, count: number): Promise<Figures> {
  return withNomad(subject, engine, { client: false }, async (plugin) => {
    const env = Object.fromEntries(
      Array.from({ length: count }, (_, index) => [`V${index}`, new Secret(randomUUID())]),
    );
    const spec = {
      id: "secretive",
      groups: [{ name: "web", tasks: [{ name: "run", rawExec: { command: "/bin/true" }, env }] }],
    };
    const batch = new Batch(plugin, JOB, [{ spec }]);
    return { jobSecrets: (await batch.check()) + (await batch.preview()) };
  });
}
