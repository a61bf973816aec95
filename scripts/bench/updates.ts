/** The preview and the update of jobs that have all been edited. The agent has no client, so nothing runs. */
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Bag } from "../../src/model/value.ts";
import { type NomadAgent, startNomad } from "../agents/index.ts";
import { Batch } from "./batch.ts";
import { type Figures, inFlight, usageOf } from "./measure.ts";
import { type Plugin, type Subject, startPlugin } from "./plugin.ts";

/** A job that gives each check something to look at: a driver, a port, a service, and a template that reads a variable. */
export const serviceJobspec = (id: string, version: string) => `job "${id}" {
  group "web" {
    network {
      port "http" { to = 80 }
    }
    service {
      name     = "${id}"
      provider = "nomad"
      port     = "http"
    }
    task "server" {
      driver = "docker"
      config {
        image = "shop/web:${version}"
        ports = ["http"]
      }
      env { LISTEN = "\${NOMAD_ADDR_http}" }
      template {
        destination = "secrets/env"
        env         = true
        data        = "{{ with nomadVar \\"nomad/jobs/${id}\\" }}PASSWORD={{ .password }}{{ end }}"
      }
    }
  }
}`;

const idsOf = (count: number) => Array.from({ length: count }, (_, index) => `job-${index}`);

/** As with the engine, each of the three runs has a new plugin process. */
async function release(
  subject: Subject,
  engine: string,
  ids: string[],
  token: string,
  program: (version: string) => Bag[],
) {
  const agent: NomadAgent = await startNomad({ client: false });
  const run = async <T>(work: (plugin: Plugin) => Promise<T>) => {
    const plugin = await startPlugin(subject, engine, { address: agent.address, secretId: agent.token });
    return work(plugin).finally(plugin.stop);
  };
  try {
    await inFlight(ids, (id) => agent.api("PUT", `/v1/var/nomad/jobs/${id}`, { Items: { password: "made-up" } }));
    const deployed = await run(async (plugin) => {
      const batch = new Batch(plugin, token, program("1"));
      await batch.check();
      await batch.create();
      return batch;
    });
    const edit = (isPreview: boolean) =>
      run(async (plugin) => {
        const batch = deployed.edited(plugin, program("2"));
        const times = [await batch.check(), await batch.diff({ hasChanges: true }), await batch.update({ isPreview })];
        return { time: times.reduce((sum, time) => sum + time), cpu: usageOf(plugin.pid).cpuMilliseconds };
      });
    return { preview: await edit(true), update: await edit(false) };
  } finally {
    await agent.stop();
  }
}

export async function editedJobs(subject: Subject, engine: string, count: number): Promise<Figures> {
  const ids = idsOf(count);
  const program = (version: string) => ids.map((id) => ({ jobspec: serviceJobspec(id, version) }));
  const { preview, update } = await release(subject, engine, ids, "nomad:index/job:Job", program);
  return { jobsPreview: preview.time, jobsUpdate: update.time, jobsCpu: preview.cpu + update.cpu };
}

export async function editedPack(subject: Subject, engine: string, count: number): Promise<Figures> {
  const [ids, source] = [idsOf(count), await mkdtemp(join(tmpdir(), "steppe-bench-"))];
  try {
    await mkdir(join(source, "templates"));
    await writeFile(
      join(source, "metadata.hcl"),
      'app {\n url = ""\n}\npack {\n name = "shop"\n version = "1.0.0"\n}\n',
    );
    await writeFile(join(source, "variables.hcl"), 'variable "version" {\n type = string\n}\n');
    for (const id of ids)
      await writeFile(join(source, "templates", `${id}.nomad.tpl`), serviceJobspec(id, '[[ var "version" . ]]'));
    const program = (version: string) => [{ source, vars: { version } }];
    const { preview, update } = await release(subject, engine, ids, "nomad:index/pack:Pack", program);
    return { packPreview: preview.time, packUpdate: update.time, packCpu: preview.cpu + update.cpu };
  } finally {
    await rm(source, { recursive: true });
  }
}
