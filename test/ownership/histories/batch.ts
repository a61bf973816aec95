/** Moves many histories forward together. Each command of the CLI is one step of them all. */
import pLimit from "p-limit";
import { openProject, projectName } from "../../../scripts/pulumi/project.ts";
import { nameIn } from "../../../src/model/urn.ts";
import { families } from "../families.ts";
import { type Command, History, prefixIn } from "./history.ts";
import type { Program } from "./host.ts";
import { isHonest } from "./invariants.ts";
import { Random } from "./random.ts";
import { Servers } from "./servers.ts";
import { Stack } from "./stack.ts";

interface Run extends Command {
  flags?: string[];
  /** The flag that is given the targets. */
  partialBy?: "--target" | "--exclude";
  /** Its state is never saved, as if it were killed. */
  isLost?: true;
}

const UP: Run = { verb: "up" };
const RUNS: Run[] = [
  UP,
  UP,
  { ...UP, stops: "at the first error" },
  { ...UP, stops: "before the deletes" },
  { ...UP, isLost: true },
  { ...UP, isPartial: true, partialBy: "--target" },
  { ...UP, isPartial: true, partialBy: "--exclude" },
  { ...UP, refreshes: "the state", flags: ["--refresh"] },
  { ...UP, refreshes: "the program", flags: ["--refresh", "--run-program"] },
  { verb: "refresh", refreshes: "the state" },
];
const EVENTS = ["rotate", "upgrade", "move", "restore", "rebuild", ...Array(5).fill(undefined)];

const PROGRAM_FAILS = "the program fails as planned";
const OTHER_CLUSTER = /another cluster/;
/** What the engine adds when a step or the program has failed. */
const SUMMARIES = new RegExp(`^error: ((update|destroy) failed|.*(${PROGRAM_FAILS}|resource monitor shut down))`);

/** The seeds 2n and 2n + 1 deal from one deck, so together they have every kind of run and event. */
function scheduleOf(seed: number) {
  const random = new Random(`deck ${seed >> 1}`);
  const [runs, events] = [random.shuffle(RUNS), random.shuffle(EVENTS)];
  const dealt = runs.map((run, at) => ({ run, event: events[at] })).filter((_, at) => at % 2 === seed % 2);
  return [{ run: UP }, ...dealt, { run: { verb: "destroy" } }] as typeof dealt;
}

export interface Findings {
  /** Each fault, with the steps that led to it. */
  faults: string[];
  /** How many commands met a history that has resources, and how many of those were honest or refused. */
  steps: number;
  honest: number;
  refused: number;
}

export async function playBatch(seed: number, size: number, plugins: string): Promise<Findings> {
  await using cleanup = new AsyncDisposableStack();
  const project = async () => cleanup.adopt(await openProject({ plugins }), ({ stop }) => stop());
  const [schedule, random, first] = [scheduleOf(seed), new Random(`batch ${seed}`), await project()];
  const sharesBackend = schedule.some(({ event }) => event === "move") || random.oneIn(4);
  const stacks = [
    new Stack("dev", "dev", first),
    sharesBackend ? new Stack("test", "test", first) : new Stack("dev of another backend", "dev", await project()),
  ];
  for (const stack of stacks) await stack.cli(["stack", "init", stack.name]);
  const servers = cleanup.use(new Servers());
  await servers.start();
  const histories = Array.from(
    { length: size },
    (_, at) => new History(`h${at}`, families[at % families.length], seed, stacks),
  );
  const batch = new Batch(servers, stacks, histories);

  const events = schedule.map(({ event }) => event);
  const [restoreAt, rebuildAt] = [events.indexOf("restore"), events.indexOf("rebuild")];
  const earliest = rebuildAt >= 0 && rebuildAt < restoreAt ? rebuildAt : 0;
  const saveAt = restoreAt < 0 ? -1 : Math.max(earliest, restoreAt - 1 - random.below(2));
  const turns = [0, ...random.shuffle([0, 0, 0, 1, 1]), random.below(2)];
  for (const [at, { run, event }] of schedule.entries()) {
    if (event) await batch[event]();
    if (at === saveAt) await batch.save();
    await batch.meddle();
    await batch.run(stacks[turns[at]], run);
  }

  const { findings } = batch;
  for (const { prefix, family, steps, faults } of histories.filter(({ faults }) => faults.length > 0)) {
    const upToFault = steps.slice(0, steps.findLastIndex((step) => step.startsWith("FAULT")) + 1);
    findings.faults.push([`Seed ${seed}, ${prefix}, ${family.title}: ${faults[0]}`, ...upToFault].join("\n  "));
  }
  return findings;
}

class Batch {
  readonly findings: Findings = { faults: [], steps: 0, honest: 0, refused: 0 };
  readonly #servers: Servers;
  readonly #stacks: Stack[];
  readonly #histories: History[];
  #savedStamps: History["stamps"][] = [];
  #sdkVersion: string | undefined;

  constructor(servers: Servers, stacks: Stack[], histories: History[]) {
    this.#servers = servers;
    this.#stacks = stacks;
    this.#histories = histories;
  }

  async rotate() {
    this.#note("new signing keys and tokens");
    await this.#servers.rotate();
  }

  /** Each version of an SDK has a default provider of its own. */
  upgrade() {
    this.#note("another version of the SDKs");
    this.#sdkVersion = "2.6.1";
  }

  async move() {
    const [from, to] = this.#stacks;
    // The engine can leave a `deletedWith` that names no resource, which `state move` refuses.
    for (const stack of this.#stacks) await stack.cli(["state", "repair", "--yes", "--stack", stack.name]);
    const urns = this.#histories.flatMap((history) => history.move(from, to));
    if (urns.length > 0) await from.cli(["state", "move", "--yes", "--source", from.name, "--dest", to.name, ...urns]);
  }

  async save() {
    this.#note("snapshot save");
    await this.#servers.save();
    this.#savedStamps = this.#histories.map(({ stamps }) => stamps);
  }

  async restore() {
    this.#note("snapshot restore");
    await this.#servers.restore();
    for (const [at, history] of this.#histories.entries()) history.stamps = this.#savedStamps[at];
    for (const stamp of this.#savedStamps.flatMap((stamps) => [...stamps.values()])) stamp.isCertain = false;
    await this.#look();
  }

  /** Until a stack accepts the new cluster, it is refused and changes nothing. */
  async rebuild() {
    this.#note("the cluster is rebuilt");
    await this.#servers.rebuild();
    for (const history of this.#histories) [history.objects, history.stamps] = [[], new Map()];
    await this.meddle();
    const [stack] = this.#stacks;
    const objects = () => JSON.stringify(this.#histories.map(({ objects }) => objects));
    const [before, checkpoint] = [objects(), stack.checkpoint];
    const { errors } = await stack.operate(["destroy", "--continue-on-error"], this.#servers.env, async () => {});
    await this.#look();
    const strange = errors.find(({ message }) => !OTHER_CLUSTER.test(message) && !SUMMARIES.test(message));
    const hasGoneAhead = stack.entries().length === 0 || objects() !== before;
    if (strange || hasGoneAhead) this.findings.faults.push(`A destroy met a rebuilt cluster: ${strange?.message}`);
    // The engine has dropped the retained resources without asking their provider.
    stack.checkpoint = checkpoint;
  }

  async meddle() {
    await pLimit(16).map(this.#histories, (history) => history.meddle(this.#servers.agents[history.family.product]));
    await this.#look();
  }

  async run(stack: Stack, run: Run) {
    const [histories, { cluster }] = [this.#histories, this.#servers];
    const defaultProvider = ["default", ...(this.#sdkVersion?.split(".") ?? [])].join("_");
    for (const history of histories) history.prepare(stack, run, cluster, defaultProvider);
    const [checkpoint, holders] = [stack.checkpoint, histories.map(({ holders }) => holders.get(stack))];
    const isMoving = holders.flat().some((holder) => holder.cluster !== cluster);
    const goesOn = run.verb !== "refresh" && run.stops !== "at the first error";
    const command = [run.verb, ...(run.flags ?? []), ...(goesOn ? ["--continue-on-error"] : [])];
    const env = { ...this.#servers.env, ...(isMoving && { STEPPE_ACCEPT_NEW_CLUSTER: "true" }) };
    const outcome = await stack.operate([...command, ...this.#targets(run)], env, this.#program(stack, run));
    await this.#look();

    const title = [...command, run.partialBy, run.isLost && "(its state is lost)"].filter(Boolean).join(" ");
    const entries = Object.groupBy(stack.entries(), ({ urn }) => prefixIn(nameIn(urn)));
    const errors = Object.groupBy(outcome.errors, ({ name }) => prefixIn(name));
    const unplanned = outcome.errors.filter(
      ({ message }) => !SUMMARIES.test(message) && !/^error: .*Could not/s.test(message),
    );
    if (unplanned.length > 0) {
      const suspect = histories.find(({ prefix }) => unplanned[0].message.includes(`::${prefix}-`));
      const waiting = (suspect ?? histories.find(({ isWaiting }) => isWaiting))?.pendingSteps() ?? "";
      throw new Error(`\`pulumi ${title}\` failed as a whole: ${unplanned[0].message}\n${waiting}`);
    }
    const isComplete = run.verb !== "refresh" && !(run.stops && outcome.hasFailed);
    for (const history of histories) {
      const messages = errors[history.prefix]?.map(({ message }) => message) ?? [];
      history.finish(title, entries[history.prefix] ?? [], { errors: messages, isComplete }, cluster);
      if (history.start.program.length + history.start.holders.length === 0) continue;
      this.findings.steps++;
      if (isHonest(history.start)) this.findings.honest++;
      if (messages.length > 0) this.findings.refused++;
    }
    if (!run.isLost) return;
    stack.checkpoint = checkpoint;
    for (const [at, history] of histories.entries()) history.forget(stack, holders[at]);
  }

  #targets({ partialBy }: Run): string[] {
    return this.#histories.flatMap((history) => {
      const { replaced, skipped } = history.start;
      const chosen = partialBy ? history.urns((name) => skipped.includes(name) === (partialBy === "--exclude")) : [];
      const forced = history.urns((name) => replaced.includes(name));
      return [...chosen.map((urn) => `${partialBy}=${urn}`), ...forced.map((urn) => `--replace=${urn}`)];
    });
  }

  #program(stack: Stack, { stops }: Run): Program {
    return async (register) => {
      const { urn: parent } = await register({ type: "pulumi:pulumi:Stack", name: `${projectName}-${stack.name}` });
      const providers: Record<string, string> = {};
      for (const product of ["nomad", "consul"]) {
        const { urn, id } = await register({ type: `pulumi:providers:${product}`, name: "own", inputs: {}, parent });
        providers[product] = `${urn}::${id}`;
      }
      const common = { parent, version: this.#sdkVersion };
      // The first refusal would stop the run before most histories had had their turn.
      const isLate = ({ start }: History) => stops === "at the first error" && !isHonest(start);
      for (const late of [false, true]) {
        const group = this.#histories.filter((history) => isLate(history) === late);
        await Promise.all(group.map((each) => each.register(register, common, providers[each.family.product])));
      }
      if (stops === "before the deletes") throw new Error(PROGRAM_FAILS);
    };
  }

  async #look() {
    const listed = await Promise.all(families.map((family) => family.list(this.#servers.agents[family.product])));
    const byHistory = listed.map((objects) => Object.groupBy(objects, ({ name }) => prefixIn(name)));
    for (const history of this.#histories)
      history.objects = byHistory[families.indexOf(history.family)][history.prefix] ?? [];
  }

  #note(event: string) {
    for (const { steps } of this.#histories) steps.push(event);
  }
}
