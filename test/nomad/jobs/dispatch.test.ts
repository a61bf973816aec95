import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import scenario from "../../faults/scenarios/nomad/job-dispatch.ts";
import { useNomad } from "../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { runLifecycle } from "../../support/lifecycle.ts";
import { byHand, hcl, noRetry } from "./jobs.ts";

const nomad = await useNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);

const tally = (id: string) => join(nomad.directory, `${id}.runs`);
const runs = async (id: string) => (await readFile(tally(id), "utf8")).trim().split("\n");
const parent = (id: string, script = "true") =>
  hand.register(
    hcl(id, {
      job: 'type = "batch"\nmeta {\n mode = "full"\n }\nparameterized {\n meta_required = ["day"]\n meta_optional = ["mode"]\n }',
      group: noRetry,
      task: 'dispatch_payload {\n file = "in"\n }',
      script: `echo $NOMAD_META_day $(cat local/in) >> ${tally(id)}; ${script}`,
    }),
  );

test.concurrent("a dispatch passes the lifecycle", async () =>
  runLifecycle(provider, { ...(await scenario(nomad, "life")), unreadable: ["waitFor"] }));

test.concurrent("a dispatch runs once for each set of inputs, even when its state was lost", async () => {
  await parent("report");
  const inputs = { jobId: "report", meta: { day: "mon" }, payload: "é", waitFor: "complete" };
  const lost = await provider.create("JobDispatch", inputs, "daily");
  const run = await provider.create("JobDispatch", inputs, "daily");
  expect([run.id, await run.refresh(), (await run.up(inputs)).op]).toEqual([lost.id, [], "same"]);
  expect(await runs("report")).toEqual(["mon é"]);

  expect((await run.up({ ...inputs, triggers: [2] })).op).toBe("replace");
  expect([await runs("report"), await hand.get(lost.id)]).toEqual([["mon é", "mon é"], undefined]);
});

test.concurrent("a failed run fails the update, and the next update dispatches again", async () => {
  const fixed = join(nomad.directory, "fixed");
  await parent("flaky", `test -e ${fixed} || exit 4`);
  const inputs = { jobId: "flaky", meta: { day: "tue" }, waitFor: "complete" };
  const run = provider.resource("JobDispatch");
  await expect(run.up(inputs)).rejects.toThrow(/exit code 4/);
  await run.refresh();
  await writeFile(fixed, "");
  await run.up(inputs);
  expect([await runs("flaky"), (await run.up(inputs)).op]).toEqual([["tue", "tue"], "same"]);
  const child = String(run.outputs.dispatchedJobId);
  await run.destroy();
  expect(await hand.get(child)).toBeUndefined();
});

test.concurrent("a dispatch is listed and imported", async () => {
  await parent("adopted");
  const inputs = { jobId: "adopted", meta: { day: "wed" }, payload: "x" };
  const { id } = await provider.create("JobDispatch", { ...inputs, waitFor: "complete" });
  expect(await provider.list("JobDispatch", { prefix: "adopted" })).toEqual([{ id: `${id}@default`, name: id }]);
  const run = await provider.import("JobDispatch", `${id}@default`);
  expect([run.inputs, (await run.preview(inputs)).op]).toEqual([inputs, "same"]);
  await expect(provider.import("JobDispatch", "adopted@default")).rejects.toThrow(/import it as a Job/);
});

test.concurrent("a token that may only dispatch and read can run and delete one", async () => {
  await parent("limited");
  const token = await hand.token("default", "dispatch-job", "read-job");
  await using limited = await Provider.start("nomad", settingsFor("nomad", nomad, token));
  const run = await limited.create("JobDispatch", { jobId: "limited", meta: { day: "fri" }, waitFor: "complete" });
  await run.destroy();
  expect([await runs("limited"), run.logged("info")]).toEqual([["fri"], expect.stringContaining("may not purge")]);
});

test.concurrent("a payload is refused from the size at which Nomad would, before any old run is purged", async () => {
  await parent("heavy");
  const inputs = (payload: string) => ({ jobId: "heavy", meta: { day: "sat" }, payload, idempotencyToken: "t" });
  const full = "é".repeat(8192);
  const run = await provider.create("JobDispatch", inputs(full));
  await expect(run.up(inputs(`${full}x`))).rejects.toThrow(/payload is over Nomad's limit of 16 KiB/);
  expect(await hand.get(run.id)).toBeDefined();
  const body = { Meta: { day: "sat" }, Payload: Buffer.from(`${full}x`).toString("base64") };
  await expect(nomad.api("POST", "/v1/job/heavy/dispatch", body)).rejects.toThrow(/exceeds maximum size/);
});

test.concurrent("another job is dispatched even if its ID starts as the last one's does", async () => {
  await Promise.all([parent("twin"), parent("twin-2")]);
  const run = await provider.create("JobDispatch", { jobId: "twin-2", meta: { day: "sun" } });
  await run.up({ jobId: "twin", meta: { day: "sun" } });
  expect((await hand.get(run.id)).ParentID).toBe("twin");
});

test.concurrent("the dispatch of a periodic job is not taken to have completed", async () => {
  await hand.register(hcl("yearly", { job: 'type = "batch"\nparameterized {}\nperiodic {\n cron = "0 0 1 1 *"\n }' }));
  const run = await provider.create("JobDispatch", { jobId: "yearly", waitFor: "complete" });
  expect(run.outputs.status).toBe("running");
});

test.concurrent("Nomad's objections are passed on", async () => {
  await parent("strict");
  await expect(provider.create("JobDispatch", { jobId: "strict" })).rejects.toThrow(/required meta keys.*day/);
  await expect(provider.create("JobDispatch", { jobId: "absent" })).rejects.toThrow(/not found/);
});

test("a run that Nomad has forgotten is not repeated", async () => {
  await parent("forgotten");
  const inputs = { jobId: "forgotten", meta: { day: "thu" } };
  const run = await provider.create("JobDispatch", inputs);
  await eventually(async () => {
    await nomad.api("PUT", "/v1/system/gc");
    expect(await hand.get(run.id)).toBeUndefined();
  });
  expect([await run.refresh(), (await run.up(inputs)).op]).toEqual([[], "same"]);
  await run.up({ ...inputs, waitFor: "complete" });
  expect(await runs("forgotten")).toEqual(["thu"]);
});

test("a run has the priority that it is given, and a new priority does not repeat it", async () => {
  await parent("ranked");
  const inputs = { jobId: "ranked", meta: { day: "mon" } };
  const run = await provider.create("JobDispatch", { ...inputs, priority: 80 });
  expect((await hand.get(run.id)).Priority).toBe(80);
  expect((await run.up({ ...inputs, priority: 20 })).op).toBe("update");
  expect(await nomad.api("GET", "/v1/jobs?prefix=ranked/")).toHaveLength(1);
});
