/** The commands of `./dev`. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { Command } from "commander";
import { messageOf } from "../src/model/errors.ts";
import { buildExecutables, buildSchemas } from "./build/index.ts";
import { buildStandalone } from "./build/standalone.ts";
import { check } from "./check.ts";
import { cacheDirectory, npmBin, root } from "./paths.ts";
import { say } from "./run.ts";
import { languages, programHost } from "./sdk/hosts.ts";
import { buildSdks } from "./sdk/index.ts";
import { findTool, linkTools } from "./tools/index.ts";
import { buildOracle } from "./tools/oracle.ts";

const dev = new Command("./dev")
  .description("Each command first gets the tools that it lacks.")
  .enablePositionalOptions();

/** A command whose arguments all belong to another program. */
const relay = (name: string, description: string) =>
  dev.command(name).description(description).argument("[args...]").allowUnknownOption().helpOption(false);

/** Hands the terminal to a Node.js script, signals and exit code included. */
async function handOver(script: string, args: string[], env?: NodeJS.ProcessEnv) {
  const child = spawn(process.execPath, [script, ...args], {
    cwd: root,
    stdio: "inherit",
    env: { ...process.env, ...env },
  });
  // The terminal sends Ctrl-C to the child too, which may need time to clean up.
  process.on("SIGINT", () => undefined).on("SIGTERM", () => child.kill());
  const [code] = await once(child, "exit");
  process.exitCode = code ?? 1;
}

async function mainTools(): Promise<string[]> {
  return [await findTool("nomad"), await findTool("consul"), await findTool("pulumi")];
}

dev
  .command("demo")
  .description("deploy an example to throwaway Nomad and Consul agents, through Pulumi")
  .option("--keep", "leave it all running, and print the addresses")
  .action(async ({ keep }) => (await import("./demo/index.ts")).demo(Boolean(keep)));

relay("test", "run the tests; arguments go to Vitest")
  .option("--on <build>", "drive the providers as executables: node or standalone")
  .option("--full", "also repeat the slow tests in every language, release and build")
  .action(async (args: string[], { on, full }) => {
    const builds: Record<string, () => Promise<string>> = { node: buildExecutables, standalone: buildStandalone };
    if (on && !builds[on]) throw new Error(`--on takes node or standalone, not ${on}.`);
    // The tools are installed here, since a build of several minutes would overrun the deadline of a test.
    await mainTools();
    const env: NodeJS.ProcessEnv = on ? { STEPPE_BIN: await builds[on]?.() } : {};
    if (full) env.STEPPE_FULL = "true";
    if (args.length === 0) {
      await Promise.all([
        buildStandalone(),
        buildOracle(),
        programHost("yaml"),
        full && programHost("java"),
        buildOracle("templates"),
        ...languages.map((language) => buildSdks(language)),
      ]);
      if (!on) env.STEPPE_TEST_BUILDS = "true";
    }
    await handOver(npmBin("vitest"), ["run", ...args], env);
  });

dev.command("check").description("run the linters, the formatter and the type checker").action(check);

dev
  .command("build")
  .description("build the executables and the schemas")
  .action(async () => say(`Built ${await buildExecutables()} and ${await buildSchemas()}`));

dev
  .command("sdk")
  .description("generate the TypeScript and Python SDKs")
  .action(async () => {
    for (const language of languages) await buildSdks(language);
    say(`Built ${join(root, "dist", "sdk")}`);
  });

dev
  .command("standalone")
  .description("build the executable that needs no Node.js")
  .action(async () => say(`Built ${await buildStandalone()}`));

dev
  .command("release")
  .description("build the packages, the SDKs and the archives of a release")
  .option("--url <url>", "where the files will be served, so that Pulumi downloads the plugins from there")
  .option("--platform <names...>", "such as darwin-arm64, or all (default: this machine's)")
  .action(async (options) => say(`Built ${await (await import("./release/index.ts")).buildRelease(options)}`));

dev
  .command("tools")
  .description("print a directory that holds node, pulumi with its YAML host, nomad and consul")
  .action(async () => {
    const directory = join(cacheDirectory(), "bin");
    // A Pulumi CLI that was built from source has no host for YAML, which the tutorial needs.
    const yamlHost = join((await programHost("yaml")) ?? "", "pulumi-language-yaml");
    await linkTools(directory, [...(await mainTools()), yamlHost]);
    console.log(directory);
  });

relay("bench", "run the benchmark").action((args) => handOver("scripts/bench/main.ts", args));
relay("docs", "generate the reference pages").action((args) => handOver("scripts/docs/main.ts", args));

await dev.parseAsync().catch((error) => {
  say(messageOf(error));
  process.exitCode = 1;
});
