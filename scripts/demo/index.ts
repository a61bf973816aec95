/** The main job from end to end: real agents, the real Pulumi CLI, and the example in examples/typescript/web. */
import { setTimeout as sleep } from "node:timers/promises";
import { styleText } from "node:util";
import type { Stack } from "@pulumi/pulumi/automation/index.js";
import { messageOf } from "../../src/model/errors.ts";
import { startConsul, startNomad } from "../agents/index.ts";
import { buildExecutables } from "../build/index.ts";
import { forgetClusterVariables } from "../environment.ts";
import { loadExample } from "../pulumi/example.ts";
import { openProject } from "../pulumi/project.ts";
import { createStack, providerConfig } from "../pulumi/stack.ts";
import { findTool, installedTool, oldVersions, versionOf, versions } from "../tools/index.ts";
import { findConda } from "../tools/sources.ts";
import { withCleanup } from "./cleanup.ts";

const password = "open sesame";

const step = (title: string) => console.log(`\n${styleText("bold", `==> ${title}`)}`);

export async function demo(keep: boolean): Promise<void> {
  forgetClusterVariables();
  step("Building the providers and their SDKs");
  const consulVersion = await chooseConsul();
  const nomadRelease = await versionOf("nomad", await findTool("nomad"));
  const consulRelease = await versionOf("consul", await findTool("consul", consulVersion));
  const [plugins, program] = [await buildExecutables(), await loadExample("web")];

  const project = await openProject({ plugins });
  // The plugins keep a folder there, which should go with the rest.
  project.env.TMPDIR = project.scratch;
  await withCleanup(project, async (own, signal) => {
    step(`Starting Consul ${consulRelease} and Nomad ${nomadRelease} on loopback, with ACLs on`);
    const consul = await own(startConsul({ version: consulVersion }));
    const nomad = await own(startNomad({ consulAddress: consul.address, config: { consul: { token: consul.token } } }));
    const config = {
      ...providerConfig({ nomad, consul }),
      password: { value: password, secret: true },
      // The task reads Consul keys. Those could be secrets, so its stderr is hidden by default.
      "nomad:showTaskOutput": { value: "true" },
    };
    const stack = await createStack(project, program, config);
    const live = {
      signal,
      suppressProgress: true,
      color: process.stdout.isTTY ? "always" : "never",
      onOutput: (text: string) => signal.aborted || process.stdout.write(text),
      // With --diff, Pulumi prints a job's plan here.
      onError: (text: string) => signal.aborted || process.stdout.write(text),
    } as const;

    await deployAndChange(stack, live);
    await failAndFix(stack, live);
    if (!keep) {
      step("pulumi destroy");
      await stack.destroy(live);
      step("Stopping the agents");
      return "stop";
    }

    step("Left running");
    console.log(`The page is at ${await pageOf(stack)}\n`);
    console.log(`export NOMAD_ADDR=${nomad.address} NOMAD_TOKEN=${nomad.token}`);
    console.log(`export CONSUL_HTTP_ADDR=${consul.address} CONSUL_HTTP_TOKEN=${consul.token}`);
    console.log(`\nTo stop it all:\nkill ${nomad.pid} ${consul.pid} && rm -r ${project.scratch}`);
    for (const agent of [nomad, consul]) agent.keep();
    return "keep";
  });
}

/** An old Consul installs in seconds and is enough here, while the pinned one may take minutes to build. */
async function chooseConsul(): Promise<string> {
  return (await installedTool("consul")) || !findConda() ? versions.consul : oldVersions.consul;
}

type Live = Pick<
  NonNullable<Parameters<Stack["up"]>[0]>,
  "signal" | "suppressProgress" | "color" | "onOutput" | "onError"
>;

async function deployAndChange(stack: Stack, live: Live): Promise<void> {
  step("pulumi up, which waits until the job is healthy");
  await stack.up(live);
  await showPage(stack, "Hello from Consul");

  step("pulumi preview, with a new greeting and a second replica");
  await stack.setAllConfig({ greeting: { value: "Hello again" }, replicas: { value: "2" } });
  await stack.preview(live);
  step("pulumi up");
  await stack.up(live);
  await showPage(stack, "Hello again");
}

async function failAndFix(stack: Stack, live: Live): Promise<void> {
  step("pulumi preview, which catches two typos in the page's template");
  const page = '{{ key "site/titel" }}: {{ key "site/greeting" | toUper }}';
  await stack.setConfig("page", { value: page });
  await expectFailure(stack.preview(live), "toUper");
  await stack.removeConfig("page");

  step("pulumi up with a bad database address, which fails, says why and rolls back");
  await stack.setConfig("database", { value: "db-2:543w" });
  await expectFailure(stack.up(live), "bad database address");

  step("pulumi up, with the address fixed");
  await stack.setConfig("database", { value: "db-2:5432" });
  await stack.up(live);
  step("pulumi preview --expect-no-changes");
  await stack.preview({ ...live, expectNoChanges: true });
}

/** Any other failure, such as that of Ctrl-C, ends the demo. */
async function expectFailure(running: Promise<unknown>, cause: string): Promise<void> {
  try {
    await running;
  } catch (error) {
    if (messageOf(error).includes(cause)) return;
    throw error;
  }
  throw new Error(`That step should have failed with "${cause}".`);
}

const pageOf = async (stack: Stack): Promise<string> => (await stack.outputs()).urls?.value[0];

async function showPage(stack: Stack, greeting: string): Promise<void> {
  const url = await pageOf(stack);
  step(`GET ${url}`);
  // A running task gets a changed key a few seconds after Consul does.
  for (const deadline = Date.now() + 60_000; ; await sleep(200)) {
    const text = await (await fetch(url)).text();
    if (text.includes(greeting) && text.includes(password)) {
      process.stdout.write(text);
      return;
    }
    if (Date.now() > deadline) throw new Error(`The page lacks the greeting or the password:\n${text}`);
  }
}
