/** Prints the figures as Markdown tables, each beside its target. */
import type { Figures } from "./measure.ts";
import type { MistakeRow, Verdict } from "./mistakes.ts";
import { print } from "./tables.ts";

function show(figures: Figures, name: string): string {
  const value = figures[name];
  if (value === undefined) return "";
  if (/memory/i.test(name)) return `${value.toFixed(0)} MB`;
  return value < 1000 ? `${value.toFixed(0)} ms` : `${(value / 1000).toFixed(2)} s`;
}

const ratio = (a: number | undefined, b: number | undefined) => (a ?? Number.NaN) / (b ?? Number.NaN);
const verdict = (isMet: boolean) => (isMet ? "met" : "**missed**");

/** Each measure, and how many times better than the peer the standalone build is meant to be. */
const TARGETS: [name: string, label: string, factor: number][] = [
  ["start", "Start to configured", 3.5],
  ["create", "Create 1,000 ACL policies", 6],
  ["compare", "Check and diff them", 4],
  ["refresh", "Refresh them", 8],
  ["cpu", "Provider CPU for all of that", 8],
  ["memory", "Peak memory for all of that", 1.4],
  ["write", "Write a prefix of 10,000 keys", 14],
  ["diff", "Diff it", 7],
  ["read", "Refresh it", 6],
];

type Contenders<Others extends string = never> = Record<"node" | "standalone" | Others, Figures>;

const BESIDE_PEER = ["Peer", "Node.js build", "Peer ÷ Node.js", "Standalone", "Peer ÷ standalone"];

const besidePeer = ({ peer, node, standalone }: Contenders<"peer">, name: string) => [
  show(peer, name),
  ...[node, standalone].flatMap((build) => [show(build, name), ratio(peer[name], build[name]).toFixed(2)]),
];

export function reportConsul(all: Contenders<"peer" | "floor">): void {
  const { standalone, node, peer, floor } = all;
  const nodeStart = `; Node.js in 1.3 of the peer's time: ${verdict(ratio(node.start, peer.start) <= 1.3)}`;
  const rows = TARGETS.map(([name, label, factor]) => {
    const target = `${factor}: ${verdict(ratio(peer[name], standalone[name]) >= factor)}`;
    return [label, show(floor, name), ...besidePeer(all, name), name === "start" ? target + nodeStart : target];
  });
  print("Consul", ["Work", "Floor", ...BESIDE_PEER, "Target"], rows);
}

export function reportNomad({ node, standalone }: Contenders): void {
  const builds = (name: string) => [show(node, name), show(standalone, name)];
  const isNearFloor = ratio(standalone.jobs, standalone.bareJobs) <= 2;
  print(
    "Nomad",
    ["Work", "Floor", "Node.js build", "Standalone", "Target"],
    [
      [
        "From a deployment's verdict to the answer",
        "",
        ...builds("lag"),
        `50 ms: ${verdict(Number(standalone.lag) <= 50)}`,
      ],
      ["Refresh 200 jobs", show(standalone, "bareJobs"), ...builds("jobs"), `twice the floor: ${verdict(isNearFloor)}`],
    ],
  );
}

function growthOf(usual: Figures, tenfold: Figures, name: string): string[] {
  const growth = ratio(tenfold[name], usual[name]);
  return [show(tenfold, name), growth.toFixed(1), `12: ${verdict(growth <= 12)}`];
}

/** Both builds at the size that each label names, and the Node.js build at ten times that. */
export function reportSizes(title: string, labels: Record<string, string>, all: Contenders<"tenfold">): void {
  const rows = Object.entries(labels).map(([name, label]) => [
    label,
    show(all.standalone, name),
    show(all.node, name),
    ...growthOf(all.node, all.tenfold, name),
  ]);
  print(title, ["Work", "Standalone", "Node.js build", "At ten times the size", "Growth", "Target"], rows);
}

export function reportPacks(builds: Record<string, Figures>): void {
  const rows = Object.entries(builds).map(([build, figures]) => [
    build,
    show(figures, "firstRender"),
    show(figures, "render"),
    `50 ms: ${verdict(Number(figures.render) < 50)}`,
  ]);
  print("Rendering a pack", ["Build", "A process's first render", "Each later one", "Target"], rows);
}

export function reportCheckCost(builds: Record<string, Figures>): void {
  const rows = Object.entries(builds).map(([build, figures]) => [
    build,
    show(figures, "usual"),
    show(figures, "tenfold"),
    `20 ms: ${verdict(Number(figures.usual) < 20)}`,
  ]);
  print("What the checks add to a job's preview", ["Build", "2 tasks", "20 tasks", "Target for 2"], rows);
}

export function reportMistakes(rows: MistakeRow[], patience: number): void {
  const cells = ({ when, seconds = 0, isNamed }: Verdict, most: number) => {
    const time =
      seconds < 10
        ? `${seconds.toFixed(1)} s`
        : seconds < 120
          ? `${seconds.toFixed(0)} s`
          : `${(seconds / 60).toFixed(0)} min`;
    const words = {
      error: "Preview: error",
      warning: "Preview: warning",
      wait: `${time} after Nomad`,
      validate: "`validate`",
      plan: "`plan`",
      run: `\`run\`, after ${time}`,
      passed: "Never: `run` succeeds",
    };
    return [when ? words[when] : `Not in ${most} s`, isNamed ? "yes" : "no"];
  };
  const table = rows.map(({ label, steppe, cli }) => [label, ...cells(steppe, 60), ...cells(cli, patience)]);
  print("Everyday mistakes", ["Mistake", "Steppe knows", "Named", "The Nomad CLI knows", "Named"], table);

  const count = (side: "steppe" | "cli", test: (verdict: Verdict) => boolean) =>
    rows.filter((row) => test(row[side])).length;
  const early = (side: "steppe" | "cli") =>
    count(side, ({ when }) => /^(error|warning|validate|plan)$/.test(`${when}`));
  const named = (side: "steppe" | "cli") => count(side, ({ isNamed }) => isNamed);
  const late = rows.length - early("steppe");
  const quick = count("steppe", ({ when, seconds }) => when === "wait" && Number(seconds) <= 10);
  print(
    `Of these ${rows.length}`,
    ["", "Steppe", "Nomad CLI", "Target"],
    [
      [
        "Known before the job is registered",
        `${early("steppe")}`,
        `${early("cli")}`,
        `20: ${verdict(early("steppe") >= 20)}`,
      ],
      ["Of the rest, known within 10 s of Nomad", `${quick} of ${late}`, "", `all: ${verdict(quick === late)}`],
      ["Named", `${named("steppe")}`, `${named("cli")}`, `all: ${verdict(named("steppe") === rows.length)}`],
    ],
  );
}

export function reportGrowth(usual: Figures, tenfold: Figures): void {
  const labels = {
    keysMemory: "Peak memory for the prefix",
    driftRefresh: "Refresh 1,000 keys, half of them secret and drifted",
    driftUpdate: "Update them",
    twins: "Create 100 tokens beside 100 with the same description",
    prefixes: "Check and diff 300 prefixes",
    services: "Refresh 500 services of one node",
    intentions: "Refresh 400 intentions of one destination",
    jobs: "Refresh 200 jobs",
    jobsMemory: "Peak memory for the jobs",
    jobSecrets: "Preview a typed job with 100 secrets",
  };
  const measures = [...TARGETS.filter(([name]) => name in tenfold), ...Object.entries(labels)];
  const rows = measures.map(([name, label]) => [label, ...growthOf(usual, tenfold, name)]);
  print("Growth", ["Work", "At ten times the size", "Growth", "Target"], rows);
}

export function reportCommands(all: Contenders<"peer">): void {
  const rows = Object.keys(all.peer).map((name) => [`\`pulumi ${name}\``, ...besidePeer(all, name)]);
  print("Whole commands", ["Command", ...BESIDE_PEER], rows);
}

export function reportCheckpoints(ways: Record<string, Figures>): void {
  const rows = Object.entries(ways).map(([way, figures]) => [way, show(figures, "cpu")]);
  print("Checkpoints", ["First `pulumi up`", "CPU time of Pulumi and the plugin"], rows);
}

export function reportStatus(figures: Figures): void {
  const row = (build: string, label: string) => [
    label,
    show(figures, `${build} whole`),
    show(figures, build),
    `3 s: ${verdict(Number(figures[build]) < 3000)}`,
  ];
  print(
    "`steppe status` on 1,000 resources",
    ["Build", "Whole command", "Without Pulumi's export", "Target"],
    [row("standalone", "Standalone"), row("node", "Node.js")],
  );
}
