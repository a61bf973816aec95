/** What only Consul, a job's children or the stack's history can tell. Each job reads a secret variable. */
import { writeFile } from "node:fs/promises";
import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { byHand, noRetry, type Stored, update } from "../../nomad/jobs/jobs.ts";
import { checkedService, readingJob } from "../../nomad/jobs/watch/fixtures.ts";
import { useConsul, useNomad } from "../../support/agents.ts";
import { eventually } from "../../support/eventually.ts";
import { declareResource, useStack } from "../../support/pulumi.ts";
import { steppe } from "../command.ts";

const consul = await useConsul();
const nomad = await useNomad({ consulAddress: consul.address, config: { consul: { token: consul.token } } });
const hand = byHand(nomad);

const jobspecs = {
  shop: await readingJob(nomad, "shop", {
    job: update('health_check = "task_states"'),
    group: `count = 2\n${checkedService("consul", "shop")}`,
  }),
  nightly: await readingJob(nomad, "nightly", {
    job: 'type = "batch"\n periodic {\n crons = ["0 0 1 1 *"]\n }',
    group: noRetry,
    script: `test -e ${nomad.directory}/mended || { echo "no backup for $PW" >&2; exit 3; }`,
  }),
};

/** Nomad gives a task with a named identity a constraint, once more at each registration. */
const typedTask = {
  ...{ name: "run", driver: "raw_exec", config: { command: "/bin/true" }, env: { REV: "a" } },
  identities: [{ name: "app", aud: ["app"], ttl: "1h" }],
  templates: [{ destination: "secrets/pw", data: '{{ with nomadVar "nomad/jobs/typed" }}{{ .pw }}{{ end }}' }],
};

class ConsulProvider extends pulumi.ProviderResource {}
let hasConsulProvider = false;

function program() {
  if (hasConsulProvider)
    new ConsulProvider("consul", "own", { address: consul.address, token: pulumi.secret(consul.token) });
  declareResource("nomad:index/job:Job", "typed", {
    spec: { id: "typed", groups: [{ name: "web", count: 0, tasks: [typedTask] }] },
  });
  for (const [name, jobspec] of Object.entries(jobspecs))
    declareResource("nomad:index/job:Job", name, { jobspec, waitFor: "healthy" });
  for (const name of ["edited", "deleted"])
    declareResource("nomad:index/namespace:Namespace", name, { name, description: "ours" });
}

const project = await useStack({ nomad, program });
await project.stack.up();

async function status(env = {}) {
  const result = await steppe(["status"], { cwd: project.directory, env: { ...project.env, ...env } });
  expect(result.out + result.err).not.toMatch(new RegExp(`walrus|${consul.token}`));
  return result;
}

test("with no Consul to ask, the row says that its checks were not seen", async () => {
  const { code, out } = await status();
  expect([code, out]).toEqual([0, expect.stringMatching(/^shop .* 2\/2 +ok: its Consul checks were not seen$/m)]);
});

test("instances that are critical in Consul are unhealthy, whether the environment or the stack names it", async () => {
  const expectCritical = ({ code, out }: { code: number; out: string }) => {
    expect(out).toMatch(/^shop .* 0\/2 +UNHEALTHY: 2 failing checks$/m);
    expect([code, out]).toEqual([4, expect.stringMatching(/Consul check "alive" fails: .*connection refused/)]);
  };
  const env = { CONSUL_HTTP_ADDR: consul.address, CONSUL_HTTP_TOKEN: consul.token };
  await eventually(async () => expectCritical(await status(env)));

  await project.stack.setAllConfig({
    "consul:address": { value: consul.address },
    "consul:token": { value: consul.token, secret: true },
  });
  expectCritical(await status());
  await project.stack.removeAllConfig(["consul:address", "consul:token"]);
});

test("a periodic job is as healthy as its last run", async () => {
  const launch = async () => {
    const { EvalID } = await nomad.api<Stored>("POST", "/v1/job/nightly/periodic/force");
    const { JobID } = await nomad.api<Stored>("GET", `/v1/evaluation/${EvalID}`);
    await eventually(async () => expect((await hand.get(JobID)).Status).toBe("dead"));
  };
  await launch();
  const { code, out } = await status();
  expect(out).toMatch(/^nightly .* UNHEALTHY: its last run: 1 failed$/m);
  expect([code, out]).toEqual([4, expect.stringContaining("ended with exit code 3: no backup for [secret]")]);

  await writeFile(`${nomad.directory}/mended`, "");
  await launch();
  expect((await status()).code).toBe(0);
});

test("after a revert, only what differs is reported", async () => {
  const revertTo = (JobVersion: number) => nomad.api("POST", "/v1/job/typed/revert", { JobID: "typed", JobVersion });
  for (const REV of ["b", "c"])
    await hand.edit("typed", (job) => Object.assign(job.TaskGroups[0].Tasks[0].Env, { REV }));
  await revertTo(1);
  const { code, out } = await status();
  expect([code, out]).toEqual([4, expect.stringContaining('env.REV: changed (declared "a", now "b")')]);
  expect(out).not.toMatch(/constraints/i);
  await revertTo(0);
});

test("drift and a deletion that a refresh has seen count until an update", { timeout: 400_000 }, async () => {
  // New allocations change a job's outputs, which is no drift.
  const [{ ID }] = (await hand.get("shop", "/allocations")).filter((one: Stored) => one.DesiredStatus === "run");
  await nomad.api("POST", `/v1/allocation/${ID}/stop`);
  await eventually(async () =>
    expect(await nomad.api("GET", `/v1/allocation/${ID}`)).toMatchObject({ ClientStatus: "complete" }),
  );
  await project.stack.refresh();
  await eventually(async () => expect((await status()).code).toBe(0));

  await nomad.api("POST", "/v1/namespace/edited", { Name: "edited", Description: "theirs" });
  await nomad.api("DELETE", "/v1/namespace/deleted");
  await project.stack.refresh();
  await project.stack.refresh();
  const { code, out } = await status();
  expect([code, out]).toEqual([
    4,
    expect.stringMatching(/The refresh of .* found 1 resource changed and 1 resource deleted/),
  ]);
  expect(out).not.toContain("all as declared");

  hasConsulProvider = true;
  await project.stack.up();
  expect((await status()).out).toContain("5 resources, all as declared");
});

test("the stack's own Consul provider is asked too", async () => {
  expect((await status()).out).toMatch(/^shop .* 0\/2 +UNHEALTHY/m);
});
