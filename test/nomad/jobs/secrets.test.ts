import { describe, expect, test } from "vitest";
import { digest } from "../../../src/nomad/jobs/content.ts";
import { useNomad } from "../../support/agents.ts";
import { inClear, type Managed, secret, useProvider } from "../../support/driver.ts";
import { failureOf } from "../../support/eventually.ts";
import { apiJob, byHand, hcl, noDeployment, noRetry, update } from "./jobs.ts";

const nomad = await useNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);

const PLANTED = /walrus|d2FscnVz/i;

async function expectHidden(job: Managed, id: string, ...errors: string[]) {
  const submission = await hand.get(id, `/submission?version=${(await hand.get(id)).Version}`);
  expect([job.logged(), inClear(job.saved), JSON.stringify(submission), ...errors].join("\n")).not.toMatch(PLANTED);
}

test.concurrent("a secret variable shows nowhere, not even re-encoded, while the rest of the plan does", async () => {
  const jobspec = hcl("variable", {
    top: 'variable "pw" {}\nvariable "tag" {}',
    group: 'meta {\n pw = upper(var.pw)\n key = base64encode("${var.pw}!")\n tag = "v-${var.tag}"\n }',
    rev: "${var.pw}",
  });
  const inputs = (pw: unknown, tag: string, text = jobspec) => ({ jobspec: text, hcl2: { vars: { pw, tag } } });
  const job = await provider.create("Job", inputs(secret("walrus-one"), "old"));
  await job.preview(inputs(secret("walrus-two"), "new"));
  expect(job.logged()).toContain("Env[REV]: [secret] => [secret]");
  expect(job.logged()).toContain('Meta[tag]: "v-old" => "v-new"');

  await job.up(inputs(secret("walrus-two"), "new"));
  expect((await hand.task("variable")).Env.REV).toBe("walrus-two");
  expect((await hand.get("variable", "/submission?version=1")).VariableFlags).toEqual({ tag: "new" });
  await hand.edit("variable", (live) => Object.assign(live.TaskGroups[0].Tasks[0].Env, { REV: "walrus-by-hand" }));
  expect(await job.refresh()).not.toEqual([]);

  const broken = inputs(secret("walrus-two"), "new", jobspec.replace("upper(var.pw)", "parseint(upper(var.pw), 10)"));
  const error = await failureOf(job.preview(broken));
  expect(error).toMatch(/line \d+, column \d+.*"number" parameter: cannot parse "\[secret\]"/);
  await job.preview(inputs("no longer secret", "new"));
  await expectHidden(job, "variable", error);
});

test.concurrent.each([
  ["hcl", (rev: string) => ({ jobspec: secret(hcl("hcl", { rev, group: `meta {\n pw = "${rev}"\n }` })) })],
  ["json", (rev: string) => ({ jobspec: secret(JSON.stringify(apiJob("json", rev))), json: true })],
])("a jobspec that is a secret as a whole shows nowhere: %s", async (id, inputs) => {
  const job = await provider.create("Job", inputs("walrus-one"));
  await job.preview(inputs("walrus-two"));
  expect(job.logged()).toContain("Env[REV]: [secret] => [secret]");
  await job.up(inputs("walrus-two"));
  expect([await job.refresh(), (await hand.task(id)).Env.REV]).toEqual([[], "walrus-two"]);
  await expectHidden(job, id, await failureOf(job.preview(inputs('walrus${parseint("walrus", 10)}'))));
});

test.concurrent("a service that is named from half of a secret is masked, and the rest of Nomad's error is not", async () => {
  const group = 'service {\n provider = "nomad"\n name = "db_${split(":", var.login)[1]}"\n }';
  const jobspec = hcl("halved", { top: 'variable "login" {}', group });
  // The second half of one is a word of Nomad's messages.
  for (const login of ["admin:hunter2", "admin:system"]) {
    const job = provider.resource("Job");
    const inputs = { jobspec, hcl2: { vars: { login: secret(login) } } };
    for (const error of [await failureOf(job.preview(inputs)), await failureOf(job.up(inputs))]) {
      expect(error).toMatch(/Service name must be valid per RFC 1123 and can contain only alphanumeric/);
      expect(error).not.toMatch(/admin|hunter2|system/);
    }
  }
});

test.concurrent("a secret that a failing task prints is masked", async () => {
  const script = 'echo "login with $REV refused" >&2; sleep 1; exit 3';
  const jobspec = secret(hcl("chatty", { job: 'type = "batch"', group: noRetry, script, rev: "walrus-one" }));
  const job = provider.resource("Job");
  const error = await failureOf(job.up({ jobspec, waitFor: "complete" }));
  expect([error, job.logged("warning")]).toEqual([
    expect.stringMatching(/exit code 3: \[secret\] with/),
    expect.stringContaining("exit code 3: [secret] with [secret]"),
  ]);
  await expectHidden(job, "chatty", error);
});

describe.concurrent("a failing task that was given a secret that Steppe does not know", () => {
  const failing = (id: string, task: string, script = 'echo "cannot reach db://app:$PW@db" >&2; sleep 1; exit 3') =>
    hcl(id, { job: 'type = "batch"', group: noRetry, script, task });
  const template = (data: string) =>
    `template {\n destination = "secrets/e"\n env = true\n data = ${JSON.stringify(data)}\n }`;
  const reading = async (id: string, filter = "") => {
    await nomad.api("PUT", `/v1/var/nomad/jobs/${id}`, { Items: { pw: "walrus-stored" } });
    return template(`PW={{ with nomadVar "nomad/jobs/${id}" }}{{ .pw.Value ${filter} }}{{ end }}`);
  };

  test.each<[string, (id: string) => Promise<string>, RegExp]>([
    [
      "printed",
      async (id) => failing(id, await reading(id, "| base64Encode")),
      /exit code 3.*\n.*nomad alloc logs -stderr -namespace=default \w{8} run/,
    ],
    ["unparsed", async (id) => failing(id, await reading(id, "| parseInt")), /Template failed/],
    ["launched", async (id) => failing(id, await reading(id)).replace("/bin/sh", () => "/no/$${PW}"), /Driver Failure/],
  ])("keeps it out of the log and the error: %s", async (id, jobspec, reason) => {
    const job = provider.resource("Job");
    const error = await failureOf(job.up({ jobspec: await jobspec(id), waitFor: "complete" }));
    expect(error).toMatch(reason);
    await expectHidden(job, id, error);
  });

  test("is not one whose template reads only its environment", async () => {
    const job = provider.resource("Job");
    const jobspec = failing("harmless", template('PW={{ env "NOMAD_TASK_NAME" | toUpper }}'));
    expect(await failureOf(job.up({ jobspec, waitFor: "complete" }))).toContain("cannot reach");
    expect(job.logged("warning")).toContain("cannot reach db://app:RUN@db");
  });

  test("may be a dispatched one, since another resource has its job", async () => {
    const script = 'echo "$REV, or $(echo $REV | cut -d: -f2)" >&2; sleep 1; exit 3';
    await hand.register(
      hcl("called", { job: 'type = "batch"\nparameterized {}', group: noRetry, script, rev: "app:walrus-two" }),
    );
    const run = provider.resource("JobDispatch");
    const error = await failureOf(run.up({ jobId: "called", waitFor: "complete" }));
    expect(run.logged("warning")).toContain(": [secret], or [secret]");
    expect(error + run.logged()).not.toMatch(PLANTED);
  });
});

test.concurrent("a secret that has left the program stays hidden when a revert brings it back", async () => {
  const group = "meta {\n pw = upper(var.pw)\n }";
  const jobspec = hcl("reverted", { top: 'variable "pw" {}', job: update(), group, rev: "${var.pw}" });
  const job = await provider.create("Job", { jobspec, hcl2: { vars: { pw: secret("walrus-one") } } });
  const plain = { jobspec: hcl("reverted", { job: update(), rev: "plain" }) };
  await job.up(plain);
  await nomad.api("POST", "/v1/job/reverted/revert", { JobID: "reverted", JobVersion: 0 });
  expect(await job.refresh()).toEqual(["jobspec"]);
  await job.preview(plain);
  expect(job.logged("info")).toContain('Env[REV]: [secret] => "plain"');
  await expectHidden(job, "reverted");
});

test.concurrent("the same holds for a typed job, whose drift goes into its state", async () => {
  const typed = (env: object) => ({
    spec: {
      id: "retyped",
      groups: [{ name: "web", count: 0, tasks: [{ name: "run", rawExec: { command: "/bin/true" }, env }] }],
    },
  });
  const job = await provider.create("Job", typed({ PW: secret('walrus"one') }));
  await job.up(typed({ MODE: "open" }));
  await nomad.api("POST", "/v1/job/retyped/revert", { JobID: "retyped", JobVersion: 0 });
  expect(await job.refresh()).toContain("spec.groups[0].tasks[0].env.PW");
  await job.refresh();
  await job.preview(typed({ MODE: "open" }));
  await expectHidden(job, "retyped");
});

test.concurrent("a preview that adopts a job shows none of its values but Nomad's own settings", async () => {
  await hand.register(hcl("theirs", { rev: "walrus-theirs", job: "priority = 73", task: 'meta {\n pin = "4711"\n }' }));
  const job = provider.resource("Job");
  await job.preview({ jobspec: hcl("theirs", { rev: "ours" }) });
  expect(job.logged("info")).toMatch(
    /Priority: "73" => "50"[\s\S]*Env\[REV\]: \[secret\] => "ours"[\s\S]*pin\]: \[secret\]/,
  );
});

describe.concurrent("secret triggers", () => {
  const inputs = (id: string, triggers: unknown, rev = "a") => ({
    jobspec: hcl(id, { job: noDeployment, rev }),
    triggers,
  });
  const markOf = async (id: string) => (await hand.get(id)).Meta.pulumi_triggers;

  test("leave nothing in the job to test a guess against, and still roll it out when they change", async () => {
    const job = await provider.create("Job", inputs("salted", secret("walrus")));
    await provider.create("Job", inputs("peppered", secret("walrus")));
    const first = await markOf("salted");
    expect(new Set([first, await markOf("peppered"), digest("walrus")]).size).toBe(3);
    await job.up(inputs("salted", secret("walrus"), "b"));
    expect([await markOf("salted"), await job.refresh()]).toEqual([first, []]);

    // Neither a create nor an update that was killed is repeated.
    await provider.configure();
    expect((await provider.create("Job", inputs("salted", secret("walrus"), "b"))).outputs.version).toBe(1);
    const { saved } = job;
    await job.up(inputs("salted", secret("walrus-two"), "b"));
    job.saved = saved;
    await job.up(inputs("salted", secret("walrus-two"), "b"));
    expect([job.outputs.version, (await markOf("salted")) === first]).toEqual([2, false]);
    await expectHidden(job, "salted");
  });

  test("of a dispatch cannot be guessed from its token, which still finds the run after a kill", async () => {
    await hand.register(hcl("guessed", { job: 'type = "batch"\nparameterized {}' }));
    const dispatch = async (triggers: unknown) =>
      (await provider.create("JobDispatch", { jobId: "guessed", triggers }, "run")).id;
    const id = await dispatch(secret("walrus"));
    expect([await dispatch(secret("walrus")), (await dispatch("walrus")) === id]).toEqual([id, false]);
  });

  test("keep the digest that they had in clear, so that no job restarts", async () => {
    const job = await provider.create("Job", inputs("unsalted", "walrus"));
    await job.up({ ...inputs("unsalted", secret("walrus")), purgeOnDestroy: true });
    expect([job.outputs.version, await job.refresh()]).toEqual([0, []]);
    await job.up(inputs("unsalted", secret("walrus-two")));
    expect([digest("walrus"), digest("walrus-two")]).not.toContain(await markOf("unsalted"));
  });

  test("do not hide drift, which reads from the program to the cluster", async () => {
    const job = await provider.create("Job", inputs("counted", secret("walrus")));
    await hand.scale("counted", 2);
    await job.refresh();
    expect(job.logged("warning")).toContain('Count: "1" => "2"');
  });
});
