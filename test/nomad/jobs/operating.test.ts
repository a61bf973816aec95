/** Jobs among operators: their tokens, their Stop and Start, and their changes of mind. */
import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { findTool } from "../../../scripts/tools/index.ts";
import { Provider, secret, settingsFor, useProvider } from "../../support/driver.ts";
import { failureOf } from "../../support/eventually.ts";
import { apiJob, byHand, hcl, type Stored, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);
const withToken = async (...capabilities: string[]) =>
  Provider.start("nomad", settingsFor("nomad", nomad, await hand.token("default", ...capabilities)));

describe.concurrent("Start after Stop", () => {
  const group = "scaling {\n max = 3\n }";
  const scalable = (id: string, REV: string) => {
    const job = apiJob(id, REV);
    return { ...job, TaskGroups: [{ ...job.TaskGroups[0], Scaling: { Max: 3 } }] };
  };
  const typed = (id: string, REV: unknown) => ({
    spec: {
      id,
      groups: [
        { name: "web", scaling: { max: 3 }, tasks: [{ name: "run", rawExec: { command: "/bin/true" }, env: { REV } }] },
      ],
    },
  });
  const withVariable = (id: string, hcl2: object, rev = "${var.rev}") => ({
    jobspec: hcl(id, { top: 'variable "rev" { default = "changeme" }', group, rev }),
    hcl2,
  });
  const file = join(nomad.directory, "rev");

  test.each([
    ["none", ""],
    ["block", 'meta {\n owner = upper("ops")\n }'],
    ["one-line", 'meta { owner = "OPS" }'],
    ["attribute", 'meta = { for key in ["owner"] : key => "OPS" }'],
    ["dynamic", 'dynamic "meta" {\n for_each = [1]\n content {\n owner = "OPS"\n }\n }'],
  ])("keeps the digest of triggers beside the job's own meta: %s", async (form, meta) => {
    const id = `meta-${form}`;
    const job = await provider.create("Job", { jobspec: hcl(id, { top: "# Grüße 🎉", job: meta }), triggers: 1 });
    const { Meta } = await hand.get(id);
    await hand.stop(id);
    await hand.startAsUi(id);
    expect([(await hand.get(id)).Meta, await job.refresh()]).toEqual([Meta, []]);
    expect(Object.keys(Meta).sort()).toEqual(meta ? ["owner", "pulumi_triggers"] : ["pulumi_triggers"]);
  });

  test.each<[string, (id: string) => object, "starts" | "fails"]>([
    ["variable", (id) => withVariable(id, { vars: { rev: "new" } }), "starts"],
    [
      "escapes",
      (id) => withVariable(id, { vars: { rev: "%n+ew" } }, '${replace(replace(var.rev, "%", ""), "+", "")}'),
      "starts",
    ],
    ["var-file", (id) => withVariable(id, { varFiles: ['rev = "new"'] }), "starts"],
    ["typed", (id) => typed(id, "new"), "starts"],
    ["wrapped", (id) => ({ jobspec: JSON.stringify({ Job: scalable(id, "new") }), json: true }), "starts"],
    ["bom", (id) => ({ jobspec: `\ufeff${JSON.stringify(scalable(id, "new"))}`, json: true }), "starts"],
    ["secret-variable", (id) => withVariable(id, { vars: { rev: secret("new") } }), "fails"],
    ["secret-var-file", (id) => withVariable(id, { varFiles: [secret('rev = "new"')] }), "fails"],
    ["secret-text", (id) => ({ jobspec: secret(hcl(id, { group, rev: "new" })) }), "fails"],
    ["secret-leaf", (id) => typed(id, secret("new")), "fails"],
    ["file", (id) => withVariable(id, { allowFs: true }, `\${try(file("${file}"), var.rev)}`), "fails"],
    ["huge", (id) => ({ jobspec: `# ${"x".repeat(1e6)}\n${hcl(id, { group, rev: "new" })}` }), "fails"],
  ])("gives the right job, or fails in the UI: %s", async (id, inputs, inUi) => {
    await writeFile(file, "new", { flag: "wx" }).catch(() => undefined);
    const job = await provider.create("Job", { jobspec: hcl(id, { group, rev: "old" }) });
    await job.up({ ...inputs(id) });
    const right = { Stop: false, TaskGroups: [{ Scaling: { Enabled: true }, Tasks: [{ Env: { REV: "new" } }] }] };

    await hand.stop(id);
    expect((await failureOf(hand.startAsUi(id))) ? "fails" : "starts").toBe(inUi);
    expect(await hand.get(id)).toMatchObject(inUi === "starts" ? right : { Stop: true });

    if (inUi === "starts") await hand.stop(id);
    const env = { NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token };
    await promisify(execFile)(await findTool("nomad"), ["job", "start", "-detach", id], { env });
    expect(await hand.get(id)).toMatchObject(right);
  });
});

describe.concurrent("a job of another kind", () => {
  const periodic = 'type = "batch"\nperiodic {\n cron = "0 0 1 1 *"\n }';

  test.each([
    ["daemon", 'type = "system"', ""],
    ["nightly", 'type = "batch"', periodic],
    ["called", periodic, 'type = "batch"\nparameterized {}'],
  ])("is a replacement whose create purges the old job: %s", async (id, before, after) => {
    const job = await provider.create("Job", { jobspec: hcl(id, { job: before }) });
    const inputs = { jobspec: hcl(id, { job: after }) };
    expect(await job.preview(inputs)).toMatchObject({ op: "replace", deleteFirst: false });
    expect(job.logged("warning")).toMatch(/purged first/);
    await job.up(inputs);
    expect([await hand.get(id), await job.refresh()]).toMatchObject([{ Stop: false, Version: 0 }, []]);
  });

  test("that is not valid leaves the live job running", async () => {
    const job = await provider.create("Job", { jobspec: hcl("spared") });
    await expect(job.up({ jobspec: hcl("spared", { job: 'type = "batch"\npriority = 900' }) })).rejects.toThrow(
      /priority/,
    );
    expect(await hand.get("spared")).toMatchObject({ Stop: false, Type: "service" });
  });

  test.each(["service", "system"])("follows a %s job that this stack imported and destroyed", async (type) => {
    await hand.register(hcl(type, { job: `type = "${type}"` }));
    await (await provider.import("Job", `${type}@default`)).destroy();
    await provider.create("Job", { jobspec: hcl(type, { job: periodic }) });
    expect(await hand.get(type)).toMatchObject({ Stop: false, Type: "batch" });
  });

  test("does not purge a stopped job that is someone else's", async () => {
    await hand.register(hcl("history"));
    await hand.stop("history");
    const [job, inputs] = [provider.resource("Job"), { jobspec: hcl("history", { job: periodic }) }];
    await job.preview(inputs);
    expect(job.logged("warning")).toMatch(/nomad job stop -purge/);
    await expect(job.up(inputs)).rejects.toThrow(/nomad job stop -purge/);
    expect((await hand.get("history")).Type).toBe("service");
  });
});

describe("the least policy", async () => {
  const guide = await readFile(join(import.meta.dirname, "../../../docs/jobs.md"), "utf8");
  const [deploy, review]: string[][] = Array.from(guide.matchAll(/capabilities = (\[.*\])/g), ([, list]) =>
    JSON.parse(list),
  );
  const inputs = (id: string, rev: string) => ({ jobspec: hcl(id, { rev }) });

  test("that deploys does all but plan, and needs each of its capabilities", async () => {
    const lifecycle = async (id: string, capabilities: string[]) => {
      await using limited = await withToken(...capabilities);
      const job = await limited.create("Job", inputs(id, "a"));
      await job.up({ ...inputs(id, "a"), policyOverride: false, stopChildren: true });
      await job.preview(inputs(id, "b"));
      await job.up(inputs(id, "b"));
      await hand.edit(id, (live: Stored) => Object.assign(live, { Priority: 9 }));
      expect(await job.refresh()).toEqual(["jobspec"]);
      await job.up(inputs(id, "b"));
      expect(await hand.get(id)).toMatchObject({ Version: 3, Priority: 50 });
      await job.destroy();
      return job.logged("warning");
    };
    expect(await lifecycle("least", deploy)).toMatch(/no plan: .*\n.*capability plan-job/);
    for (const missing of deploy) {
      const others = deploy.filter((one) => one !== missing);
      await expect(lifecycle(`no-${missing}`, others)).rejects.toThrow(`needs the capability ${missing}`);
    }
  });

  test("that previews shows the plan, and changes nothing", async () => {
    const job = await provider.create("Job", inputs("reviewed", "a"));
    await using reviewer = await withToken(...review);
    job.provider = reviewer;
    await job.refresh();
    await job.preview(inputs("reviewed", "b"));
    expect(job.logged("info")).toContain('Env[REV]: "a" => "b"');
    await expect(job.up(inputs("reviewed", "b"))).rejects.toThrow("needs the capability register-job");
    await expect(job.destroy()).rejects.toThrow("needs the capability deregister-job");
  });
});

test("a cluster that rejects registrations is not blamed on the token", async () => {
  await using limited = await withToken("read-job", "submit-job");
  await nomad.api("PUT", "/v1/operator/scheduler/configuration", { RejectJobRegistration: true });
  const error = await failureOf(limited.create("Job", { jobspec: hcl("rejected") }));
  expect(error).toMatch(/-reject-job-registration=false/);
  expect(error).not.toMatch(/secretId|capability/);
});
