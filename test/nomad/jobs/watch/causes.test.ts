/** Each job has Nomad's default deadlines and reads a secret variable, so Nomad itself would go on for ten minutes. */
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, describe, expect, test } from "vitest";
import { describeExit } from "../../../../src/nomad/jobs/watch/explain.ts";
import { stopAfterAll, useConsul, useNomad } from "../../../support/agents.ts";
import { Provider, settingsFor } from "../../../support/driver.ts";
import { eventually, failureOf } from "../../../support/eventually.ts";
import { startProxy } from "../../../support/proxy.ts";
import { byHand, gateTask, type hcl, noRetry, type Stored, update } from "../jobs.ts";
import { checkedService, PASSWORD, readingJob, template } from "./fixtures.ts";

const consul = await useConsul();
const nomad = await useNomad({ consulAddress: consul.address, config: { consul: { token: consul.token } } });
const hand = byHand(nomad);
// The checks would refuse some of these jobs before they run.
const start = (settings = {}) =>
  stopAfterAll(Provider.start("nomad", { ...settingsFor("nomad", nomad), preflight: false, ...settings }));
const [provider, withConsul, showing, hasty] = await Promise.all([
  start(),
  start({ consul: settingsFor("consul", consul) }),
  start({ showTaskOutput: true }),
  start({ failFast: true }),
]);

/** Stands for a task's own server, or for one that never finishes a download. */
async function serve(answer: string | undefined): Promise<string> {
  const server = createServer((_, response) => answer && response.writeHead(503).end(answer)).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterAll(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/health`;
}
const refusal = `login with ${PASSWORD} refused`;
const [forNomad, forConsul, stalled] = await Promise.all([serve(refusal), serve(refusal), serve(undefined)]);

await nomad.api("PUT", "/v1/var/shared/db", { Items: { pw: "walrus-shared" } });
await consul.api("PUT", "/v1/kv/shop/closed", "walrus-key");
await eventually(async () => {
  const [{ ID }] = await nomad.api<Stored>("GET", "/v1/nodes");
  expect((await nomad.api<Stored>("GET", `/v1/node/${ID}`)).Attributes["consul.version"]).toBeDefined();
});

const firstLines = (logs: { urn: string; severity: string; message: string }[], urn: string) =>
  logs.filter((line) => line.urn === urn && line.severity === "warning").map(({ message }) => message.split("\n")[0]);

/** Expects the cause while the wait goes on, and again when someone ends it. Gives all that was said. */
async function expectCause(on: Provider, id: string, jobspec: string, cause: RegExp) {
  const job = on.resource("Job");
  const failure = failureOf(job.up({ jobspec, waitFor: /"batch"/.test(jobspec) ? "complete" : "healthy" }));
  await eventually(() => {
    expect(firstLines(job.provider.logs, job.urn).join("\n")).toMatch(cause);
    expect(job.logged("status").split("\n").at(-1)).toMatch(cause);
  });
  await hand.stop(id);
  const error = await failure;
  expect(error).toMatch(cause);
  const said = `${job.logged()}\n${error}`;
  expect(said).not.toContain("walrus");
  return said;
}

const crash = 'echo starting >&2; echo "cannot log in with $PW" >&2; exit 7';
const reading = (path: string) => template(`{{ with nomadVar "${path}" }}{{ .pw }}{{ end }}`);
const prestart = gateTask("exec sleep 900", "migrate");

describe.concurrent("the cause is in a warning, the status line and the error", () => {
  test.each<[string, Parameters<typeof hcl>[1], RegExp]>([
    ["crashes", { script: crash }, /task "run" ended with exit code 7: cannot log in with \[secret\]/],
    ["crashes-batch", { job: 'type = "batch"', script: crash }, /exit code 7: cannot log in with \[secret\]/],
    ["crashes-system", { job: 'type = "system"', script: crash }, /exit code 7: cannot log in with \[secret\]/],
    ["ends", { script: "true" }, /task "run" ended with exit code 0, though it is meant to keep running/],
    [
      "killed",
      { script: "kill -9 $$" },
      /task "run" was killed .* most likely for using more than its memory of 16 MB/,
    ],
    [
      "nomad-check",
      { group: checkedService("nomad", "shop", forNomad) },
      /check "alive" fails: HTTP 503: login with \[secret\] refused/,
    ],
    ["closed-port", { group: checkedService("nomad", "shut") }, /check "alive" fails: .*connection refused/],
    ["prestart", { group: prestart }, /the other tasks wait for the prestart task "migrate" to end/],
    [
      "no-volume",
      { group: 'volume "data" {\n type = "host"\n source = "shop-data"\n }' },
      /cannot place 1 allocation.* It needs the host volume "shop-data"/,
    ],
  ])("%s", async (id, parts, cause) => {
    await expectCause(provider, id, await readingJob(nomad, id, parts), cause);
  });

  test.each<[string, Parameters<typeof hcl>[1], RegExp]>([
    [
      "lacks",
      { task: reading("shop/bd") },
      /task "run" waits for the variable "shop\/bd", which does not exist( \(| \||$)/m,
    ],
    [
      "lacks-batch",
      { job: 'type = "batch"', task: reading("shop/bd") },
      /the variable "shop\/bd", which does not exist/,
    ],
    ["denied", { task: reading("shared/db") }, /waits for the variable "shared\/db", which it may not read/],
    [
      "key-unknown",
      { task: template('{{ key "shop/curency" }}') },
      /the Consul key "shop\/curency", which does not exist or which it may not read; try `consul kv get shop\/curency`/,
    ],
    [
      "slow-artifact",
      { task: `artifact {\n source = "${stalled}"\n }` },
      /task "run" has not started yet: Client is downloading artifacts/,
    ],
    ["bad-artifact", { task: `artifact {\n source = "${nomad.address}/v1/none"\n }` }, /Failed Artifact Download.*404/],
  ])("with no hint at the logs of a task that never started: %s", async (id, parts, cause) => {
    expect(await expectCause(provider, id, await readingJob(nomad, id, parts), cause)).not.toContain("alloc logs");
  });

  test.each<[string, Parameters<typeof hcl>[1], RegExp]>([
    [
      "consul-check",
      { group: checkedService("consul", "till", forConsul) },
      /Consul check "alive" fails: HTTP GET .* 503 Service Unavailable: login with \[secret\] refused/,
    ],
    [
      "consul-named-by-node",
      { group: checkedService("consul", "shop-${NOMAD_ALLOC_INDEX}") },
      /Consul check "alive" fails: .*connection refused/,
    ],
    [
      "key-missing",
      { task: template('{{ key "shop/curency" }}') },
      /key "shop\/curency", which does not exist( \(| \||$)/m,
    ],
    [
      "key-denied",
      { task: template('{{ key "shop/closed" }}') },
      /key "shop\/closed", which exists, so the task may not read it/,
    ],
  ])("where Consul can be asked: %s", async (id, parts, cause) => {
    await expectCause(withConsul, id, await readingJob(nomad, id, parts), cause);
  });

  test("a check that another agent runs is critical, before Consul's catalog has its output", async () => {
    const proxy = await startProxy(consul);
    proxy.fault = ({ url }) => (url.startsWith("/v1/agent/checks") ? { status: 200, body: "{}" } : undefined);
    await using elsewhere = await Provider.start("nomad", {
      ...settingsFor("nomad", nomad),
      consul: { address: proxy.address, token: consul.token },
    });
    const jobspec = await readingJob(nomad, "remote", { group: checkedService("consul", "remote") });
    const said = await expectCause(elsewhere, "remote", jobspec, /Consul check "alive" (is critical|fails)/).finally(
      () => proxy.stop(),
    );
    expect(said).not.toContain(consul.token);
    expect(new Set(proxy.requests.map(({ method }) => method))).toEqual(new Set(["GET"]));
  });

  test("where it cannot, a Consul check is named, with the command to run", async () => {
    const jobspec = await readingJob(nomad, "unasked", { group: checkedService("consul", "unasked") });
    const said = await expectCause(provider, "unasked", jobspec, /waits for Consul check "alive"/);
    expect(said).toContain("`consul watch -type=checks -service=unasked`");
  });

  test("a system job with no deployment is judged by its Consul checks", async () => {
    const job = `type = "system"\n${update('max_parallel = 0\n healthy_deadline = "20s"').replace("100ms", "15s")}`;
    const jobspec = await readingJob(nomad, "everywhere", { job, group: checkedService("consul", "everywhere") });
    await expect(withConsul.create("Job", { jobspec, waitFor: "healthy" })).rejects.toThrow(
      /Consul check "alive" fails/,
    );
  });
});

test("a task that Nomad knows to be out of memory is said to be, with its limit", () => {
  const group = { Name: "web", Tasks: [{ Name: "run", Resources: { MemoryMB: 256, MemoryMaxMB: 512 } }] };
  const event = { Type: "Terminated", DisplayMessage: "", ExitCode: 137, Details: { oom_killed: "true" } };
  expect(describeExit(event, group, "run")).toBe("ran out of memory, and was killed at its memory_max of 512 MB");
});

describe.concurrent("the stderr of a task with secrets that Steppe cannot know", () => {
  const inputs = async (id: string) => ({
    jobspec: await readingJob(nomad, id, { group: noRetry, script: crash, task: "identity {\n env = true\n }" }),
    waitFor: "healthy",
    failFast: true,
  });

  test("stays hidden", async () => {
    const job = provider.resource("Job");
    const error = await failureOf(job.up(await inputs("hidden")));
    expect(error).toMatch(
      /exit code 7.*\n.*showTaskOutput. See `nomad alloc logs -stderr -namespace=default \w{8} run`/,
    );
    expect(error + job.logged()).not.toContain("cannot log in");
  });

  test("is shown with showTaskOutput, but not in the error, which Pulumi saves", async () => {
    const job = showing.resource("Job");
    const error = await failureOf(job.up(await inputs("shown")));
    expect(job.logged("warning")).toMatch(/exit code 7: cannot log in with \[secret\].*\n.*\n {2}\| starting/);
    expect([error.includes("exit code 7"), error.includes("cannot log in")]).toEqual([true, false]);
  });
});

describe.concurrent("no wait for what cannot succeed", () => {
  const reverting = (id: string, parts = {}) =>
    readingJob(nomad, id, { job: "update {\n auto_revert = true\n }", ...parts });
  /** A stable first version, without the ten seconds that it would take to be healthy. */
  const deployed = async (on: Provider, id: string) =>
    on.create("Job", { jobspec: await readingJob(nomad, id, { job: update() }), waitFor: "healthy" });

  test.each<[string, (id: string) => Promise<string>, RegExp]>([
    [
      "config",
      async (id) => (await reverting(id)).replace("command =", "comand ="),
      /a task's config does not parse[\s\S]*No argument or block type is named "comand". Did you mean "command"\?/,
    ],
    [
      "template",
      (id) => reverting(id, { task: template('{{ toUper "a" }}') }),
      /a template does not parse[\s\S]*function "toUper" not defined/,
    ],
  ])("a %s that does not parse fails the deployment, which reverts", async (id, broken, reason) => {
    const job = await deployed(provider, id);
    const error = await failureOf(job.up({ jobspec: await broken(id), waitFor: "healthy" }));
    expect(error).toMatch(reason);
    expect(error).toMatch(/Steppe has marked deployment \w{8} as failed - rolling back to job version 0/);
    expect(error).not.toContain("alloc logs");
    expect([job.outputs.deploymentStatus, (await hand.get(id)).Version]).toEqual(["failed", 2]);
  });

  test("so does that of a batch job, which Nomad would try again", async () => {
    const jobspec = await readingJob(nomad, "batch-template", { job: 'type = "batch"', task: template("{{ .a }") });
    await expect(provider.create("Job", { jobspec, waitFor: "complete" })).rejects.toThrow(
      /failed: a template does not parse/,
    );
  });

  const crashing = { group: "restart {\n attempts = 0\n }", script: crash };
  test.each([
    ["on the job", provider, { failFast: true }],
    ["on the provider", hasty, {}],
  ])("failFast %s fails at the first unhealthy allocation", async (where, on, options) => {
    const id = where.replaceAll(" ", "-");
    const job = await deployed(on, id);
    await expect(job.up({ jobspec: await reverting(id, crashing), waitFor: "healthy", ...options })).rejects.toThrow(
      /failFast is set\n.*exit code 7: cannot log in with \[secret\].*\n.*rolling back to job version 0/,
    );
  });

  test("without it, a failure that a retry cures ends well", async () => {
    const script = `test -e ${nomad.directory}/tried && exec sleep 900; touch ${nomad.directory}/tried; ${crash}`;
    const group = `${crashing.group}\nreschedule {\n delay = "5s"\n }`;
    const jobspec = await readingJob(nomad, "cured", { group, script });
    const job = await hasty.create("Job", { jobspec, waitFor: "healthy", failFast: false });
    expect(job.logged("warning")).toContain("exit code 7");
    expect(job.logged("status").split("\n").at(-1)).toMatch(/^web: 1\/1 placed, 1 healthy, 1 unhealthy; successful$/);
  });

  test.each([
    [[], /Nomad is still trying, since Steppe could not fail deployment[\s\S]*fail-deployment/],
    [["fail-deployment"], /Steppe has marked deployment/],
  ])("failing a deployment takes a capability: %j", async (more, outcome) => {
    const secretId = await hand.token("default", "read-job", "parse-job", "register-job", ...more);
    await using lesser = await Provider.start("nomad", settingsFor("nomad", nomad, secretId));
    const jobspec = await readingJob(nomad, `lesser-${more.length}`, crashing);
    const error = await failureOf(lesser.create("Job", { jobspec, waitFor: "healthy", failFast: true }));
    expect(error).toMatch(outcome);
    expect(error).toContain("Its stderr needs the capability read-logs");
  });

  test("a release that failed is no drift, and the next update tries again", async () => {
    const inputs = { jobspec: await readingJob(nomad, "undrifted", crashing), waitFor: "healthy", failFast: true };
    await using provider = await Provider.start("nomad", settingsFor("nomad", nomad));
    const job = provider.resource("Job");
    await expect(job.up(inputs)).rejects.toThrow("failFast");
    await provider.configure();
    expect([await job.refresh(), (await job.preview(inputs)).op]).toEqual([[], "update"]);
  });
});

describe.concurrent("no false green", () => {
  async function exited(id: string, count: string) {
    const stop = `${nomad.directory}/${id}`;
    const script = `until rm ${stop}; do sleep 0.2; done 2>/dev/null`;
    const inputs = {
      jobspec: await readingJob(nomad, id, { job: update(), group: `${count}\n${noRetry}`, script }),
      waitFor: "healthy",
    };
    const job = await provider.create("Job", inputs);
    await writeFile(stop, "");
    await eventually(async () => expect((await hand.get(id)).Status).toBe("dead"));
    expect(await job.refresh()).toEqual(["status"]);
    return { job, inputs };
  }

  test("a healthy service that has exited is started again after a refresh", async () => {
    const { job, inputs } = await exited("exited", "count = 1");
    await job.up(inputs);
    expect((await hand.get("exited", "/allocations")).map((one: Stored) => one.ClientStatus)).toContain("running");
    expect([await job.refresh(), (await job.preview(inputs)).op]).toEqual([[], "same"]);
  });

  test("or the update fails, where its count is not the program's to change", async () => {
    const { job, inputs } = await exited("floating", "");
    await expect(job.up(inputs)).rejects.toThrow(/task "run" ended with exit code 0/);
  });

  test("a sound job gets no warning", async () => {
    const jobspec = await readingJob(nomad, "sound");
    const job = await provider.create("Job", { jobspec, waitFor: "healthy" });
    expect(job.logged("warning")).not.toMatch(/ended|fail|variable/);
  });
});
