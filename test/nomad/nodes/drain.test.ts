import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Provider, settingsFor } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { byHand, hcl, type Stored, update } from "../jobs/jobs.ts";
import { readingJob } from "../jobs/watch/fixtures.ts";
import { joinClient, useServer } from "./clients.ts";

const server = await useServer();
const jobs = byHand(server);
const startProvider = (token?: string) => Provider.start("nomad", settingsFor("nomad", server, token));
const joinIn = (datacenter: string, name: string) => joinClient(server, `${datacenter}-${name}`, { datacenter });

const migrate = (most = 1) => `migrate {\n max_parallel = ${most}\n min_healthy_time = "100ms"\n }`;
const running = async (id: string): Promise<Stored[]> =>
  (await jobs.get(id, "/allocations")).filter(({ ClientStatus }) => ClientStatus === "running");

async function run(
  id: string,
  datacenter: string,
  count: number,
  { job = update(), ...parts }: Parameters<typeof hcl>[1],
) {
  await jobs.register(hcl(id, { job: `datacenters = ["${datacenter}"]\n${job}`, ...parts }));
  await eventually(async () => {
    expect(await running(id)).toHaveLength(count);
    if (job.includes("update")) expect((await jobs.get(id, "/deployment"))?.Status).toBe("successful");
  });
}

/** A prestart task that holds a new allocation back until the file says `open`. */
async function gate(name: string) {
  const file = join(server.directory, name);
  const set = (state: "open" | "shut") => writeFile(file, state, { mode: 0o644 });
  await set("open");
  const task = `task "gate" {
    driver = "raw_exec"
    lifecycle { hook = "prestart" }
    config {
      command = "/bin/sh"
      args    = ["-c", "until grep -q open ${file}; do sleep 0.3; done"]
    }
    resources {
      cpu    = 20
      memory = 16
    }
    logs {
      max_files     = 1
      max_file_size = 1
    }
  }`;
  return { task, set };
}

test.concurrent("drains take turns, and the second waits until what the first moved is healthy", async () => {
  await using provider = await startProvider();
  await using a = await joinIn("fleet", "a");
  await using b = await joinIn("fleet", "b");
  const { task, set } = await gate("fleet");
  // Nomad by itself would move both at once.
  await run("spread", "fleet", 2, {
    group: `count = 2\n${migrate(2)}\n${task}\nspread { attribute = "\${node.unique.id}" }`,
  });
  expect([await a.jobs(), await b.jobs()]).toEqual([["spread"], ["spread"]]);
  await using spare = await joinIn("fleet", "spare");
  const nodes = await Promise.all([a, b].map(({ name }) => provider.create("Node", { name })));

  await set("shut");
  await provider.configure();
  const deleted = Promise.all(nodes.map((node) => node.destroy()));
  const logged = () => nodes.map((node) => node.logged()).join("\n");
  await eventually(() => expect(logged()).toMatch(/waiting: 1 allocation is on the way to another node: spread.web/));
  expect(logged()).toMatch(/waiting: node "fleet-[ab]" \(\w{8}\) drains first/);
  expect([await a.jobs(), await b.jobs()].flat()).toEqual(["spread"]);
  expect(await spare.jobs()).toEqual(["spread"]);

  await set("open");
  await deleted;
  expect([await a.jobs(), await b.jobs(), await spare.jobs()]).toEqual([[], [], ["spread", "spread"]]);
  expect(await jobs.get("spread", "/allocations"), "each moved once").toHaveLength(4);
  for (const client of [a, b])
    expect(await client.stored()).toMatchObject({ SchedulingEligibility: "ineligible", DrainStrategy: null });
});

test.concurrent("with no room elsewhere, the first delete warns and the second keeps the last allocation", async () => {
  await using provider = await startProvider();
  await using a = await joinIn("full", "a");
  await using b = await joinIn("full", "b");
  const distinct = 'constraint {\n operator = "distinct_hosts"\n value = "true"\n }';
  await run("pair", "full", 2, { group: `count = 2\n${migrate(2)}\n${distinct}` });
  const [first, second] = await Promise.all([a, b].map(({ name }) => provider.create("Node", { name })));

  await first.destroy();
  expect(await a.jobs()).toEqual([]);
  expect(first.logged("warning")).toMatch(/pair\.web\[\d\] .* no node has room for it/);

  const failure = failureOf(second.destroy());
  await eventually(() => expect(second.logged()).toContain("no node has room for it"));
  await provider.cancel();
  expect(await failure).toMatch(/cancelled: 1 allocation .*\n {2}pair\.web\[\d\] .*\nThe drain has not begun/);
  expect([await b.jobs(), (await b.stored()).SchedulingEligibility]).toEqual([["pair"], "eligible"]);

  await second.up({ name: b.name, drainDeadline: "1s" });
  await second.destroy();
  expect(second.logged("warning")).toContain("drainDeadline has passed");
  expect(await b.jobs()).toEqual([]);
});

test.concurrent("a failed drain names what would not move, stops the drains behind it, and is resumed", async () => {
  await using provider = await startProvider();
  await using busy = await joinIn("stuck", "busy");
  await run("report", "stuck", 1, { job: 'type = "batch"' });
  await using idle = await joinIn("stuck", "idle");
  const [first, second] = await Promise.all([busy, idle].map(({ name }) => provider.create("Node", { name })));
  const [{ ID }] = await running("report");
  const isDraining = () => expect(first.logged()).toContain('waiting: 1 allocation is still on node "stuck-busy"');

  const cancelled = failureOf(first.destroy());
  await eventually(isDraining);
  const behind = failureOf(second.destroy());
  await eventually(() => expect(second.logged()).toContain("drains first"));
  await busy.post("drain", { MarkEligible: true });
  expect(await cancelled).toMatch(/someone cancelled the drain.*\n {2}report/);
  expect(await behind).toContain('not drained, because the drain of node "stuck-busy"');
  expect(await idle.stored()).toMatchObject({ SchedulingEligibility: "eligible", LastDrain: null });

  provider.logs.length = 0;
  const interrupted = failureOf(first.destroy());
  await eventually(isDraining);
  await provider.cancel();
  expect(await interrupted).toContain(`report.web[0] (allocation ${ID.slice(0, 8)}) is of a batch job`);

  // This token cannot see the allocation, and must not take the node for empty.
  await server.api("POST", "/v1/acl/policy/nodes", { Name: "nodes", Rules: 'node { policy = "write" }' });
  const token = await server.api<Stored>("POST", "/v1/acl/token", { Type: "client", Policies: ["nodes"] });
  await using limited = await startProvider(token.SecretID);
  first.provider = limited;
  await busy.post("drain", { DrainSpec: { Deadline: 20 * 60e9 } });
  const resumed = first.destroy();
  await eventually(() => expect(first.logged()).toContain("the drain has not ended"));
  expect((await busy.stored()).DrainStrategy.Deadline, "the sooner deadline").toBeLessThanOrEqual(20 * 60e9);
  await jobs.stop("report");
  await resumed;
});

test.concurrent("drain empties a node but for system jobs, and a delete can skip the drain or purge", async () => {
  await using provider = await startProvider();
  await using client = await joinIn("upkeep", "a");
  const { name } = client;
  await run("agent", "upkeep", 1, { job: 'type = "system"' });
  await run("nightly", "upkeep", 1, { job: 'type = "batch"' });
  const node = await provider.create("Node", { name });

  await node.up({ name, drain: true, ignoreSystemJobs: true, drainDeadline: "1s" });
  expect([await client.jobs(), await node.refresh()]).toEqual([["agent"], []]);
  await client.post("eligibility", { Eligibility: "eligible" });
  expect(await node.refresh()).toEqual(expect.arrayContaining(["drain"]));

  await node.up({ name, drainOnDelete: false });
  await node.destroy();
  expect([await client.jobs(), (await client.stored()).SchedulingEligibility]).toEqual([["agent"], "eligible"]);

  await node.up({ name, purgeOnDelete: true, drainDeadline: "1s" });
  await node.destroy();
  expect(node.logged("warning")).toContain("The client still runs");
});

test.concurrent("a delete returns only when an ephemeral disk has been fetched", async () => {
  await using provider = await startProvider();
  await using old = await joinIn("disk", "old");
  const copy = join(server.directory, "copy");
  await writeFile(copy, "");
  const script = `echo ran >> $NOMAD_ALLOC_DIR/data/runs; cp $NOMAD_ALLOC_DIR/data/runs ${copy}; exec sleep 900`;
  const jobspec = hcl("cache", { job: `datacenters = ["disk"]\n${update()}`, script });
  await provider.create("Job", {
    jobspec: jobspec.replace("size = 10", "size = 10\n migrate = true"),
    waitFor: "healthy",
  });
  await using _ = await joinIn("disk", "new");
  await (await provider.create("Node", { name: old.name })).destroy();
  await old.crash();
  expect(await running("cache")).toHaveLength(1);
  await eventually(async () => expect(await readFile(copy, "utf8")).toBe("ran\nran\n"));
});

test.concurrent.each(["cancelled", "killed"])("a drain that was %s ends when the program takes it out", async (how) => {
  await using provider = await startProvider();
  await using client = await joinIn(how, "a");
  // A batch job stays until the drain's deadline.
  await run(how, how, 1, { job: 'type = "batch"' });
  const node = await provider.create("Node", { name: client.name });
  const before = node.saved;
  const failure = failureOf(node.up({ name: client.name, drain: true }));
  await eventually(() => expect(node.logged("status")).toContain("still on node"));
  await provider.cancel();
  expect(await failure).toContain("Nomad goes on with the drain");
  if (how === "killed") node.saved = before;

  await provider.configure();
  await provider.create("Node", { name: client.name }, "bystander");
  expect((await client.stored()).DrainStrategy, "for another resource").not.toBeNull();
  await node.up({ name: client.name });
  expect(await client.stored()).toMatchObject({ SchedulingEligibility: "eligible", DrainStrategy: null });
  expect((await node.preview({ name: client.name })).op).toBe("same");
});

test.concurrent("a promotion whose canary was drained away fails at once", async () => {
  await using provider = await startProvider();
  await using client = await joinIn("aviary", "a");
  const release = async (rev: string) => ({
    jobspec: await readingJob(server, "canary", { job: `datacenters = ["aviary"]\n${update("canary = 1")}`, rev }),
    waitFor: "canaries",
  });
  const job = await provider.create("Job", await release("a"));
  await job.up(await release("b"));
  await client.post("drain", { DrainSpec: { Deadline: -1 } });
  await eventually(async () => expect(await client.jobs()).toEqual([]));
  await expect(
    provider.create("JobPromotion", { jobId: "canary", deploymentId: job.outputs.deploymentId }),
  ).rejects.toThrow(/a canary is gone[\s\S]*Steppe has marked deployment \w{8} as failed/);
});
