import { describe, expect, test } from "vitest";
import { Provider, type Saved, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { byHand, hcl, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);
await Promise.all(["harbor", "dock"].map(hand.namespace));

const inHarbor = { job: 'namespace = "harbor"' };
const isRunning = async (id: string, namespace?: string) => (await hand.get(id, "", namespace))?.Stop === false;
const withToken = async (...grant: [string, ...string[]]) =>
  Provider.start("nomad", settingsFor("nomad", nomad, await hand.token(...grant)));

test("NOMAD_NAMESPACE never moves a job", async () => {
  await using runner = await Provider.start("nomad", settingsFor("nomad", nomad), { env: { NOMAD_NAMESPACE: "dock" } });
  await runner.create("Job", { jobspec: hcl("tug", inHarbor) });
  await runner.create("Job", { jobspec: hcl("tug") });
  const found = await Promise.all(["harbor", "default", "dock"].map((namespace) => isRunning("tug", namespace)));
  expect(found).toEqual([true, true, false]);
});

describe("leaves one live job", () => {
  test("when the namespace input changes", async () => {
    const job = await provider.create("Job", { jobspec: hcl("mover"), namespace: "dock", deregisterOnIdChange: false });
    expect(await job.refresh()).toEqual([]);
    expect((await job.up({ jobspec: hcl("mover"), deregisterOnIdChange: false })).op).toBe("replace");
    expect([await isRunning("mover", "dock"), await isRunning("mover")]).toEqual([false, true]);
  });

  test("when a variable changes the namespace", async () => {
    const jobspec = hcl("varied", { top: 'variable "ns" {}', job: "namespace = var.ns" });
    const job = await provider.create("Job", { jobspec, hcl2: { vars: { ns: "dock" } } });
    const { changes } = await job.up({ jobspec, hcl2: { vars: { ns: "harbor" } } });
    expect(changes).toEqual({ "hcl2.vars.ns": "update-replace" });
    expect([await isRunning("varied", "dock"), await isRunning("varied", "harbor")]).toEqual([false, true]);
  });

  test("when the resource is renamed without an alias", async () => {
    const old = await provider.create("Job", { jobspec: hcl("renamed") });
    await provider.configure();
    await provider.create("Job", { jobspec: hcl("renamed") });
    await old.destroy();
    expect(await hand.get("renamed")).toMatchObject({ Stop: false, Version: 0 });
  });

  test("when a replacement is forced", async () => {
    const job = await provider.create("Job", { jobspec: hcl("forced") });
    await provider.configure();
    await job.up({ jobspec: hcl("forced") }, { replace: true });
    expect(await isRunning("forced")).toBe(true);
    await provider.configure();
    await job.destroy();
    expect(await isRunning("forced")).toBe(false);
  });
});

test("without deregisterOnIdChange the old job keeps running, and the resource follows the new one", async () => {
  const job = await provider.create("Job", { jobspec: hcl("first"), deregisterOnIdChange: false });
  expect((await job.up({ jobspec: hcl("second"), deregisterOnIdChange: false })).op).toBe("update");
  expect([await job.refresh(), job.outputs.name]).toEqual([[], "second"]);
  await job.destroy();
  expect([await isRunning("first"), await isRunning("second")]).toEqual([true, false]);
});

test("without deregisterOnDestroy a destroy leaves the job", async () => {
  await (await provider.create("Job", { jobspec: hcl("kept"), deregisterOnDestroy: false })).destroy();
  expect(await isRunning("kept")).toBe(true);
});

test.each([false, true])("a dead job whose namespace is gone can be deleted (purge: %s)", async (purgeOnDestroy) => {
  const namespace = `gone-${purgeOnDestroy}`;
  await hand.namespace(namespace);
  const job = await provider.create("Job", { jobspec: hcl("stray"), namespace, purgeOnDestroy });
  await nomad.api("DELETE", `/v1/job/stray?namespace=${namespace}`);
  await eventually(() => nomad.api("DELETE", `/v1/namespace/${namespace}`));
  await job.destroy();
  expect((await hand.get("stray", "", namespace))?.Stop).toBe(purgeOnDestroy ? undefined : true);
  // Nomad queues an evaluation even for a stop that it refuses, so the status is pending again for a moment.
  await eventually(async () =>
    expect((await hand.get("stray", "", namespace))?.Status).toBe(purgeOnDestroy ? undefined : "dead"),
  );
});

test("a token for one namespace manages a job whose namespace only parsing reveals", async () => {
  await using limited = await withToken("harbor", "submit-job", "read-job");
  const jobspec = (rev: string) => hcl("limited", { job: 'namespace = lower("HARBOR")', rev });
  const job = await limited.create("Job", { jobspec: jobspec("a"), purgeOnDestroy: true });
  await job.up({ jobspec: jobspec("b"), purgeOnDestroy: true });
  expect([await job.refresh(), await isRunning("limited", "harbor")]).toEqual([[], true]);
  await job.destroy();
  expect(await hand.get("limited", "", "harbor")).toBeUndefined();
});

test("a token that only reads can refresh, see drift, preview and import", async () => {
  await using reader = await withToken("default", "read-job");
  const inputs = { jobspec: hcl("watched"), hcl2: { allowFs: true } };
  const job = await provider.create("Job", inputs);
  job.provider = reader;
  expect([await job.refresh(), (await job.preview(inputs)).op]).toEqual([[], "same"]);
  expect((await job.preview({ jobspec: hcl("watched", { rev: "b" }) })).op).toBe("update");
  expect(job.logged("warning")).toMatch(/no plan: .*\n.*needs the capability parse-job/);
  await hand.edit("watched", (live) => Object.assign(live, { Priority: 9 }));
  expect(await job.refresh()).toEqual(["jobspec"]);
  expect(JSON.parse(String((await reader.import("Job", "watched@default")).inputs.jobspec)).Job.Priority).toBe(9);
});

test("a token that may not parse never passes over an edit to a file that the job reads", async () => {
  await using reader = await withToken("default", "read-job");
  const jobspec = hcl("filed", { job: 'meta { has = fileexists("no-such-file") }' });
  const inputs = { jobspec, hcl2: { allowFs: true } };
  const job = await provider.create("Job", inputs);
  expect((await job.preview(inputs)).op).toBe("same");
  job.provider = reader;
  expect([await job.refresh(), (await job.preview(inputs)).op]).toEqual([[], "update"]);
  expect(job.logged("warning")).toContain("parse-job");
});

test("a token that cannot see the job never drops it", async () => {
  await using stranger = await withToken("dock", "read-job");
  const job = await provider.create("Job", { jobspec: hcl("unseen") });
  job.provider = stranger;
  await expect(job.refresh()).rejects.toThrow(/403/);
});

describe("state from the bridged provider", () => {
  async function bridged(id: string, jobspec: string) {
    await hand.register(jobspec, { Source: jobspec, Format: "hcl2" });
    const defaults = { detach: true, deregisterOnDestroy: true, deregisterOnIdChange: true, rerunIfDead: false };
    const inputs = { jobspec, ...defaults, __defaults: Object.keys(defaults) };
    const modifyIndex = String((await hand.get(id)).JobModifyIndex);
    const found = { name: id, namespace: "default", region: "global", status: "running", modifyIndex };
    const job = provider.resource("Job");
    job.saved = {
      id,
      inputs,
      outputs: { jobspec, ...defaults, ...found, id, hcl2: null, json: null, __meta: "{}" },
    } as Saved;
    return job;
  }

  test.each([
    ["plain", {}],
    ["scaling", { group: "count = 2\nscaling {\n max = 5\n }" }],
    ["uuid", { rev: "${uuidv4()}" }],
  ])("gives no change: %s", async (id, parts) => {
    const jobspec = hcl(id, parts);
    const job = await bridged(id, jobspec);
    expect((await job.preview({ jobspec })).op).toBe("same");
    await job.up({ jobspec, policyOverride: true });
    expect([await job.refresh(), (await job.preview({ jobspec, policyOverride: true })).op]).toEqual([[], "same"]);
    expect((await hand.get(id)).Version).toBe(0);

    const other = await bridged(`${id}2`, hcl(`${id}2`, parts));
    expect([await other.refresh(), (await other.preview({ jobspec: hcl(`${id}2`, parts) })).op]).toEqual([[], "same"]);
  });

  test("shows the drift that it had missed", async () => {
    const jobspec = hcl("missed");
    const job = await bridged("missed", jobspec);
    expect((await job.preview({ jobspec: `# why\n${jobspec}` })).op).toBe("same");
    await hand.edit("missed", (live) => Object.assign(live, { Priority: 9 }));
    expect(await job.refresh()).toEqual(["jobspec"]);
    await job.up({ jobspec });
    expect([(await hand.get("missed")).Priority, await job.refresh()]).toEqual([50, []]);
  });
});

test("a purge straight after a create does not bring the server down", async () => {
  for (let round = 0; round < 40; round++) {
    await (await provider.create("Job", { jobspec: hcl("brief"), purgeOnDestroy: true })).destroy();
  }
  expect(await hand.get("brief")).toBeUndefined();
});
