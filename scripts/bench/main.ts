/** Measures Steppe, its peer and the floor in one run. `docs/performance.md` gives the method. */
import { cpus } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { buildExecutables } from "../build/index.ts";
import { buildStandalone } from "../build/standalone.ts";
import { say } from "../run.ts";
import { consulFloor, policies, prefix, startUp } from "./consul.ts";
import { driftedSecrets, manyPrefixes, tokensBesideTwins } from "./growth.ts";
import { type Figures, medians } from "./measure.ts";
import { checkCost, judgeMistakes } from "./mistakes.ts";
import { jobSecrets, jobs, waitLag } from "./nomad.ts";
import { packRenders } from "./packs.ts";
import { intentionsOfDestination, servicesOfNode } from "./parts.ts";
import { findPeer } from "./peer.ts";
import { type Subject, startSilentEngine } from "./plugin.ts";
import {
  reportCheckCost,
  reportCommands,
  reportConsul,
  reportGrowth,
  reportMistakes,
  reportNomad,
  reportPacks,
  reportStatus,
} from "./report.ts";
import { largePrefix, mixedStack, wholeCommands } from "./stack.ts";
import { withLargeStack } from "./status.ts";

const [POLICIES, KEYS, JOBS, RESOURCES] = [1000, 10_000, 200, 300];
const [SERVICES, INTENTIONS] = [500, 400];
const PARTS = ["consul", "nomad", "packs", "mistakes", "growth", "commands", "status"];

const command = new Command("./dev bench")
  .addArgument(new Argument("[parts...]", "what to measure").choices(PARTS).default(PARTS))
  .option("--rounds <count>", "how many rounds each median is taken over", Number, 3)
  .option("--patience <seconds>", "how long `nomad job run` gets for each mistake; it needs over 600", Number, 30)
  .parse();
const parts: string[] = command.processedArgs[0];
const { rounds, patience } = command.opts<{ rounds: number; patience: number }>();
if (process.platform !== "linux")
  command.error("The benchmark reads CPU time and memory from /proc, so it needs Linux.");

const [engine, node, standalone] = [await startSilentEngine(), await buildExecutables(), await buildStandalone()];
const steppe = (directory: string, name: string): Subject => ({ command: join(directory, `pulumi-resource-${name}`) });

/** The contenders take turns in every round, so that a change in the machine's load hits them alike. */
async function compete<Name extends string>(contenders: Record<Name, () => Promise<Figures>>) {
  const results = new Map<string, Figures[]>();
  for (let round = 1; round <= rounds; round++) {
    for (const [name, measure] of Object.entries<() => Promise<Figures>>(contenders)) {
      say(`Round ${round} of ${rounds}: ${name}`);
      results.set(name, [...(results.get(name) ?? []), await measure()]);
    }
  }
  return Object.fromEntries([...results].map(([name, all]) => [name, medians(all)])) as Record<Name, Figures>;
}

const onConsul = async (subject: Subject, scale = 1) => ({
  ...(await policies(subject, engine, POLICIES * scale)),
  ...(await prefix(subject, engine, KEYS * scale)),
});

console.log(`${cpus().length} cores (${cpus()[0]?.model}), Node.js ${process.version}, medians of ${rounds} rounds`);

if (parts.includes("consul")) {
  const { bridge, provider } = await findPeer();
  const everything = (subject: Subject) => async () => ({
    ...(await startUp(subject, engine)),
    ...(await onConsul(subject)),
  });
  const figures = await compete({
    standalone: everything(steppe(standalone, "consul")),
    node: everything(steppe(node, "consul")),
    peer: everything({ command: bridge, parameter: provider }),
    floor: () => consulFloor(POLICIES, KEYS),
  });
  reportConsul(figures);
}

if (parts.includes("nomad")) {
  const subject = steppe(standalone, "nomad");
  const { waits, refreshes } = await compete({
    waits: () => waitLag(subject, engine),
    refreshes: () => jobs(subject, engine, JOBS),
  });
  reportNomad({ ...waits, ...refreshes });
}

if (parts.includes("packs")) {
  const on = (directory: string) => () => packRenders(steppe(directory, "nomad"), engine);
  reportPacks(await compete({ Standalone: on(standalone), "Node.js": on(node) }));
}

if (parts.includes("mistakes")) {
  const on = (directory: string) => () => checkCost(steppe(directory, "nomad"));
  reportCheckCost(await compete({ Standalone: on(standalone), "Node.js": on(node) }));
  reportMistakes(await judgeMistakes(steppe(node, "nomad"), patience), patience);
}

if (parts.includes("growth")) {
  const at = (scale: number) => async () => ({
    ...(await onConsul(steppe(standalone, "consul"), scale)),
    ...(await driftedSecrets(steppe(standalone, "consul"), engine, 1000 * scale)),
    ...(await tokensBesideTwins(steppe(standalone, "consul"), engine, 100 * scale)),
    ...(await manyPrefixes(steppe(standalone, "consul"), engine, 300 * scale)),
    ...(await servicesOfNode(steppe(standalone, "consul"), engine, SERVICES * scale)),
    ...(await intentionsOfDestination(steppe(standalone, "consul"), engine, INTENTIONS * scale)),
    ...(await jobs(steppe(standalone, "nomad"), engine, JOBS * scale)),
    ...(await jobSecrets(steppe(standalone, "nomad"), engine, 100 * scale)),
  });
  const { usual, tenfold } = await compete({ usual: at(1), tenfold: at(10) });
  reportGrowth(usual, tenfold);
}

if (parts.includes("commands")) {
  const { bridge, provider } = await findPeer();
  const stacks = { "300 mixed resources": mixedStack(RESOURCES), "10,000 keys": largePrefix(KEYS) };
  for (const [name, program] of Object.entries(stacks)) {
    const figures = await compete({
      standalone: () => wholeCommands(steppe(standalone, "consul"), engine, program),
      peer: () => wholeCommands({ command: bridge, parameter: provider }, engine, program),
    });
    reportCommands(name, figures);
  }
}

if (parts.includes("status")) {
  const { status } = await withLargeStack(standalone, (measure) =>
    compete({
      status: async () => ({ ...(await measure("standalone", standalone)), ...(await measure("node", node)) }),
    }),
  );
  reportStatus(status);
}
