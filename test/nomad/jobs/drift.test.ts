import { describe, expect, test } from "vitest";
import { useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { runLifecycle } from "../../support/lifecycle.ts";
import { apiJob, byHand, hcl, noDeployment, type Stored, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);
const withRev = (REV: string) => ({ TaskGroups: [{ Tasks: [{ Env: { REV } }] }] });
const spread = (weight: number) => `spread {\n attribute = "\${node.datacenter}"\n weight = ${weight}\n }`;

test("a job passes the lifecycle", () =>
  runLifecycle(provider, {
    type: "Job",
    rows: [
      { inputs: { jobspec: hcl("life"), purgeOnDestroy: true }, stored: withRev("a") },
      {
        inputs: { jobspec: JSON.stringify(apiJob("life", "b")), json: true, purgeOnDestroy: true },
        stored: withRev("b"),
      },
      {
        inputs: { jobspec: hcl("life@2/x", { rev: "c" }), purgeOnDestroy: true },
        stored: withRev("c"),
        replaces: true,
      },
    ],
    stored: ({ id }) => hand.get(id),
    drift: ({ id }) => hand.edit(id, (job) => Object.assign(job, { Priority: 9 })),
    importId: ({ id }) => `${id}@default`,
    unreadable: ["purgeOnDestroy"],
  }));

describe.concurrent("an edit on the cluster", () => {
  test.each<[string, string, (job: Stored) => unknown]>([
    ["env", "Env[REV]", (job) => Object.assign(job.TaskGroups[0].Tasks[0].Env, { REV: "hot" })],
    ["spread", "Spread", (job) => Object.assign(job.Spreads[0], { Weight: 20 })],
    ["count", "Count", (job) => Object.assign(job.TaskGroups[0], { Count: 3 })],
    ["group", 'group "more"', (job) => job.TaskGroups.push({ ...job.TaskGroups[0], Name: "more" })],
    ["meta", "Meta[by]", (job) => Object.assign(job, { Meta: { by: "hand" } })],
  ])("of %s shows behind the stale source, is named, and is undone", async (id, field, edit) => {
    const inputs = { jobspec: hcl(id, { job: spread(10) }) };
    const job = await provider.create("Job", inputs);
    const { TaskGroups, Spreads, Meta } = await hand.get(id);
    await hand.edit(id, edit);

    expect(await job.refresh()).toEqual(["jobspec"]);
    expect(job.logged("warning")).toContain(field);
    expect((await job.preview(inputs)).op).toBe("update");
    expect(job.logged("info")).toContain(field);
    await job.up(inputs);
    expect(await hand.get(id)).toMatchObject({ TaskGroups, Spreads, Meta });
    expect([await job.refresh(), (await job.preview(inputs)).op]).toEqual([[], "same"]);
  });

  test("stops being drift when it is taken back", async () => {
    const job = await provider.create("Job", { jobspec: hcl("back") });
    await hand.edit("back", (live) => Object.assign(live, { Priority: 9 }));
    expect(await job.refresh()).toEqual(["jobspec"]);
    await hand.edit("back", (live) => Object.assign(live, { Priority: 50 }));
    expect(await job.refresh()).toEqual([]);
  });

  test("is left alone under ignoreChanges, and still known afterwards", async () => {
    const [jobspec, options] = [hcl("ignored"), { ignoreChanges: ["jobspec"] }];
    const job = await provider.create("Job", { jobspec });
    await hand.edit("ignored", (live) => Object.assign(live, { Priority: 9 }));
    expect(await job.refresh(options)).toEqual([]);
    await job.up({ jobspec, purgeOnDestroy: true }, options);
    expect((await hand.get("ignored")).Priority).toBe(9);
    expect(await job.refresh()).toEqual(["jobspec"]);
  });
});

describe.concurrent("a scaled group", () => {
  const scaling = "scaling {\n min = 1\n max = 5\n }";

  test.each([
    ["preserved", "count = 1", true],
    ["policy", `count = 1\n${scaling}`, false],
    ["uncounted", "", false],
  ])("keeps its count: %s", async (id, group, preserveCounts) => {
    const inputs = (rev: string) => ({ jobspec: hcl(id, { job: noDeployment, group, rev }), preserveCounts });
    const job = await provider.create("Job", inputs("a"));
    await hand.scale(id, 3);
    expect([await job.refresh(), (await job.preview(inputs("a"))).op]).toEqual([[], "same"]);
    await hand.scale(id, 4);
    await job.preview(inputs("b"));
    expect(job.logged()).not.toContain("Count");
    await job.up(inputs("b"));
    expect(await hand.get(id)).toMatchObject({ TaskGroups: [{ Count: 4, ...withRev("b").TaskGroups[0] }] });
  });

  test("goes back when preserveCounts is turned off", async () => {
    const jobspec = hcl("released", { job: noDeployment });
    const job = await provider.create("Job", { jobspec, preserveCounts: true });
    await hand.scale("released", 3);
    await job.up({ jobspec });
    expect(await hand.count("released")).toBe(1);
  });

  test("with a policy takes a count that the program has just changed, and keeps within new bounds", async () => {
    const jobspec = (count: number, max = 5) =>
      hcl("recounted", { job: noDeployment, group: `count = ${count}\n${scaling.replace("5", `${max}`)}` });
    const job = await provider.create("Job", { jobspec: jobspec(1) });
    await job.up({ jobspec: jobspec(2) });
    expect(await hand.count("recounted")).toBe(2);
    await hand.scale("recounted", 5);
    await job.up({ jobspec: jobspec(2, 3) });
    expect(await hand.count("recounted")).toBe(3);
  });
});

test("preserveResources keeps what a task was given on the cluster", async () => {
  const inputs = (rev: string) => ({ jobspec: hcl("sized", { rev }), preserveResources: true });
  const job = await provider.create("Job", inputs("a"));
  await hand.edit("sized", (live) => Object.assign(live.TaskGroups[0].Tasks[0].Resources, { MemoryMB: 64 }));
  expect(await job.refresh()).toEqual([]);
  await job.up(inputs("b"));
  expect(await hand.task("sized")).toMatchObject({ Env: { REV: "b" }, Resources: { MemoryMB: 64 } });
});

test("a job stopped by hand stays stopped, with a warning, until rerunIfDead", async () => {
  const jobspec = hcl("kettle", { group: "scaling {\n max = 5\n }" });
  const job = await provider.create("Job", { jobspec });
  await hand.stop("kettle");
  await eventually(async () => expect((await hand.get("kettle")).Status).toBe("dead"));
  expect(await job.refresh()).toEqual([]);
  expect(job.outputs).toMatchObject({ stop: true, status: "dead" });
  expect(job.logged("warning")).toMatch(/has been stopped.*rerunIfDead/);
  await job.up({ jobspec, purgeOnDestroy: true });
  expect((await hand.get("kettle")).Stop).toBe(true);

  await job.up({ jobspec, rerunIfDead: true });
  expect((await hand.get("kettle")).Stop).toBe(false);
  await hand.stop("kettle");
  await job.refresh();
  await job.up({ jobspec, rerunIfDead: true });
  expect((await hand.get("kettle")).Stop).toBe(false);
  expect((await job.preview({ jobspec, rerunIfDead: true })).op).toBe("same");
});

test("a job that the program itself stops is kept stopped, and starts when the program says so", async () => {
  const inputs = (Stop: boolean) => ({ jobspec: JSON.stringify({ ...apiJob("parked"), Stop }), json: true });
  const job = await provider.create("Job", inputs(true));
  expect([await job.refresh(), job.logged("warning")]).toEqual([[], ""]);
  await hand.edit("parked", (live) => Object.assign(live, { Stop: false }));
  expect(await job.refresh()).toEqual(["jobspec"]);
  for (const Stop of [true, false, true, false]) {
    await job.up(inputs(Stop));
    expect([(await hand.get("parked")).Stop, await job.refresh()]).toEqual([Stop, []]);
  }
});

test("the plan of a job that was destroyed, and that Nomad has not yet collected, is that of a new job", async () => {
  await (await provider.create("Job", { jobspec: hcl("again") })).destroy();
  expect((await hand.get("again")).Stop).toBe(true);
  const job = provider.resource("Job");
  await job.preview({ jobspec: hcl("again") });
  expect(job.logged("info")).toMatch(/^Plan for job "again":\s+\+ new job\n/m);
});

test("a purged job is dropped by a refresh, and can be destroyed without one", async () => {
  const job = await provider.create("Job", { jobspec: hcl("purged") });
  const { saved } = job;
  await hand.purge("purged");
  expect(await job.refresh()).toBe("gone");
  job.saved = saved;
  await job.destroy();
  expect(await hand.get("purged")).toBeUndefined();
});

test.each([
  ["periodic", 'periodic {\n cron = "0 0 1 1 *"\n }'],
  ["parameterized", "parameterized {}"],
])("a purged %s job is dropped too, since Nomad never collects one that runs", async (id, block) => {
  const job = await provider.create("Job", { jobspec: hcl(id, { job: `type = "batch"\n${block}` }) });
  await hand.purge(id);
  expect(await job.refresh()).toBe("gone");
});
