import { join } from "node:path";
import { expect, test } from "vitest";
import { oldVersions, startNomad, useNomad } from "../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { apiJob, byHand, hcl, noRetry, update } from "./jobs.ts";

const nomad = await useNomad({ version: oldVersions.nomad });
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);

test.concurrent("a service is deployed, repaired, imported and purged", async () => {
  const jobspec = hcl("web", { top: 'variable "rev" {}', job: update(), rev: '${var.rev}${basename("x/y")}' });
  const inputs = { jobspec, hcl2: { vars: { rev: "a" }, allowFs: true }, detach: false, purgeOnDestroy: true };
  const job = await provider.create("Job", inputs);
  expect([job.outputs.deploymentStatus, await job.refresh()]).toEqual(["successful", []]);

  await hand.edit("web", (live) => Object.assign(live.TaskGroups[0].Tasks[0].Env, { REV: "hot" }));
  expect(await job.refresh()).toEqual(["jobspec"]);
  await job.up(inputs);
  expect((await hand.task("web")).Env.REV).toBe("ay");

  for (const importId of ["web@default", "spec:web@default"]) {
    await using importer = await Provider.start("nomad", settingsFor("nomad", nomad));
    const imported = await importer.import("Job", importId);
    expect([(await imported.preview(imported.inputs)).op, await imported.refresh()]).toEqual(["same", []]);
  }
  await job.destroy();
  expect(await hand.get("web")).toBeUndefined();
});

test.concurrent("a system job, which has no deployment there, is waited for", async () => {
  await provider.create("Job", { jobspec: hcl("agent", { job: `type = "system"\n${update()}` }), detach: false });
  expect(await hand.get("agent", "/allocations")).toMatchObject([{ ClientStatus: "running" }]);
});

test.concurrent("a batch job's failure is explained, and so is a parse error", async () => {
  const jobspec = hcl("seed", { job: 'type = "batch"', group: noRetry, script: "echo oops >&2; sleep 1; exit 3" });
  const job = provider.resource("Job");
  await expect(job.up({ jobspec, waitFor: "complete" })).rejects.toThrow(/exit code 3/);
  expect(job.logged("warning")).toContain("exit code 3: oops");
  await expect(provider.create("Job", { jobspec: 'job "x" {\n  nope = 1\n}' })).rejects.toThrow(/line 2, column 3/);
});

test.concurrent("the fields of a typed job that this server lacks fail it before it is registered", async () => {
  const template = {
    data: "x",
    destination: "local/x",
    once: true,
    changeMode: "script",
    changeScript: { command: "x", runOnFirstRender: true },
  };
  const task = {
    name: "run",
    rawExec: { command: "/bin/true" },
    templates: [template],
    identities: [{ name: "id", aud: ["a"], extraClaims: ["c"] }],
    extra: { Novel: 1 },
  };
  const spec = { id: "ahead", type: "batch", groups: [{ name: "web", count: 0, maxRunDuration: "1h", tasks: [task] }] };
  const job = provider.resource("Job");
  for (const error of [await failureOf(job.preview({ spec })), await failureOf(job.up({ spec }))]) {
    expect(error).toMatch(/spec\.groups\.maxRunDuration .*needs Nomad 2\.0\.3 or newer/);
    expect(error).toMatch(/templates\.once .*needs Nomad 1\.10\.2/);
    for (const field of ["RunOnFirstRender", "Tasks[0].Novel"]) expect(error).toContain(field);
  }
  expect(await hand.get("ahead")).toBeUndefined();
});

test.concurrent("a field that is seen to be dropped only in the stored job fails each update, until it is left out", async () => {
  const typed = (sticky: boolean) => {
    const volumes = [{ name: "data", type: "host", source: "data", sticky }];
    const group = { name: "web", count: 0, volumes, tasks: [{ name: "run", rawExec: { command: "/bin/true" } }] };
    return { spec: { id: "sticky", groups: [group] } };
  };
  const job = provider.resource("Job");
  expect(await failureOf(job.up(typed(true)))).toMatch(/volumes\.sticky .*needs Nomad 1\.10 or newer/);
  await job.refresh();
  expect(await failureOf(job.up(typed(true)))).toContain("needs Nomad 1.10 or newer");
  await job.up(typed(false));
});

test.concurrent("a job in JSON fails for such a field too", async () => {
  const { ID, TaskGroups } = apiJob("limited");
  const jobspec = JSON.stringify({ ID, Type: "batch", TaskGroups: [{ ...TaskGroups[0], MaxRunDuration: 1e9 }] });
  await expect(provider.create("Job", { jobspec, json: true })).rejects.toThrow(/MaxRunDuration. It needs Nomad 2\.0/);
});

test.concurrent("an upgrade of Nomad is no drift, and runs no job again", async ({ onTestFinished }) => {
  const config = { data_dir: join(nomad.directory, "upgraded") };
  const before = await startNomad({ client: false, acl: "off", version: oldVersions.nomad, config });
  onTestFinished(before.stop);
  await using own = await Provider.start("nomad", settingsFor("nomad", before));
  const task = 'template {\n data = "x"\n destination = "local/x"\n }\n service {\n provider = "nomad"\n }';
  const typed = { name: "run", rawExec: { command: "/bin/true" }, templates: [{ data: "x", destination: "local/x" }] };
  const programs = {
    hcl: { jobspec: hcl("hcl", { task }), preserveCounts: true },
    batch: { jobspec: hcl("batch", { job: 'type = "batch"', task }), preserveCounts: true },
    system: { jobspec: hcl("system", { job: 'type = "system"', task }), preserveCounts: true },
    typed: { spec: { id: "typed", groups: [{ name: "web", tasks: [typed] }] } },
  };
  const jobs = await Promise.all(Object.values(programs).map((inputs) => own.create("Job", inputs)));

  const volumes = [{ name: "data", type: "host", source: "data", sticky: true }];
  const ahead = { spec: { id: "ahead", groups: [{ name: "web", volumes, tasks: [typed] }] } };
  const failed = own.resource("Job");
  await expect(failed.up(ahead)).rejects.toThrow("needs Nomad 1.10");

  await before.crash();
  const after = await startNomad({ client: false, acl: "off", clustered: true, ports: before.ports, config });
  onTestFinished(after.stop);
  for (const job of jobs) {
    await eventually(() => byHand(after).scale(job.id, job.id === "system" ? 0 : 2));
    expect([await job.refresh(), job.logged("warning")]).toEqual([[], ""]);
    await job.up({ ...programs[job.id], purgeOnDestroy: true });
    expect(job.outputs).toMatchObject({ name: job.id, version: 1 });
  }
  await failed.refresh();
  await failed.up(ahead);
  expect((await byHand(after).get("ahead")).TaskGroups[0].Volumes.data.Sticky).toBe(true);
});
