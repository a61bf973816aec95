/** Measures Steppe, its peer and the floor in one run. `docs/performance.md` gives the method. */
import { cpus } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { buildExecutables } from "../build/index.ts";
import { buildStandalone } from "../build/standalone.ts";
import { say } from "../run.ts";
import { doctor, importJobs, importPolicies, useSdk } from "./cli.ts";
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
  reportCheckpoints,
  reportCommands,
  reportConsul,
  reportGrowth,
  reportMistakes,
  reportNomad,
  reportPacks,
  reportSizes,
  reportStatus,
} from "./report.ts";
import { firstUp, mixedStack, wholeCommands } from "./stack.ts";
import { withLargeStack } from "./status.ts";
import { writeTables } from "./tables.ts";
import { editedJobs, editedPack } from "./updates.ts";

const [POLICIES, KEYS, JOBS, RESOURCES] = [1000, 10_000, 200, 300];
const [SERVICES, INTENTIONS] = [500, 400];
const USUAL_PARTS = ["consul", "nomad", "updates", "packs", "growth", "commands", "cli", "status"];
/** These parts spend their time in the Nomad CLI and in Pulumi. */
const OTHER_PARTS = ["mistakes", "checkpoints"];

const command = new Command("./dev bench")
  .addArgument(
    new Argument("[parts...]", "what to measure").choices([...USUAL_PARTS, ...OTHER_PARTS]).default(USUAL_PARTS),
  )
  .option(
    "--rounds <count>",
    "how many rounds each median is taken over (default: 3, and 1 for the slow parts)",
    Number,
  )
  .option("--patience <seconds>", "how long `nomad job run` gets for each mistake; it needs over 600", Number, 30)
  .option("--write", "also put the tables into docs/performance.md")
  .parse();
const parts: string[] = command.processedArgs[0];
const { patience, write, ...options } = command.opts<{ rounds?: number; patience: number; write?: true }>();
if (process.platform !== "linux")
  command.error("The benchmark reads CPU time and memory from /proc, so it needs Linux.");

// A part that fails leaves the tables of those before it.
if (write) process.on("exit", writeTables);

const [engine, node, standalone] = [await startSilentEngine(), await buildExecutables(), await buildStandalone()];
const steppe = (directory: string, name: string): Subject => ({ command: join(directory, `pulumi-resource-${name}`) });

/** The contenders take turns in every round, so that a change in the machine's load hits them alike. */
async function compete<Name extends string>(contenders: Record<Name, () => Promise<Figures>>, usualRounds = 3) {
  const { rounds = usualRounds } = options;
  const results = new Map<string, Figures[]>();
  for (let round = 1; round <= rounds; round++) {
    for (const [name, measure] of Object.entries<() => Promise<Figures>>(contenders)) {
      say(`Round ${round} of ${rounds}: ${name}`);
      results.set(name, [...(results.get(name) ?? []), await measure()]);
    }
  }
  return Object.fromEntries([...results].map(([name, all]) => [name, medians(all)])) as Record<Name, Figures>;
}

/** Both builds at the usual size, and the Node.js build at ten times that. */
const atBothSizes = (measure: (build: string, scale: number) => Promise<Figures>) =>
  compete(
    { standalone: () => measure(standalone, 1), node: () => measure(node, 1), tenfold: () => measure(node, 10) },
    1,
  );

const onConsul = async (subject: Subject, scale = 1) => ({
  ...(await policies(subject, engine, POLICIES * scale)),
  ...(await prefix(subject, engine, KEYS * scale)),
});

console.log(`${cpus().length} cores (${cpus()[0]?.model}), Node.js ${process.version}`);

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
  const on = (build: string) => async () => ({
    ...(await waitLag(steppe(build, "nomad"), engine)),
    ...(await jobs(steppe(build, "nomad"), engine, JOBS)),
  });
  reportNomad(await compete({ standalone: on(standalone), node: on(node) }, 1));
}

if (parts.includes("updates")) {
  const figures = await atBothSizes(async (build, scale) => ({
    ...(await editedJobs(steppe(build, "nomad"), engine, JOBS * scale)),
    ...(await editedPack(steppe(build, "nomad"), engine, 50 * scale)),
  }));
  const labels = {
    jobsPreview: "Preview 200 edited jobs",
    jobsUpdate: "Update them",
    jobsCpu: "Provider CPU for both",
    packPreview: "Preview a pack of 50 edited jobs",
    packUpdate: "Update it",
    packCpu: "Provider CPU for both",
  };
  reportSizes("Updates", labels, figures);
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
  const { usual, tenfold } = await compete({ usual: at(1), tenfold: at(10) }, 1);
  reportGrowth(usual, tenfold);
}

if (parts.includes("commands")) {
  const { bridge, provider } = await findPeer();
  const on = (subject: Subject) => () => wholeCommands(subject, engine, mixedStack(RESOURCES));
  const peer = on({ command: bridge, parameter: provider });
  reportCommands(
    await compete({ standalone: on(steppe(standalone, "consul")), node: on(steppe(node, "consul")), peer }, 1),
  );
}

if (parts.includes("checkpoints")) {
  const up =
    (count: number, env = {}) =>
    () =>
      firstUp(node, mixedStack(count), env);
  const ways = {
    "600 resources": up(600),
    "600, with `PULUMI_SKIP_CHECKPOINTS=true`": up(600, { PULUMI_SKIP_CHECKPOINTS: "true" }),
    "600, with `PULUMI_DIY_BACKEND_ZSTD=true`": up(600, { PULUMI_DIY_BACKEND_ZSTD: "true" }),
    "150, as one of four stacks": up(150),
  };
  reportCheckpoints(await compete(ways, 1));
}

if (parts.includes("cli")) {
  const figures = await atBothSizes(async (build, scale) => ({
    ...(await importPolicies(join(build, "steppe"), 300 * scale)),
    ...(await importJobs(join(build, "steppe"), 50 * scale)),
    ...(await doctor(join(build, "steppe"), 100 * scale)),
    // This time is nearly all npm's and the compiler's, whatever the build.
    ...(build === node && (await useSdk(join(build, "steppe"), 100 * scale))),
  }));
  const labels = {
    consulImport: "`steppe import consul`, 300 policies",
    consulFrom: "The same with `--from`",
    nomadImport: "`steppe import nomad`, 50 jobs",
    nomadFrom: "The same with `--from`",
    doctor: "`steppe doctor`, in a project of 100 files",
    sdk: "`steppe use --sdk nomad`, in the same",
  };
  reportSizes("The steppe command", labels, figures);
}

if (parts.includes("status")) {
  const { status } = await withLargeStack(standalone, (measure) =>
    compete({
      status: async () => ({ ...(await measure("standalone", standalone)), ...(await measure("node", node)) }),
    }),
  );
  reportStatus(status);
}
