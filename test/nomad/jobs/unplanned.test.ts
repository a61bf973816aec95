import { expect, test } from "vitest";
import { useProvider } from "../../support/driver.ts";
import { byHand, hcl, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);

const block = (head: string, ...lines: string[]) => `${head} {\n${lines.join("\n")}\n}`;
const spread = (weight: number) => block("spread", 'attribute = "${node.datacenter}"', `weight = ${weight}`);
const template = (name: string) => block("template", 'data = "A=1"', "env = true", `destination = "${name}"`);
const sidecar = (...lines: string[]) => ({
  group: block(
    'task "other"',
    'driver = "raw_exec"',
    block("config", 'command = "/bin/true"'),
    block("logs", "max_files = 1", "max_file_size = 1"),
    ...lines,
  ),
});
const device = (...lines: string[]) => sidecar(block("resources", block('device "gpu"', ...lines)));
const scriptCheck = (...lines: string[]) => {
  const check = block("check", 'type = "script"', 'command = "ok"', 'interval = "9s"', 'timeout = "1s"', ...lines);
  return { task: block("service", 'name = "web"', check) };
};

// Nomad's plan calls each of these edits no change.
test.concurrent.each<[string, object, object, string]>([
  ["job-spread", { job: spread(10) }, { job: spread(20) }, "Spread"],
  ["no-spread", { job: spread(10) }, {}, "Spread"],
  ["group-spread", { group: spread(10) }, { group: spread(20) }, "Spread"],
  ["stagger", { group: block("update", 'stagger = "9s"') }, { group: "" }, 'Update.Stagger: "9s" => "30s"'],
  ["restart", { task: block("restart", 'delay = "9s"') }, {}, "Delay=9s"],
  ["lifecycle", sidecar(block("lifecycle", 'hook = "prestart"')), sidecar(), "Lifecycle"],
  [
    "templates",
    { task: `${template("a")}\n${template("b")}` },
    { task: `${template("b")}\n${template("a")}` },
    "Template",
  ],
  ["plugin", { task: block("csi_plugin", 'id = "p"', 'type = "node"') }, {}, "CSIPluginConfig"],
  ["scaling", { task: block('scaling "cpu"', "min = 10", "max = 90") }, {}, "ScalingPolicy"],
  ["affinity", device(block("affinity", 'attribute = "${device.model}"', 'value = "T4"')), device(), "Affinity"],
  ["check", scriptCheck('args = ["-q"]'), scriptCheck(), "Check.Args"],
])("an edit that a plan misses is named and applied: %s", async (id, first, second, named) => {
  const job = await provider.create("Job", { jobspec: hcl(id, first) });
  expect((await provider.import("Job", `${id}@default`)).inputs).toEqual({ jobspec: hcl(id, first) });
  await job.preview({ jobspec: hcl(id, second) });
  expect(job.logged("info")).toContain(named);
  await job.up({ jobspec: hcl(id, second) });
  expect([(await hand.get(id)).Version, await job.refresh()]).toEqual([1, []]);
});

test("an edit that nothing can name is applied all the same", async () => {
  const tagged = (tags: string) => ({
    jobspec: hcl("tags", { group: block("service", 'name = "web"', `tags = ${tags}`) }),
  });
  const job = await provider.create("Job", tagged('["a", "b"]'));
  await job.up(tagged('["b", "a"]'));
  await hand.edit("tags", (live) => live.TaskGroups[0].Services[0].Tags.reverse());
  expect(await job.refresh()).toEqual(["jobspec"]);
  await job.up(tagged('["b", "a"]'));
  expect(await hand.get("tags")).toMatchObject({ Version: 3, TaskGroups: [{ Services: [{ Tags: ["b", "a"] }] }] });
});

test("removing an empty value is applied, and removing a default is no change", async () => {
  const job = await provider.create("Job", { jobspec: hcl("less", { job: "priority = 50", rev: "" }) });
  expect((await job.up({ jobspec: hcl("less", { rev: "" }) })).op).toBe("same");
  await job.up({ jobspec: hcl("less", { rev: "" }).replace('REV = ""', "") });
  expect([(await hand.task("less")).Env, await job.refresh()]).toEqual([null, []]);
});
