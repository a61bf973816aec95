import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { Provider, settingsFor, UNKNOWN, useProvider } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { byHand, gateTask, hcl, noDeployment, noRetry, type Stored, update } from "./jobs.ts";

const nomad = await useNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);

/** Failed as soon as Nomad sees an unhealthy allocation. */
const strict = (more = "") => update(`progress_deadline = "0s"\n ${more}`);

const PORT = 'network {\n port "http" {}\n }';
const CHECK = 'check {\n type = "tcp"\n interval = "1s"\n timeout = "1s"\n }';

describe.concurrent("a wait", () => {
  test("ends with a successful deployment, and shows its progress", async () => {
    const job = await provider.create("Job", {
      jobspec: hcl("fine", { job: update() }),
      detach: false,
      readAllocationIds: true,
    });
    const [deployment, [allocation]] = [await hand.get("fine", "/deployment"), await hand.get("fine", "/allocations")];
    expect(deployment.Status).toBe("successful");
    expect(job.outputs).toMatchObject({
      deploymentId: deployment.ID,
      deploymentStatus: "successful",
      status: "running",
    });
    expect(job.outputs).toMatchObject({
      allocationIds: [allocation.ID],
      updateStrategies: [{ stagger: "30s", maxParallel: 1 }],
    });
    expect(job.logged("status")).toContain("web: 1/1 placed, 1 healthy; successful");
  });

  test.each([
    ["system", 'type = "system"'],
    ["undeployed", noDeployment],
  ])("ends with running allocations: %s", async (id, job) => {
    await provider.create("Job", {
      jobspec: hcl(id, { job: id === "system" ? `${job}\n${update()}` : job }),
      detach: false,
    });
    expect(await hand.get(id, "/allocations")).toMatchObject([{ ClientStatus: "running" }]);
  });

  test("does not take a running prestart task for a running allocation", async () => {
    const jobspec = hcl("gated", { job: noDeployment, group: `${noRetry}\n${gateTask("sleep 2; exit 5")}` });
    await expect(provider.create("Job", { jobspec, detach: false })).rejects.toThrow(/task "gate".*exit code 5/);
  });

  test("does not wait for a poststop task to start", async () => {
    const group = gateTask("true").replace("prestart", "poststop");
    await provider.create("Job", { jobspec: hcl("swept", { job: noDeployment, group }), detach: false });
    expect(await hand.get("swept", "/allocations")).toMatchObject([{ TaskStates: { run: { State: "running" } } }]);
  });

  test("ends at once for a group of none", async () => {
    const job = await provider.create("Job", { jobspec: hcl("none", { group: "count = 0" }), detach: false });
    expect(job.outputs.deploymentId).toBe("");
  });

  test("explains an auto-revert, and is not wedged by it", async () => {
    const inputs = (rev: string, script?: string) => {
      // A task that is meant to fail must not count as healthy before it has.
      const job = strict("auto_revert = true").replace("100ms", script ? "4m" : "100ms");
      return { jobspec: hcl("anvil", { job, group: noRetry, rev, script }), detach: false };
    };
    const job = await provider.create("Job", inputs("good"));
    const bad = inputs("bad", "echo no database >&2; sleep 0.5; exit 7");
    await expect(job.up(bad)).rejects.toThrow(/rolling back to job version 0[\s\S]*task "run".*exit code 7/);
    expect(job.logged("warning")).toContain("exit code 7: no database");
    expect((await job.preview(bad)).op).toBe("update");
    await job.refresh();
    expect((await job.preview(bad)).op).toBe("update");
    await job.up(inputs("better"));
    expect([(await hand.task("anvil")).Env.REV, await job.refresh()]).toEqual(["better", []]);
  });

  test("names a driver's error as soon as it happens, and again in the end", async () => {
    const jobspec = hcl("absent", { group: "restart {\n attempts = 0\n }" }).replace("/bin/sh", "/no/such/program");
    const [job, reason] = [provider.resource("Job"), /Driver Failure.*no\/such\/program/];
    const failure = failureOf(job.up({ jobspec, detach: false }));
    await eventually(() => expect(job.logged("warning")).toMatch(reason));
    await nomad.api("POST", `/v1/deployment/fail/${(await hand.get("absent", "/deployment")).ID}`, {});
    expect(await failure).toMatch(reason);
  });

  /** Its first allocation fails until a file exists, and then someone makes the file. */
  async function failedOnce(id: string, group: string) {
    const ready = join(nomad.directory, id);
    const gate = gateTask(`test -e ${ready} -o $NOMAD_ALLOC_INDEX = 1`);
    const inputs = { jobspec: hcl(id, { job: strict(), group: `${group}\n${gate}` }), detach: false };
    const job = provider.resource("Job");
    await expect(job.up(inputs)).rejects.toThrow(/exit code 1/);
    await job.refresh();
    await writeFile(ready, "");
    return { job, inputs };
  }

  test.each([
    ["dead", 1, noRetry],
    ["limping", 2, 'restart {\n attempts = 0\n }\n reschedule {\n delay = "1h"\n }'],
  ])("retries a %s job on the next update, even after a refresh", async (id, count, policies) => {
    const { job, inputs } = await failedOnce(id, `count = ${count}\n${policies}`);
    await job.up(inputs);
    const statuses = (await hand.get(id, "/allocations")).map(({ ClientStatus }: Stored) => ClientStatus);
    expect(statuses.sort()).toEqual(["failed", ...Array(count).fill("running")]);
    expect([await job.refresh(), (await job.preview(inputs)).op]).toEqual([[], "same"]);
  });

  test("retries a failed deployment only when Nomad has judged its other allocations", async () => {
    const [first, second] = [0, 1].map((index) => join(nomad.directory, `hasty-${index}`));
    const gate = gateTask(
      `test $NOMAD_ALLOC_INDEX = 1 && until test -e ${second}; do sleep 0.2; done || test -e ${first}`,
    );
    const group = `count = 2\nrestart {\n attempts = 0\n }\nreschedule {\n delay = "1h"\n }\n${gate}`;
    const inputs = { jobspec: hcl("hasty", { job: strict(), group }), detach: false };
    const job = provider.resource("Job");
    await expect(job.up(inputs)).rejects.toThrow(/exit code 1/);
    await writeFile(first, "");
    const retrying = job.up(inputs);
    await eventually(() => expect(job.logged("status")).toContain("still judging"));
    expect((await hand.get("hasty")).Version).toBe(0);
    await writeFile(second, "");
    await retrying;
    expect(job.outputs.deploymentStatus).toBe("successful");
  });

  test.each([
    ["with", ""],
    ["without", "max_parallel = 0"],
  ])("ends at the progress deadline when nothing can be placed, %s a deployment", async (id, more) => {
    const job = update(`healthy_deadline = "1s"\n progress_deadline = "5s"\n ${more}`);
    const creating = provider.create("Job", { jobspec: hcl(`whale-${id}`, { job, memory: 9_000_000 }), detach: false });
    await expect(creating).rejects.toThrow(/progress deadline[\s\S]*memory exhausted/);
  });

  test("fails for a system job that crashes, also in the version that Nomad makes no deployment for", async () => {
    const inputs = (script?: string) => ({
      jobspec: hcl("daemon", {
        job: `type = "system"\n${strict().replace("100ms", script ? "4m" : "100ms")}`,
        group: 'restart {\n attempts = 0\n mode = "fail"\n }',
        script,
      }),
      detach: false,
    });
    const job = await provider.create("Job", inputs());
    for (const code of [1, 2])
      await expect(job.up(inputs(`sleep 2; exit ${code}`))).rejects.toThrow(`exit code ${code}`);
    expect(job.outputs.deploymentId).toBe("");
  });

  test.each([
    [
      "flapping",
      { script: "sleep 0.5; exit 1", group: 'restart {\n attempts = 99\n delay = "5s"\n interval = "1h"\n }' },
      /did not run for min_healthy_time/,
    ],
    [
      "deaf",
      { group: `${PORT}\nservice {\n provider = "nomad"\n port = "http"\n ${CHECK}\n }` },
      /missed its healthy_deadline/,
    ],
  ])("applies the health rules to a job with no deployment: %s", async (id, parts, reason) => {
    const job = update('max_parallel = 0\n healthy_deadline = "7s"').replace("100ms", id === "deaf" ? "100ms" : "6s");
    await expect(provider.create("Job", { jobspec: hcl(id, { job, ...parts }), detach: false })).rejects.toThrow(
      reason,
    );
  });

  test("does not take a deployment that leaves out a failed allocation for a success", async () => {
    const { job, inputs } = await failedOnce("halved", `count = 2\n${noRetry}`);
    await expect(job.up(inputs)).rejects.toThrow(/1 failed[\s\S]*exit code 1/);
    await job.up({ ...inputs, triggers: "again" });
    expect(job.outputs.deploymentStatus).toBe("successful");
  });

  test.each(["service", "batch"])(
    "says what keeps a %s job from being placed, and keeps it in the state",
    async (type) => {
      const inputs = { jobspec: hcl(`hippo-${type}`, { job: `type = "${type}"`, memory: 900_000 }), detach: false };
      const job = provider.resource("Job");
      await job.preview(inputs);
      expect(job.logged("warning")).toMatch(/group "web".*memory exhausted on 1 node/);
      // On a slow machine, the time may be up before the scheduler has tried.
      await eventually(async () =>
        expect(await failureOf(job.up(inputs, { timeout: 3 }))).toMatch(/timed out after 3s[\s\S]*group "web".*memory/),
      );
      expect(job.saved).toMatchObject({ id: `hippo-${type}`, isPartial: true });
      await job.preview(inputs);
      expect(job.logged("info")).toContain("did not finish");
    },
  );

  test("fails when a newer version takes over", async () => {
    const job = provider.resource("Job");
    const failure = failureOf(job.up({ jobspec: hcl("overtaken", { memory: 900_000 }), detach: false }));
    await eventually(() => expect(job.logged("status")).toContain("placed"));
    await hand.edit("overtaken", (live) => Object.assign(live, { Priority: 9 }));
    expect(await failure).toMatch(/newer version/);
  });

  test("fails when the job is purged", async () => {
    const job = provider.resource("Job");
    const failure = failureOf(job.up({ jobspec: hcl("erased", { memory: 900_000 }), detach: false }));
    await eventually(() => expect(job.logged("status")).toContain("placed"));
    await hand.purge("erased");
    expect(await failure).toMatch(/was purged before its result was known/);
  });

  test("that is cancelled is resumed without a new version", async () => {
    await using own = await Provider.start("nomad", settingsFor("nomad", nomad));
    const ready = join(nomad.directory, "resumed");
    const group = gateTask(`until test -e ${ready}; do sleep 0.2; done`);
    const inputs = { jobspec: hcl("resumed", { job: update(), group }), detach: false };
    const job = own.resource("Job");
    const failure = failureOf(job.up(inputs));
    await eventually(() => expect(job.logged("status")).toContain("web: 1/1 placed, 0 healthy"));
    await own.cancel();
    expect(await failure).toMatch(/cancelled while waiting/);
    await writeFile(ready, "");
    await job.up(inputs);
    expect(job.outputs).toMatchObject({ version: 0, deploymentStatus: "successful" });
  });
});

test.concurrent("a preview names the jobs that would be preempted", async () => {
  const greedy = (id: string, job: string) => hcl(id, { job }).replace("cpu    = 20", "cpu = 15000");
  await provider.create("Job", { jobspec: greedy("hog", `priority = 10\n${noDeployment}`), detach: false });
  const job = provider.resource("Job");
  await job.preview({ jobspec: greedy("urgent", 'type = "system"\npriority = 90') });
  expect(job.logged("info")).toContain('Preempts 1 allocation of job "hog"');
});

test.concurrent.each([
  ["constraint", 'constraint {\n attribute = "${node.class}"\n value = "no"\n }'],
  ["datacenter", 'datacenters = ["nowhere"]'],
])("a system job that fits no node passes with a warning, and a sysbatch job fails: %s", async (id, rule) => {
  const nowhere = (type: string) => hcl(`${id}-${type}`, { job: `type = "${type}"\n${rule}` });
  const job = await provider.create("Job", { jobspec: nowhere("system"), detach: false });
  expect(job.logged("warning")).toContain("No node is eligible");
  await expect(provider.create("Job", { jobspec: nowhere("sysbatch"), runOnce: true })).rejects.toThrow(
    /no node is eligible/,
  );
});

test.concurrent("endpoints are the ports of the deployed version, and canaries have their own", async () => {
  const inputs = (rev: string, more = {}) => ({
    jobspec: hcl('por\\"ted/é', {
      job: update("canary = 1"),
      group: 'network {\n port "http" {}\n port "admin" {}\n }',
      rev,
    }),
    waitFor: "canaries",
    ...more,
  });
  const portsOf = async (version: number) => {
    const stub = (await hand.get(job.id, "/allocations")).find((one: Stored) => one.JobVersion === version);
    const { Ports } = (await nomad.api<Stored>("GET", `/v1/allocation/${stub.ID}`)).AllocatedResources.Shared;
    return ["admin", "http"].map((label) => {
      const { HostIP, Value } = Ports.find(({ Label }: Stored) => Label === label);
      return { group: "web", label, address: HostIP, port: Value, allocationId: stub.ID };
    });
  };
  const job = await provider.create("Job", inputs("a"));
  const first = await portsOf(0);
  expect(job.outputs).toMatchObject({ endpoints: first, canaryEndpoints: [] });
  expect((await job.preview(inputs("a", { purgeOnDestroy: true }))).outputs.endpoints).toEqual(first);
  expect((await job.preview(inputs("b"))).outputs).toMatchObject({ endpoints: UNKNOWN, canaryEndpoints: UNKNOWN });

  await job.up(inputs("b"));
  const second = await portsOf(1);
  expect(job.outputs).toMatchObject({ endpoints: first, canaryEndpoints: second });
  const { ID } = await hand.get(job.id, "/deployment");
  await nomad.api("POST", `/v1/deployment/promote/${ID}`, { DeploymentID: ID, All: true });
  expect([await job.refresh(), job.outputs]).toMatchObject([[], { endpoints: second, canaryEndpoints: [] }]);
});

test.concurrent("a stopped job that is to be healthy is drift, unless rerunIfDead is off", async () => {
  const inputs = { jobspec: hcl("upright", { job: update() }), waitFor: "healthy" };
  const job = await provider.create("Job", inputs);
  await hand.stop("upright");
  expect([await job.refresh(), job.outputs.deploymentStatus]).toEqual([["status"], ""]);
  expect((await job.preview({ ...inputs, rerunIfDead: false })).op).toBe("same");
  await job.up(inputs);
  expect([await job.refresh(), job.outputs]).toMatchObject([[], { stop: false, deploymentStatus: "successful" }]);
});

describe.concurrent("canaries", () => {
  const inputs = (id: string, rev: string) => ({ jobspec: hcl(id, { job: update("canary = 1"), rev }), detach: false });

  test("that nobody promotes are named as the reason for waiting", async () => {
    const job = await provider.create("Job", inputs("finch", "a"));
    await job.preview(inputs("finch", "b"));
    expect(job.logged("info")).toContain("1 as canaries");
    const waiting = job.up(inputs("finch", "b"));
    await eventually(() => expect(job.logged("warning")).toMatch(/need promotion/));
    const { ID } = await hand.get("finch", "/deployment");
    await nomad.api("POST", `/v1/deployment/promote/${ID}`, { DeploymentID: ID, All: true });
    await waiting;
    expect(job.outputs.deploymentStatus).toBe("successful");
  });

  test("can end one update, and be promoted by the next", async () => {
    const job = await provider.create("Job", { ...inputs("wren", "a"), waitFor: "canaries" });
    await job.up({ ...inputs("wren", "b"), waitFor: "canaries" });
    expect(await hand.get("wren", "/deployment")).toMatchObject({
      TaskGroups: { web: { HealthyAllocs: 1, Promoted: false } },
    });
    expect([job.outputs.deploymentStatus, await job.refresh()]).toEqual(["running", []]);
    await job.preview({ ...inputs("wren", "b"), promote: true });
    await job.preview({ ...inputs("wren", "c"), promote: true });
    expect(job.logged("info")).toMatch(
      /promote the canaries of deployment [\s\S]*promote the canaries of the new version/,
    );
    await job.up({ ...inputs("wren", "b"), waitFor: "canaries", promote: true });
    expect(await hand.get("wren", "/deployment")).toMatchObject({ Status: "successful", JobVersion: 1 });
  });
});
