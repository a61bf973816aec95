import { expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { inClear, type Managed, secret, useProvider } from "../../support/driver.ts";
import { failureOf } from "../../support/eventually.ts";
import { apiJob, byHand, hcl, noRetry } from "./jobs.ts";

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

test.concurrent("a secret that a failing task prints is masked", async () => {
  const script = 'echo "login with $REV refused" >&2; sleep 1; exit 3';
  const jobspec = secret(hcl("chatty", { job: 'type = "batch"', group: noRetry, script, rev: "walrus-one" }));
  const job = provider.resource("Job");
  const error = await failureOf(job.up({ jobspec, waitFor: "complete" }));
  expect(error).toMatch(/exit code 3[\s\S]*login with \[secret\]/);
  await expectHidden(job, "chatty", error);
});
