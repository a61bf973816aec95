import { describe, expect, test } from "vitest";
import { useProvider } from "../../support/driver.ts";
import { byHand, hcl, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);
await hand.namespace("dock");

async function imported(importId: string) {
  const job = await provider.import("Job", importId);
  expect([(await job.preview(job.inputs)).op, await job.refresh()]).toEqual(["same", []]);
  return job;
}

describe.concurrent("an import gives", () => {
  test("the submitted text, with flags and variable files as vars", async () => {
    const top = 'variable "rev" {}\nvariable "zones" { type = list(string) }';
    const Source = hcl("sourced", { top, job: "datacenters = var.zones", rev: "${var.rev}" });
    const submission = {
      Source,
      Format: "hcl2",
      VariableFlags: { rev: "b" },
      Variables: 'zones = ["x"]\nrev = "lost"',
    };
    await hand.register(Source, submission, 'zones = ["x"]\nrev = "b"');
    const { id, inputs } = await imported("sourced@default");
    expect([id, inputs]).toEqual(["sourced", { jobspec: Source, hcl2: { vars: { rev: "b", zones: '["x"]' } } }]);
  });

  test("JSON when there is no submission, which the program's own HCL then matches", async () => {
    const jobspec = hcl("nosub", { group: "scaling {\n max = 3\n }" });
    await hand.register(jobspec);
    const job = await imported("nosub@default");
    expect(job.inputs).toEqual({ json: true, jobspec: expect.not.stringMatching(/Index|SubmitTime|null/) });
    expect((await job.preview({ jobspec })).op).toBe("same");
    expect((await job.preview({ jobspec: jobspec.replace("max = 3", "max = 4") })).op).toBe("update");

    await hand.purge("nosub");
    await provider.configure();
    await provider.create("Job", job.inputs);
    expect((await hand.task("nosub")).Env).toEqual({ REV: "a" });
  });

  test("JSON when the submission is stale", async () => {
    await provider.create("Job", { jobspec: hcl("stale") });
    await hand.edit("stale", (job) => Object.assign(job.TaskGroups[0].Tasks[0].Env, { REV: "hot" }));
    expect((await imported("stale@default")).inputs).toEqual({ json: true, jobspec: expect.stringContaining('"hot"') });
  });

  test("JSON when Nomad cannot give the submission", async () => {
    const Source = hcl("percent", { top: 'variable "rev" {}', rev: "${var.rev}" });
    await hand.register(Source, { Source, Format: "hcl2", VariableFlags: { rev: "50%" } }, 'rev = "50%"');
    // Nomad's first read of this flag spoils it for the second.
    await hand.get("percent", "/submission?version=0");
    expect((await imported("percent@default")).inputs).toEqual({
      json: true,
      jobspec: expect.stringContaining('"50%"'),
    });
  });

  test("the namespace where the text does not name it", async () => {
    await provider.create("Job", { jobspec: hcl("a@b"), namespace: "dock" });
    expect((await imported("a@b@dock")).inputs).toEqual({ jobspec: hcl("a@b"), namespace: "dock" });
  });

  test("a stopped job that stays stopped", async () => {
    await (await provider.create("Job", { jobspec: hcl("stopped") })).destroy();
    expect((await imported("stopped@default")).outputs).toMatchObject({ jobspec: hcl("stopped"), stop: true });
  });
});

test("get finds a job by its import ID, or by its ID and a namespace", async () => {
  await hand.register(hcl("got", { job: 'namespace = "dock"' }));
  for (const [id, args] of [
    ["got@dock", {}],
    ["got", { namespace: "dock" }],
  ] as const) {
    const job = provider.resource("Job");
    await job.import(id, args);
    expect([job.id, job.outputs]).toMatchObject(["got", { namespace: "dock", taskGroups: [{ name: "web" }] }]);
  }
});

test("an import of nothing says so", async () => {
  await expect(provider.import("Job", "absent@default")).rejects.toThrow(/does not exist/);
  await expect(provider.import("Job", "absent")).rejects.toThrow(/<id>@<namespace>/);
});

test("the list has no launched or dispatched jobs", async () => {
  await hand.register(hcl("list-cron", { job: 'type = "batch"\nperiodic {\n cron = "0 0 1 1 *"\n }' }));
  await hand.register(hcl("list-call", { job: 'type = "batch"\nnamespace = "dock"\nparameterized {}' }));
  await nomad.api("POST", "/v1/job/list-cron/periodic/force");
  await nomad.api("POST", "/v1/job/list-call/dispatch?namespace=dock", {});
  const ids = (await provider.list("Job", { prefix: "list-" })).map(({ id }) => id);
  expect(ids.sort()).toEqual(["list-call@dock", "list-cron@default"]);
});

test("the resource and getJob describe a job alike", async () => {
  const volume = (name: string) => `volume "${name}" {\n type = "host"\n source = "s"\n read_only = true\n }`;
  const jobspec = hcl("described", {
    job: `name = "Described"\ntype = "batch"\npriority = 70\ndatacenters = ["x"]
      periodic {\n cron = "0 0 1 1 *"\n time_zone = "Europe/Paris"\n }
      constraint {\n attribute = "\${node.class}"\n value = "big"\n }`,
    group: `count = 2\nmeta {\n tier = "1"\n }\n${volume("z")}\n${volume("a")}`,
    task: 'volume_mount {\n volume = "a"\n destination = "/a"\n }',
  });
  const job = await provider.create("Job", { jobspec, namespace: "dock" });
  const stored = await (await nomad.fetch("GET", "/v1/job/described?namespace=dock")).text();
  const common = {
    ...{
      type: "batch",
      priority: 70,
      datacenters: ["x"],
      namespace: "dock",
      region: "global",
      version: 0,
      stop: false,
    },
    submitTime: /"SubmitTime":(\d+)/.exec(stored)?.[1],
    updateStrategies: [{ maxParallel: 0, stagger: "0s", autoRevert: false }],
    constraints: [{ ltarget: "${node.class}", operand: "=", rtarget: "big" }],
    periodicConfigs: [
      { enabled: true, spec: "0 0 1 1 *", specType: "cron", prohibitOverlap: false, timezone: "Europe/Paris" },
    ],
    taskGroups: [
      {
        ...{ name: "web", count: 2, meta: { tier: "1" }, updateStrategies: [] },
        tasks: [
          {
            name: "run",
            driver: "raw_exec",
            meta: {},
            volumeMounts: [{ volume: "a", destination: "/a", readOnly: false }],
          },
        ],
        volumes: ["a", "z"].map((name) => ({ name, type: "host", source: "s", readOnly: true })),
      },
    ],
  };
  const { JobModifyIndex } = JSON.parse(stored);
  expect(job.outputs).toMatchObject({
    ...common,
    name: "described",
    modifyIndex: `${JobModifyIndex}`,
    deploymentId: "",
  });
  const found = await provider.invoke("getJob", { jobId: "described", namespace: "dock" });
  expect(found).toMatchObject({ ...common, id: "described", name: "Described", jobModifyIndex: JobModifyIndex });
  await expect(provider.invoke("getJob", { jobId: "described" })).rejects.toThrow(
    /no job "described" in namespace "default"/,
  );
});

test("getJobParser gives the API's JSON, and places an error in the variables", async () => {
  const text = hcl("parsed", { top: 'variable "rev" {}', rev: "${var.rev}" });
  const parse = async (args: object) =>
    JSON.parse(String((await provider.invoke("getJobParser", { hcl: text, ...args })).json));
  expect(await parse({ variables: 'rev = "b"' })).toMatchObject({
    Type: null,
    TaskGroups: [{ Tasks: [{ Env: { REV: "b" } }] }],
  });
  expect(await parse({ variables: '{"rev": "b"}', canonicalize: true })).toMatchObject({
    ID: "parsed",
    Type: "service",
  });
  await expect(parse({ variables: "\nrev = nope()" })).rejects.toThrow(/variables, line 2, column 7/);
});
