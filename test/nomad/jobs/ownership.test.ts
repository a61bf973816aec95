import { beforeEach, describe, expect, test } from "vitest";
import { startNomad } from "../../support/agents.ts";
import { type Managed, Provider, secret, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { startProxy } from "../../support/proxy.ts";
import { apiJob, byHand, hcl, noDeployment, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const [dev, prod] = await Promise.all([useProvider("nomad", nomad), useProvider("nomad", nomad)]);
const hand = byHand(nomad);
const newRuns = () => Promise.all([dev.configure(), prod.configure()]);
beforeEach(async () => void (await newRuns()));

/** Puts a resource into another stack than the driver's own. */
const moved = (resource: Managed, stack = "prod") =>
  Object.assign(resource, { urn: resource.urn.replace(":test::", `:${stack}::`) });
const inProd = (type = "Job") => moved(prod.resource(type));
const isRunning = async (id: string) => (await hand.get(id))?.Stop === false;

describe("a job that was made by hand", () => {
  test.each([
    ["running", {}],
    ["scaled-to-none", { group: "count = 0" }],
  ])("is refused, with a warning in the preview: %s", async (id, parts) => {
    await hand.register(hcl(id, parts));
    const job = dev.resource("Job");
    await job.preview({ jobspec: hcl(id, parts) });
    expect(job.logged("warning")).toMatch(`already has the job "${id}"`);
    await expect(job.up({ jobspec: hcl(id, parts) })).rejects.toThrow(new RegExp(`adopt[\\s\\S]*${id}@default`));
    expect([job.saved, await hand.get(id)]).toMatchObject([undefined, { Version: 0, Stop: false }]);
  });

  test("is taken when it is stopped", async () => {
    await hand.register(hcl("stopped"));
    await hand.stop("stopped");
    await dev.create("Job", { jobspec: hcl("stopped") });
    expect(await isRunning("stopped")).toBe(true);
  });

  test("is taken as it is with the provider's adopt, and is this stack's from then on", async () => {
    await hand.register(hcl("adopted"));
    await using adopting = await Provider.start("nomad", { ...settingsFor("nomad", nomad), adopt: true });
    await expect(adopting.create("Job", { jobspec: hcl("adopted"), adopt: false })).rejects.toThrow(/already has/);
    await adopting.create("Job", { jobspec: hcl("adopted") });
    expect((await dev.create("Job", { jobspec: hcl("adopted") })).outputs.version).toBe(0);
  });

  test("is refused although this stack once had a job with its ID", async () => {
    await (await dev.create("Job", { jobspec: hcl("reused") })).destroy();
    await hand.register(hcl("reused", { rev: "theirs" }));
    await newRuns();
    await expect(dev.create("Job", { jobspec: hcl("reused") })).rejects.toThrow(/already has/);
  });

  test("is refused by an update that moves to its ID", async () => {
    await hand.register(hcl("occupied", { rev: "theirs" }));
    const job = await dev.create("Job", { jobspec: hcl("mover"), deregisterOnIdChange: false });
    await expect(job.up({ jobspec: hcl("occupied"), deregisterOnIdChange: false })).rejects.toThrow(/already has/);
    expect((await hand.task("occupied")).Env.REV).toBe("theirs");
  });
});

describe("another stack's job", () => {
  test.each<[string, (id: string) => object]>([
    ["hcl", (id) => ({ jobspec: hcl(id) })],
    ["json", (id) => ({ jobspec: JSON.stringify(apiJob(id)), json: true })],
    ["secret", (id) => ({ jobspec: secret(hcl(id)) })],
  ])("is refused, and its stack is named: %s", async (id, inputs) => {
    await dev.create("Job", { ...inputs(id) });
    await expect(inProd().up({ ...inputs(id) })).rejects.toThrow(`the job "${id}" of the stack project/test`);
  });

  test("is made by only one of two stacks that create it at once", async () => {
    for (const id of ["raced", "raced-again", "raced-once-more"]) {
      const both = [dev.resource("Job"), inProd()];
      const failures = await Promise.all(both.map((job) => failureOf(job.up({ jobspec: hcl(id) }))));
      expect(failures.sort()).toEqual(["", expect.stringContaining("already has")]);
    }
  });

  test.each(["a", "b"])("stays the first one's when Nomad lets both registrations through: %s", async (rev) => {
    const id = `tied-${rev}`;
    await using proxy = await startProxy(nomad);
    await using late = await Provider.start("nomad", settingsFor("nomad", proxy));
    const [first, second] = [dev.resource("Job"), moved(late.resource("Job"))];
    proxy.fault = async ({ url, body }) => {
      if (!url.startsWith("/v1/jobs?")) return undefined;
      await first.up({ jobspec: hcl(id) });
      // With another token, even an equal job gets a new version.
      const headers = { "X-Nomad-Token": await hand.token("default", "submit-job") };
      await fetch(`${nomad.address}/v1/jobs`, {
        method: "POST",
        headers,
        body: `${body}`.replace('"EnforceIndex":true', '"EnforceIndex":false'),
      });
      return { status: 200, body: "{}" };
    };
    await expect(second.up({ jobspec: hcl(id, { rev }) })).rejects.toThrow("of the stack project/test");
    expect([second.saved, (await hand.task(id)).Env.REV, await first.refresh()]).toEqual([undefined, "a", []]);
    await first.destroy();
    expect(await isRunning(id)).toBe(false);
  });

  test.each([
    ["equal", "a", "", 2],
    ["edited", "b", "", 1],
    ["batch", "a", 'type = "batch"', 0],
    ["system", "a", 'type = "system"', 1],
  ])("once adopted is neither overwritten nor deleted by the stack that had it: %s", async (id, rev, job, version) => {
    const first = await dev.create("Job", { jobspec: hcl(id, { job }), purgeOnDestroy: true });
    const second = inProd();
    await second.up({ jobspec: hcl(id, { job, rev }), adopt: true });
    expect([second.outputs.version, await second.refresh()]).toEqual([version, []]);
    // This version inherits the source, and so the stamp, of the first stack.
    await hand.edit(id, (live) => Object.assign(live, { Priority: 9 }));

    await first.refresh();
    await expect(first.up({ jobspec: hcl(id, { job, rev: "c" }) })).rejects.toThrow("of the stack project/prod");
    await first.destroy();
    expect([await isRunning(id), first.logged("warning")]).toEqual([
      true,
      expect.stringContaining("project/prod has taken it over"),
    ]);
    await second.destroy();
    expect(await isRunning(id)).toBe(false);
  });

  test.each(["refresh", "preview"])("has its secrets masked in a %s of the stack that had it", async (id) => {
    const first = await dev.create("Job", { jobspec: hcl(id) });
    await inProd().up({ jobspec: secret(hcl(id, { rev: "walrus" })), adopt: true });
    if (id === "refresh") await first.refresh();
    await first.preview({ jobspec: hcl(id, { rev: "b" }) });
    expect(first.logged()).toContain('Env[REV]: [secret] => "b"');
    expect(first.logged()).not.toContain("walrus");
  });

  test("is deleted by a stack that imported it, or that was renamed", async () => {
    await dev.create("Job", { jobspec: hcl("imported") });
    const imported = inProd();
    await imported.import("imported@default");
    await imported.destroy();
    const renamed = await dev.create("Job", { jobspec: hcl("restacked") });
    await newRuns();
    await moved(renamed, "new name").destroy();
    expect([await isRunning("imported"), await isRunning("restacked")]).toEqual([false, false]);
  });
});

describe("this stack's own job", () => {
  test("stays when a rename fails elsewhere and is reverted", async () => {
    const inputs = { jobspec: hcl("reverted") };
    const before = await dev.create("Job", inputs, "before");
    await newRuns();
    const after = await dev.create("Job", inputs, "after");
    await newRuns();
    await before.up(inputs);
    await after.destroy();
    expect(await hand.get("reverted")).toMatchObject({ Stop: false, Version: 0 });
  });

  test("can be renamed after it was updated and scaled", async () => {
    const inputs = (rev: string) => ({ jobspec: hcl("scaled", { job: noDeployment, rev }), preserveCounts: true });
    await (await dev.create("Job", inputs("a"))).up(inputs("b"));
    await hand.scale("scaled", 2);
    await newRuns();
    expect((await dev.create("Job", inputs("b"))).outputs.version).toBe(2);
  });

  test("is waited for again after a create that was killed", async () => {
    const inputs = { jobspec: hcl("killed"), waitFor: "healthy" };
    for (const _ of ["killed", "resumed"]) {
      const job = dev.resource("Job");
      const failure = failureOf(job.up(inputs));
      await eventually(() => expect(job.logged("status")).toContain("placed"));
      await dev.cancel();
      expect(await failure).toMatch(/while waiting for version 0/);
      await newRuns();
    }
  });

  test("is taken up when an update that made it again was killed", async () => {
    const inputs = (triggers: number) => ({ jobspec: hcl("again", { job: 'type = "batch"' }), triggers });
    const job = await dev.create("Job", inputs(1));
    const { saved } = job;
    await hand.purge("again");
    await job.up(inputs(2));
    job.saved = saved;
    await job.up(inputs(2));
    expect(job.outputs.version).toBe(0);
  });

  test("is not one that was purged and made again, until a refresh accepts that", async () => {
    const job = await dev.create("Job", { jobspec: hcl("remade") });
    await hand.purge("remade");
    await hand.register(hcl("remade"));
    await expect(job.up({ jobspec: hcl("remade", { rev: "b" }) })).rejects.toThrow(/deleted and made again/);
    await expect(job.destroy()).rejects.toThrow(/deleted and made again/);
    await job.refresh();
    expect(job.logged("warning")).toMatch(/now manages what it found/);
    await job.destroy();
    expect(await isRunning("remade")).toBe(false);
  });

  test("is not its twin on another cluster, even with the same indexes", async ({ onTestFinished }) => {
    const other = await startNomad({ client: false });
    onTestFinished(other.stop);
    await using elsewhere = await Provider.start("nomad", settingsFor("nomad", other));
    const twin = await elsewhere.create("Job", { jobspec: hcl("twin") });
    const job = await dev.create("Job", { jobspec: hcl("twin") });
    const { createIndex, modifyIndex } = twin.saved.outputs;
    Object.assign(job.saved.outputs, { createIndex, modifyIndex });
    job.saved.outputs.__steppe.createIndexes = twin.record.createIndexes;
    job.provider = elsewhere;
    for (const rev of ["a", "b"]) {
      await twin.up({ jobspec: hcl("twin", { rev }) });
      await elsewhere.configure();
      await expect(job.destroy()).rejects.toThrow(/another cluster/);
    }
    expect((await byHand(other).get("twin")).Stop).toBe(false);
  });
});

test("a dispatch with a chosen token finds its own run again, and another stack's only with adopt", async () => {
  await hand.register(hcl("called", { job: 'type = "batch"\nparameterized {}' }));
  const inputs = { jobId: "called", idempotencyToken: "once" };
  const lost = await dev.create("JobDispatch", inputs, "run");
  await newRuns();
  const [first, second] = [await dev.create("JobDispatch", inputs, "run"), inProd("JobDispatch")];
  await expect(second.up(inputs)).rejects.toThrow("of the stack project/test");
  expect([first.id, second.saved]).toEqual([lost.id, undefined]);
  await second.up({ ...inputs, adopt: true });
  await first.destroy();
  expect(await hand.get(lost.id)).toMatchObject({ Stop: false, Version: 0 });
  await second.destroy();
  expect(await hand.get(lost.id)).toBeUndefined();
});
