/**
 * Prints what the checks find in each job of a folder, and compares their verdict on each Docker `config` with the real
 * driver's. No job is submitted: the driver gets only the `config`, in a job of our own, and has no Docker behind it.
 */
import { relative } from "node:path";
import { formatPath, isUnder } from "../../src/model/path.ts";
import type { Bag } from "../../src/model/value.ts";
import { checkConfig } from "../../src/nomad/jobs/check/config.ts";
import type { Finding } from "../../src/nomad/jobs/check/finding.ts";
import { findMistakes } from "../../src/nomad/jobs/check/index.ts";
import { variablesIn } from "../../src/nomad/jobs/check/interpolation.ts";
import { Part } from "../../src/nomad/jobs/check/part.ts";
import { type Task, tasksOf } from "../../src/nomad/jobs/check/tasks.ts";
import { startNomadWithDrivers } from "../agents/index.ts";
import { parsedByCli, runOnFolder } from "./folder.ts";
import { refusalsOf } from "./judge.ts";

const print = (line: string) => process.stdout.write(`${line}\n`);

/** The task's `config`, with a value for each variable that the checks let pass. */
function ownTask({ block }: Task, findings: Finding[]): Bag {
  const config = block.get("Config");
  const refused = findings.filter(({ severity, path }) => severity === "error" && isUnder(path, config.path));
  const passed = config.strings.filter(({ path }) => !refused.some((finding) => isUnder(path, finding.path)));
  const names = passed.flatMap(({ text }) => variablesIn(text));
  return { Driver: "docker", Config: config.value, Env: Object.fromEntries(names.map((name) => [name, "1"])) };
}

await runOnFolder("mistakes.ts", async (folder, files) => {
  const nomad = await startNomadWithDrivers(["docker"], { acl: "off" });
  try {
    const counts = { jobs: 0, error: 0, warning: 0 };
    const configs: { name: string; task: Bag; isRefused: boolean }[] = [];
    for (const file of files) {
      const parsed = await parsedByCli(file, nomad).catch(() => undefined);
      if (!parsed) continue;
      counts.jobs++;
      const [job, name] = [new Part(parsed), relative(folder, file)];
      const findings = await findMistakes(job);
      for (const { severity, path, message } of findings) {
        counts[severity]++;
        print(`${name}: ${severity}: ${formatPath(path)}: ${message}`);
      }
      for (const task of tasksOf(job).filter(({ driver }) => driver === "docker")) {
        const config = task.block.get("Config");
        // The driver looks at its ports only after the pull.
        const isLate = ({ path }: Finding) => /^port(s|_map)$/.test(`${path[config.path.length]}`);
        const inConfig = findings.filter((one) => one.severity === "error" && isUnder(one.path, config.path));
        const isRefused = checkConfig(task).length > 0 || !inConfig.every(isLate);
        configs.push({ name, task: ownTask(task, findings), isRefused });
      }
    }

    const refusals = await refusalsOf(
      nomad,
      configs.map(({ task }) => task),
    );
    const different = configs.flatMap(({ name, isRefused }, index) =>
      isRefused === Boolean(refusals[index])
        ? []
        : `${name}: the driver ${refusals[index]?.replace(/\s+/g, " ") ?? "takes what Steppe refuses"}`,
    );
    for (const line of different) print(line);
    print(`${counts.jobs} jobs, with ${counts.error} errors and ${counts.warning} warnings.`);
    print(
      `${configs.length} Docker configs: the driver refuses ${refusals.filter(Boolean).length}, and differs from Steppe on ${different.length}.`,
    );
    return different.length === 0;
  } finally {
    await nomad.stop();
  }
});
