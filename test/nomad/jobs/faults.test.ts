import { beforeEach, expect, onTestFinished, test } from "vitest";
import { digest, managedPartOf } from "../../../src/nomad/jobs/content.ts";
import { startNomad, stopAfterAll } from "../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { startProxy } from "../../support/proxy.ts";
import { byHand, hcl, noDeployment, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const proxy = await stopAfterAll(startProxy(nomad));
const provider = await useProvider("nomad", proxy);
const hand = byHand(nomad);
const REGISTER = /^POST \/v1\/jobs\?/;

beforeEach(() => {
  proxy.fault = undefined;
});

test.each([
  ["plain", {}],
  ["scaling", { group: "scaling {\n max = 3\n }" }],
  ["random", { task: "meta {\n id = uuidv4()\n }" }],
])("a registration whose reply is lost makes one version: %s", async (id, parts) => {
  proxy.breakNext(REGISTER, "cut");
  const job = await provider.create("Job", { jobspec: hcl(id, parts) });
  proxy.breakNext(REGISTER, { status: 502, afterActing: true });
  const next = { jobspec: hcl(id, { ...parts, rev: "b" }) };
  await job.up(next);
  expect([(await hand.get(id)).Version, await job.refresh(), (await job.preview(next)).op]).toEqual([1, [], "same"]);
});

test("a proxy's 404 page does not hide that another stack has taken a job", async () => {
  const job = await provider.create("Job", { jobspec: hcl("taken") });
  await using other = await Provider.start("nomad", settingsFor("nomad", nomad));
  const taker = other.resource("Job");
  taker.urn = taker.urn.replace(":test::", ":prod::");
  await taker.up({ jobspec: hcl("taken", { rev: "b" }), adopt: true });
  proxy.fault = ({ url }) =>
    url.includes("/submission") ? { status: 404, body: "<html>Not Found</html>" } : undefined;
  await expect(job.destroy()).rejects.toThrow("404");
  expect((await hand.get("taken")).Stop).toBe(false);
});

test("a dispatch whose reply is lost makes one run", async () => {
  await hand.register(hcl("called", { job: 'type = "batch"\nparameterized {}' }));
  proxy.breakNext(/dispatch\?/, "cut");
  const { id } = await provider.create("JobDispatch", { jobId: "called" });
  expect(await nomad.api("GET", "/v1/jobs?prefix=called/")).toMatchObject([{ ID: id }]);
});

test("an autoscaler that acts just before an update is not overruled", async () => {
  const inputs = (rev: string) => ({ jobspec: hcl("raced", { job: noDeployment, rev }), preserveCounts: true });
  const job = await provider.create("Job", inputs("a"));
  proxy.fault = async ({ method, url }) => {
    if (!REGISTER.test(`${method} ${url}`)) return;
    proxy.fault = undefined;
    await hand.scale("raced", 4);
  };
  await job.up(inputs("b"));
  expect([await hand.count("raced"), (await hand.task("raced")).Env.REV]).toEqual([4, "b"]);
});

function breakReadBack() {
  proxy.fault = ({ method, url }) => {
    if (REGISTER.test(`${method} ${url}`)) proxy.breakNext(/^GET/, { status: 403, body: "Forbidden" });
    return undefined;
  };
}

test("a job that cannot be read back after it was registered is kept in the state", async () => {
  breakReadBack();
  const job = provider.resource("Job");
  await expect(job.up({ jobspec: hcl("unread") })).rejects.toThrow(/403/);
  await job.destroy();
  expect((await hand.get("unread")).Stop).toBe(true);
});

test("such a job is waited for by the next update", async () => {
  breakReadBack();
  const inputs = { jobspec: hcl("unawaited", { job: 'type = "batch"' }), runOnce: true };
  const job = provider.resource("Job");
  await expect(job.up(inputs)).rejects.toThrow(/403/);
  await eventually(async () =>
    expect(await failureOf(job.up(inputs, { timeout: 1 }))).toMatch(/while waiting.*to complete/),
  );
});

test("the retry of a failed deployment overrides policies as its registration did", async () => {
  const inputs = { jobspec: hcl("retried"), policyOverride: true, detach: false };
  const job = provider.resource("Job");
  for (const JobVersion of [0, 1]) {
    const failure = failureOf(job.up(inputs));
    const { ID } = await eventually(async () => {
      const deployment = await hand.get("retried", "/deployment");
      expect(deployment).toMatchObject({ JobVersion });
      return deployment;
    });
    await nomad.api("POST", `/v1/deployment/fail/${ID}`, {});
    expect(await failure).toMatch(`version ${JobVersion} of job "retried" was not deployed`);
  }
  const scale = proxy.requests.find(({ method, url }) => method === "POST" && url.includes("/retried/scale"));
  expect(JSON.parse(`${scale?.body}`)).toMatchObject({ PolicyOverride: true, EnforceIndex: true });
});

test.each([
  ["ID", "after", "default"],
  ["namespace", "before", "harbor"],
])("a new %s that the diff could not see stops the update, and leaves one live job", async (_, id, namespace) => {
  await hand.namespace("harbor");
  const job = await provider.create("Job", { jobspec: hcl("before") });
  const moved = { jobspec: hcl(id, { job: `namespace = "${namespace}"` }) };
  const stopped = async () => [(await hand.get("before")).Stop, (await hand.get(id, "", namespace))?.Stop];

  proxy.breakNext(/parse/, { status: 500, body: "not now" });
  await expect(job.up(moved)).rejects.toThrow("Nothing was changed. Run `pulumi up` again");
  expect(await stopped()).toEqual([false, undefined]);

  expect((await job.up(moved)).op).toBe("replace");
  expect(await stopped()).toEqual([true, false]);
});

test("a proxy's 404 does not drop a job", async () => {
  const job = await provider.create("Job", { jobspec: hcl("hidden") });
  proxy.breakNext(/^GET/, { status: 404, body: "not found" });
  await expect(job.refresh()).rejects.toThrow(/404/);
});

test("an unchanged job takes one call to refresh, and none to preview", async () => {
  const inputs = { jobspec: hcl("cheap", { top: 'variable "v" {}' }), hcl2: { vars: { v: "1" } } };
  const job = await provider.create("Job", inputs);
  proxy.requests.length = 0;
  await job.refresh();
  await job.preview(inputs);
  expect(proxy.requests.map(({ url }) => url)).toEqual(["/v1/job/cheap?region=global&namespace=default"]);
});

test.each([true, false])("policyOverride %s reaches both the plan and the registration", async (policyOverride) => {
  const inputs = { jobspec: hcl(`override-${policyOverride}`), policyOverride };
  const job = provider.resource("Job");
  proxy.requests.length = 0;
  await job.preview(inputs);
  await job.up(inputs);
  const sent = proxy.requests.filter(({ method, url }) => /\/plan\?/.test(url) || REGISTER.test(`${method} ${url}`));
  expect(sent.map(({ body }) => JSON.parse(`${body}`).PolicyOverride)).toEqual([policyOverride, policyOverride]);
});

test("a purge does not wait for a server that runs no scheduler", async () => {
  const server = await startNomad({ client: false });
  onTestFinished(server.stop);
  await using watched = await startProxy(server);
  await using own = await Provider.start("nomad", settingsFor("nomad", watched));
  await (await own.create("Job", { jobspec: hcl("idle"), purgeOnDestroy: true })).destroy();
  const urls = watched.requests.map(({ url }) => url);
  const afterAsking = urls.slice(urls.findLastIndex((url) => url.startsWith("/v1/agent/")) + 1);
  expect(afterAsking).toEqual(["/v1/job/idle?region=global&namespace=default&purge=true"]);
});

test.each(["this release", "the first release"])(
  "new zero-valued fields of a newer Nomad are no drift, in state from %s",
  async (release) => {
    const id = release.replaceAll(" ", "-");
    const job = await provider.create("Job", { jobspec: hcl(id, { job: noDeployment }), preserveCounts: true });
    if (release === "the first release") {
      const { __steppe, ...outputs } = job.saved.outputs;
      const stored = digest(managedPartOf(await hand.get(id), { floating: ["web"], resources: false }));
      job.saved.outputs = { ...outputs, __applied: { ...__steppe.internal.applied, stored } };
    }
    await hand.scale(id, 2);
    const upgraded = await hand.get(id);
    Object.assign(upgraded.TaskGroups[0].Tasks[0], { NewFlag: false, NewLimit: 0, NewBlock: { Names: [] } });
    proxy.breakNext(/^GET/, { status: 200, body: JSON.stringify(upgraded) });
    expect([await job.refresh(), job.logged("warning")]).toEqual([[], ""]);

    await hand.edit(id, (live) => Object.assign(live.TaskGroups[0].Tasks[0].Env, { EMPTY: "" }));
    expect(await job.refresh()).toEqual(["jobspec"]);
  },
);

test("a run has Nomad parse a jobspec once, unless each reading gives another job", async () => {
  const parsesFor = async (id: string, parts: object) => {
    await provider
      .create("Job", { jobspec: hcl(id, parts) })
      .then((job) => job.preview({ jobspec: `#\n${hcl(id, parts)}` }));
    const texts = proxy.requests.filter(({ url, body }) => url.includes("/jobs/parse") && body.includes(id));
    return { all: texts.length, distinct: new Set(texts.map(({ body }) => String(body))).size };
  };
  expect(await parsesFor("parsed-once", {})).toEqual({ all: 2, distinct: 2 });
  const random = await parsesFor("parsed-anew", { task: "meta {\n id = uuidv4()\n }" });
  expect(random.all).toBeGreaterThan(random.distinct);
});
