/** When each everyday mistake is known, and whether it is named: with Steppe, and with the Nomad CLI. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../src/model/errors.ts";
import type { Bag } from "../../src/model/value.ts";
import { type NomadAgent, startConsul, startNomadWithDrivers } from "../agents/index.ts";
import { say } from "../run.ts";
import { findTool } from "../tools/index.ts";
import { Batch } from "./batch.ts";
import { type Figures, inFlight, median } from "./measure.ts";
import { jobspecOf, type Mistake, mistakesFor } from "./mistake-cases.ts";
import { type Plugin, type Subject, startPlugin, startSilentEngine } from "./plugin.ts";

const JOB = "nomad:index/job:Job";
const MOST_SECONDS = 60;

export interface Verdict {
  /** This is `undefined` if the mistake was not known in the time that was given. */
  when: "error" | "warning" | "wait" | "validate" | "plan" | "run" | "passed" | undefined;
  /** For `wait`, the seconds since Nomad knew. For `run` and `passed`, the seconds since the command began. */
  seconds?: number;
  isNamed: boolean;
}

export interface MistakeRow {
  label: string;
  steppe: Verdict;
  cli: Verdict;
}

interface Warning {
  urn: string;
  message: string;
  time: number;
}

interface Bench {
  nomad: NomadAgent;
  plugin: Plugin;
  warnings: Warning[];
}

async function withBench<T>(subject: Subject, work: (bench: Bench) => Promise<T>): Promise<T> {
  const stops: (() => Promise<void>)[] = [];
  try {
    const consul = await startConsul();
    stops.unshift(consul.stop);
    const options = {
      consulAddress: consul.address,
      config: { consul: { token: consul.token }, limits: { http_max_conns_per_client: 0 } },
    };
    const nomad = await startNomadWithDrivers(["docker", "raw_exec"], options);
    stops.unshift(nomad.stop);
    await nomad.api("PUT", "/v1/var/shared/db", { Items: { password: "walrus" } });
    await consul.api("PUT", "/v1/kv/shop/currency", "EUR");
    const warnings: Warning[] = [];
    const engine = await startSilentEngine((urn, message) => warnings.push({ urn, message, time: Date.now() }));
    const settings = {
      address: nomad.address,
      secretId: nomad.token,
      consul: { address: consul.address, token: consul.token },
    };
    const plugin = await startPlugin(subject, engine, settings);
    stops.unshift(plugin.stop);
    return await work({ nomad, plugin, warnings });
  } finally {
    for (const stop of stops) await stop();
  }
}

async function jobspecWithVariable(nomad: NomadAgent, id: string, parts: Parameters<typeof jobspecOf>[1]) {
  await nomad.api("PUT", `/v1/var/nomad/jobs/${id}`, { Items: { password: "walrus" } });
  return jobspecOf(id, parts);
}

/** `patience` is how many seconds `nomad job run` gets. It needs over 600 to reach a verdict. */
export const judgeMistakes = (subject: Subject, patience: number): Promise<MistakeRow[]> =>
  withBench(subject, async (bench) => {
    const mistakes = mistakesFor(bench.nomad.address);
    say(`Taking ${mistakes.length} mistakes through Steppe`);
    const ours: Verdict[] = [];
    for (const [index, mistake] of mistakes.entries()) ours.push(await withSteppe(`steppe-${index}`, mistake, bench));
    say(`Taking them through the Nomad CLI, for up to ${patience} s`);
    const early = await inFlight(mistakes, (mistake, index) => beforeRun(`cli-${index}`, mistake, bench.nomad));
    const theirs = await Promise.all(
      mistakes.map((mistake, index) => early[index] ?? withRun(`cli-${index}`, mistake, bench.nomad, patience)),
    );
    return mistakes.map(({ label }, index) => ({
      label,
      steppe: ours[index] as Verdict,
      cli: theirs[index] as Verdict,
    }));
  });

async function withSteppe(id: string, mistake: Mistake, { nomad, plugin, warnings }: Bench): Promise<Verdict> {
  const jobspec = await jobspecWithVariable(nomad, id, mistake);
  const batch = new Batch(plugin, JOB, [{ jobspec, waitFor: "healthy" }], id);
  const said = () => warnings.filter(({ urn }) => urn.endsWith(`::${id}0`));
  await batch.check();
  const error = await batch.preview().then(() => "", messageOf);
  const isNamed = [error, ...said().map(({ message }) => message)].some((message) => mistake.named.test(message));
  if (error || said().length > 0) return { when: error ? "error" : "warning", isNamed };

  const creating = batch.create().catch(() => undefined);
  // Pulumi shows only a warning's first line while it runs.
  const naming = () => said().find(({ message }) => mistake.named.test(message.split("\n")[0] ?? ""));
  for (const end = Date.now() + MOST_SECONDS * 1000; !naming() && Date.now() < end; ) await sleep(100);
  const [first, knew] = [naming() ?? said()[0], await timeOfEvent(nomad, id, mistake.event)];
  await nomad.api("DELETE", `/v1/job/${id}`);
  await creating;
  return { when: first && "wait", seconds: first && (first.time - knew) / 1000, isNamed: naming() !== undefined };
}

async function timeOfEvent(nomad: NomadAgent, id: string, wanted = /^Received/): Promise<number> {
  type Allocation = { TaskStates?: { run?: { Events: { Type: string; Time: number }[] } } };
  const allocations = await nomad.api<Allocation[]>("GET", `/v1/job/${id}/allocations`);
  const events = allocations.flatMap(({ TaskStates }) => TaskStates?.run?.Events ?? []);
  return Math.min(...events.filter(({ Type }) => wanted.test(Type)).map(({ Time }) => Number(Time) / 1e6));
}

/** The exit code is `null` if the command was still running after these seconds. */
async function cli(nomad: NomadAgent, args: string[], jobspec: string, seconds = MOST_SECONDS) {
  const env = { NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token };
  const child = spawn(await findTool("nomad"), ["job", ...args, "-"], {
    env,
    timeout: seconds * 1000,
    killSignal: "SIGKILL",
  });
  child.stdin.end(jobspec);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { code: code as number | null, output: stdout + stderr };
}

async function beforeRun(id: string, mistake: Mistake, nomad: NomadAgent): Promise<Verdict | undefined> {
  const jobspec = await jobspecWithVariable(nomad, id, mistake);
  const validated = await cli(nomad, ["validate"], jobspec);
  if (validated.code !== 0) return { when: "validate", isNamed: mistake.named.test(validated.output) };
  const { code, output } = await cli(nomad, ["plan", "-diff=false"], jobspec);
  return code === 255 || output.includes("WARNING") ? { when: "plan", isNamed: mistake.named.test(output) } : undefined;
}

async function withRun(id: string, mistake: Mistake, nomad: NomadAgent, patience: number): Promise<Verdict> {
  const start = Date.now();
  const { code, output } = await cli(nomad, ["run"], jobspecOf(id, mistake), patience);
  const when = code === null ? undefined : code === 0 ? "passed" : "run";
  return { when, seconds: (Date.now() - start) / 1000, isNamed: mistake.named.test(output) };
}

const PREVIEWS = 60;
const CONFIGURATION = Array.from({ length: 40 }, (_, line) => `setting${line} = {{ env "NOMAD_ADDR_http" | toJSON }}`);

/** What the checks add to the preview of a sound job, in a plugin that has previewed one before. */
export const checkCost = (subject: Subject): Promise<Figures> =>
  withBench(subject, async ({ nomad, plugin, warnings }) => {
    await nomad.api("PUT", "/v1/var/nomad/jobs/sound", { Items: { password: "walrus" } });
    const task = (index: number) => ({
      name: `task${index}`,
      docker: { image: "shop:1.4", ports: ["http"], args: ["${NOMAD_PORT_http}"], labels: { team: "shop" } },
      resources: { cpu: 1, memory: 10 },
      logs: { disabled: true, maxFiles: 1, maxFileSize: 1 },
      templates: [
        { destination: "secrets/a", data: '{{ with nomadVar "nomad/jobs/sound" }}{{ .password }}{{ end }}' },
        { destination: "local/b", data: `{{ key "shop/currency" }}\n${CONFIGURATION.join("\n")}` },
      ],
    });
    async function addedFor(tasks: number): Promise<number> {
      const group = {
        name: "web",
        networks: [{ ports: [{ name: "http" }] }],
        tasks: Array.from({ length: tasks }, (_, index) => task(index)),
      };
      const previewer = (preflight: boolean) =>
        new Batch(plugin, JOB, [{ spec: { id: "sound", groups: [group] }, preflight } satisfies Bag]);
      const [on, off] = [previewer(true), previewer(false)];
      await Promise.all([on.check(), off.check()]);
      await on.preview();
      const added: number[] = [];
      for (let round = 0; round < PREVIEWS; round++) added.push((await on.preview()) - (await off.preview()));
      return median(added);
    }
    const figures = { usual: await addedFor(2), tenfold: await addedFor(20) };
    if (warnings.length > 0) throw new Error(`A sound job got a warning: ${warnings[0]?.message}`);
    return figures;
  });
