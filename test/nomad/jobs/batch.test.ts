import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { startProxy } from "../../support/proxy.ts";
import { byHand, hcl, noRetry, type Stored } from "./jobs.ts";

const nomad = await useNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);

const tally = (id: string) => join(nomad.directory, `${id}.runs`);
const runs = async (id: string) => (await readFile(tally(id), "utf8")).length;
const batch = (id: string, script = "true", { job = 'type = "batch"', group = noRetry } = {}) =>
  hcl(id, { job, group, script: `printf . >> ${tally(id)}; ${script}` });
const oneRetry = (delay: string) =>
  noRetry.replace("attempts = 0\n unlimited", `attempts = 1\n delay = "${delay}"\n unlimited`);
const secondTimeLucky = (id: string, delay: string) => ({
  jobspec: batch(id, `test $(wc -c < ${tally(id)}) = 2`, { group: oneRetry(delay) }),
  waitFor: "complete",
});

describe.concurrent("waiting for completion", () => {
  test.each(["batch", "sysbatch"])("returns when a %s job has ended well", async (type) => {
    const jobspec = batch(type, "sleep 1", { job: `type = "${type}"`, group: "" });
    const job = await provider.create("Job", { jobspec, waitFor: "complete" });
    expect(await hand.get(type, "/allocations")).toMatchObject([{ ClientStatus: "complete" }]);
    expect(job.logged("status").trim()).toMatch(/1 placed, 1 complete$/);
  });

  test("fails with the exit code and stderr, and runs the job again on the next update", async () => {
    const fixed = join(nomad.directory, "fixed");
    const inputs = {
      jobspec: batch("seed", `test -e ${fixed} || { echo no table >&2; sleep 1; exit 3; }`),
      waitFor: "complete",
    };
    const job = provider.resource("Job");
    await expect(job.up(inputs)).rejects.toThrow(/exit code 3: no table/);
    expect(job.logged("warning")).toMatch(/task "run" ended with exit code 3: no table/);
    await writeFile(fixed, "");
    await job.up(inputs);
    expect([await runs("seed"), await job.refresh(), (await job.up(inputs)).op]).toEqual([2, [], "same"]);
  });

  test.each(["waitFor", "runOnce"])("is not skipped after an update that was killed: %s", async (option) => {
    const inputs = (triggers: number, script: string) => ({
      jobspec: batch(`killed-${option}`, script),
      triggers,
      [option]: option === "runOnce" || "complete",
    });
    const job = await provider.create("Job", inputs(1, "true"));
    const { saved } = job;
    await expect(job.up(inputs(2, "exit 3"))).rejects.toThrow(/exit code 3/);
    job.saved = saved;
    await expect(job.up(inputs(2, "exit 3"))).rejects.toThrow(/exit code 3/);
  });

  test("outlasts a failure that Nomad reschedules", async () => {
    await provider.create("Job", secondTimeLucky("second", "5s"));
    expect(await runs("second")).toBe(2);
  });

  test("outlasts a failure that shows before the evaluation that reschedules it", async () => {
    await using proxy = await startProxy(nomad);
    await using own = await Provider.start("nomad", settingsFor("nomad", proxy));
    // The first five looks after each change of the allocations are shown no evaluation but the first.
    let blindLooks = 0;
    proxy.fault = async ({ url }) => {
      if (/allocations.*index=/.test(url)) blindLooks = 5;
      if (!url.includes("/evaluations") || blindLooks-- <= 0) return undefined;
      const evaluations = await hand.get("early", "/evaluations");
      const older = evaluations.filter(({ TriggeredBy }: Stored) => TriggeredBy === "job-register");
      return { status: 200, body: JSON.stringify(older) };
    };
    await own.create("Job", secondTimeLucky("early", "5s"));
    expect(await runs("early")).toBe(2);
  });

  test("fails after one more look when the attempts are used up", async () => {
    await using proxy = await startProxy(nomad);
    await using own = await Provider.start("nomad", settingsFor("nomad", proxy));
    const jobspec = batch("spent", "exit 3", { group: oneRetry("5s") });
    await expect(own.create("Job", { jobspec, waitFor: "complete" })).rejects.toThrow(/exit code 3/);
    const urls = proxy.requests.map(({ url }) => url);
    const afterLastChange = urls.slice(urls.findLastIndex((url) => /allocations.*index=/.test(url)));
    // One to judge by, one more, and one or two for the causes. With attempts left there would be ten more.
    const looks = afterLastChange.filter((url) => url.includes("/evaluations") && !url.includes("index="));
    expect(await runs("spent")).toBe(2);
    expect(looks.length).toBeLessThan(10);
  });

  test("does not sit out the delay of a reschedule that the next update has brought forward", async () => {
    await using own = await Provider.start("nomad", settingsFor("nomad", nomad));
    const inputs = secondTimeLucky("hurried", "1h");
    const job = own.resource("Job");
    const failure = failureOf(job.up(inputs));
    await eventually(() => expect(job.logged("status")).toContain("1 failed"));
    await own.cancel();
    expect(await failure).toMatch(/cancelled while waiting/);
    await job.up(inputs);
    expect(await runs("hurried")).toBe(2);
  });

  /** A provider to which one job's replies are amended, for what this Nomad cannot be made to say. */
  async function amending(resource: RegExp, amend: (reply: Stored[]) => Stored[] | undefined) {
    const proxy = await startProxy(nomad);
    proxy.fault = async ({ method, url }) => {
      const amended = method === "GET" && resource.test(url) && amend(await nomad.api("GET", url));
      return amended ? { status: 200, body: JSON.stringify(amended) } : undefined;
    };
    const own = await Provider.start("nomad", settingsFor("nomad", proxy));
    return { own, [Symbol.asyncDispose]: () => own.stop().then(proxy.stop) };
  }

  test("goes on after an evaluation that ran out of attempts", async () => {
    let looks = 0;
    await using amended = await amending(/evaluations/, (evaluations) => {
      looks++;
      const [first] = evaluations.filter(({ TriggeredBy }) => TriggeredBy === "job-register");
      const base = { ...first, FailedTGAllocs: null };
      return [
        { ...base, Status: "failed", StatusDescription: "maximum attempts reached (2)" },
        { ...base, Status: "blocked", TriggeredBy: "max-plan-attempts" },
      ];
    });
    const { own } = amended;
    const jobspec = hcl("contended", { job: 'type = "batch"', memory: 9_000_000 });
    const failure = failureOf(own.create("Job", { jobspec, waitFor: "complete" }));
    await eventually(() => expect(looks).toBeGreaterThan(2));
    await own.cancel();
    expect(await failure).toMatch(/cancelled while waiting.*0 placed/);
  });

  test.each(["Job", "JobDispatch"])("fails when max_run_duration has killed an allocation: %s", async (type) => {
    const ClientDescription = "allocation exceeded max_run_duration";
    await using amended = await amending(/allocations/, (allocations) =>
      allocations.map((one) => (one.ClientStatus === "complete" ? { ...one, ClientDescription } : one)),
    );
    const { own } = amended;
    if (type !== "Job") await hand.register(batch("slow-call", "true", { job: 'type = "batch"\nparameterized {}' }));
    const inputs = type === "Job" ? { jobspec: batch("slow") } : { jobId: "slow-call" };
    await expect(own.create(type, { ...inputs, waitFor: "complete" })).rejects.toThrow(
      /failed[\s\S]*exceeded max_run_duration/,
    );
  });

  test("fails when the job is stopped", async () => {
    const job = provider.resource("Job");
    const failure = failureOf(job.up({ jobspec: batch("halted", "exec sleep 900"), waitFor: "complete" }));
    await eventually(() => expect(job.logged("status")).toContain("1 running"));
    await hand.stop("halted");
    expect(await failure).toMatch(/was stopped/);
  });

  test.each([
    ["periodic", 'periodic {\n cron = "0 0 1 1 *"\n }'],
    ["parameterized", "parameterized {}"],
  ])("returns at once for a %s job", async (id, block) => {
    const jobspec = batch(id, "exit 1", { job: `type = "batch"\n${block}` });
    expect((await provider.create("Job", { jobspec, waitFor: "complete" })).outputs.status).toBe("running");
  });
});

test.concurrent.each([true, false])("a destroy with stopChildren %s", async (stopChildren) => {
  const id = `sweeper-${stopChildren}`;
  const jobspec = batch(id, "exec sleep 900", { job: 'type = "batch"\nperiodic {\n cron = "0 0 1 1 *"\n }' });
  const job = await provider.create("Job", { jobspec, stopChildren });
  await nomad.api("POST", `/v1/job/${id}/periodic/force`);
  await job.destroy();
  expect(await nomad.api("GET", `/v1/jobs?prefix=${id}/`)).toMatchObject([{ Stop: stopChildren }]);
  expect(/keep running.*periodic-.*stopChildren/.test(job.logged("warning"))).toBe(!stopChildren);
});

const collected = (id: string) =>
  eventually(async () => {
    await nomad.api("PUT", "/v1/system/gc");
    expect(await hand.get(id)).toBeUndefined();
  });

test("a batch job that Nomad has collected runs again only for an edit, triggers or rerunIfDead", async () => {
  const inputs = { jobspec: batch("swept"), waitFor: "complete" };
  const job = await provider.create("Job", inputs);
  await collected("swept");
  await job.up({ ...inputs, purgeOnDestroy: true });
  expect([await job.refresh(), job.outputs.status]).toEqual([[], "dead"]);
  const respelt = batch("swept", "true", { job: 'type = "batch"\npriority = 50' });
  for (const harmless of [{ preserveCounts: true }, { waitFor: "healthy" }, { jobspec: respelt }, {}]) {
    await job.preview({ ...inputs, ...harmless });
    await job.up({ ...inputs, ...harmless });
    expect([await job.refresh(), await hand.get("swept")]).toEqual([[], undefined]);
  }

  const edited = { ...inputs, jobspec: batch("swept", "true; true") };
  for (const next of [edited, { ...edited, triggers: 1 }, { ...edited, triggers: 1, rerunIfDead: true }]) {
    await job.up(next);
    await collected("swept");
    await job.refresh();
  }
  expect(await runs("swept")).toBe(4);
});

test("a job runs once for each trigger, also after Nomad has forgotten it", async () => {
  const inputs = (schema: number, script = "true") => ({
    jobspec: batch("once", script),
    runOnce: true,
    triggers: { schema },
  });
  const job = await provider.create("Job", inputs(1));
  expect((await job.up(inputs(1, "true; true"))).op).toBe("same");
  const renamed = { ...inputs(1), jobspec: batch("once-renamed") };
  expect([(await job.up(renamed)).op, (await job.up({ ...renamed, policyOverride: true })).op]).toEqual([
    "same",
    "update",
  ]);
  expect(await hand.get("once-renamed")).toBeUndefined();
  await job.up(inputs(2));
  expect(await runs("once")).toBe(2);

  await collected("once");
  expect([await job.refresh(), (await job.up(inputs(2))).op]).toEqual([[], "same"]);
  await job.up({ ...inputs(2), purgeOnDestroy: true });
  expect(await runs("once")).toBe(2);
  await job.up(inputs(3));
  expect([await runs("once"), (await job.up(inputs(3))).op]).toEqual([3, "same"]);
});
