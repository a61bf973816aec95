import { expect, test } from "vitest";
import type { Bag } from "../../../../src/model/value.ts";
import { inClear, useProvider } from "../../../support/driver.ts";
import { byHand, useIdleNomad } from "../jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);

const specOf = (id: string, task: Bag) => ({
  id,
  groups: [{ name: "web", count: 0, tasks: [{ name: "run", ...task }] }],
});
const hclOf = (id: string, driver: string, config: string) =>
  `job "${id}" {\ngroup "web" {\ncount = 0\ntask "run" {\ndriver = "${driver}"\nconfig {\n${config}\n}\n}\n}\n}`;
const taskIn = (inputs: Bag) => (inputs.spec as ReturnType<typeof specOf>).groups[0]?.tasks[0];

const docker = {
  image: "shop:1.4",
  networkMode: "host",
  ipv4Address: "10.0.0.1",
  init: false,
  labels: { "traefik.enable": "true" },
  auth: { username: "shop", password: "hunter2" },
  logging: { type: "journald", config: { tag: "shop" } },
  mounts: [{ target: "/data", volumeOptions: { noCopy: true } }],
};
const dockerHcl = `image = "shop:1.4"\nnetwork_mode = "host"\nipv4_address = "10.0.0.1"\ninit = false
labels = { "traefik.enable" = "true" }\nauth {\nusername = "shop"\npassword = "hunter2"\n}
logging {\ntype = "journald"\nconfig {\ntag = "shop"\n}\n}\nmount {\ntarget = "/data"\nvolume_options {\nno_copy = true\n}\n}`;

test.each<[string, Bag, string]>([
  ["docker", { docker }, dockerHcl],
  ["exec", { exec: { command: "a", pidMode: "host" } }, 'command = "a"\npid_mode = "host"'],
  ["raw_exec", { rawExec: { command: "a", cgroupV2Override: "b" } }, 'command = "a"\ncgroup_v2_override = "b"'],
  ["java", { java: { class: "A", jvmOptions: ["-a"] } }, 'class = "A"\njvm_options = ["-a"]'],
  ["qemu", { qemu: { imagePath: "a", portMap: { ssh: 22 } } }, 'image_path = "a"\nport_map {\nssh = 22\n}'],
])("the typed %s driver gives the job that HCL does, and an import gives it back", async (driver, task, config) => {
  const job = await provider.create("Job", { jobspec: hclOf(driver, driver, config) });
  const imported = await provider.import("Job", `spec:${driver}@default`);
  expect(taskIn(imported.inputs)).toEqual({ name: "run", ...task });
  expect([(await imported.preview(imported.inputs)).op, await imported.refresh()]).toEqual(["same", []]);
  expect(inClear(imported.saved?.inputs)).not.toContain("hunter2");

  await job.up({ spec: specOf(driver, task) });
  expect([(await hand.get(driver)).Version, await job.refresh()]).toEqual([0, []]);
});

test.each([
  ["a newer setting", 'image = "a"\nteleport = true'],
  ["a number for a string", 'image = "a"\nargs = [80]'],
  ["an interpolated flag", 'image = "a"\ntty = "${meta.tty}"'],
  ["the older mounts", 'image = "a"\nmounts = [{ target = "/a" }]'],
  ["two maps", 'image = "a"\nlabels {\na = "b"\n}\nlabels {\nc = "d"\n}'],
  ["no image", 'command = "a"'],
])("an import keeps driver and config for %s", async (name, config) => {
  const id = name.replaceAll(" ", "-");
  await hand.register(hclOf(id, "docker", config));
  const imported = await provider.import("Job", `spec:${id}@default`);
  expect(taskIn(imported.inputs)).toEqual({ name: "run", driver: "docker", config: expect.any(Object) });
  expect((await imported.preview(imported.inputs)).op).toBe("same");
});

test("drift shows, and is ignored, by its path in the typed driver", async () => {
  const inputs = (tty: boolean) => ({ spec: specOf("drifting", { docker: { image: "shop:1", tty } }) });
  const job = await provider.create("Job", inputs(false));
  await hand.edit("drifting", (live) => Object.assign(live.TaskGroups[0].Tasks[0].Config, { image: "shop:2" }));
  const path = "spec.groups[0].tasks[0].docker.image";
  expect(await job.refresh()).toEqual([path]);

  await hand.edit("drifting", (live) =>
    Object.assign(live.TaskGroups[0].Tasks[0].Config, { image: "shop:3", teleport: 1 }),
  );
  await job.up(inputs(true), { ignoreChanges: [path] });
  expect((await hand.task("drifting")).Config).toEqual({ image: "shop:3", tty: true });
});

test.each<[Bag, string]>([
  [{}, " needs driver, or one of docker, exec, rawExec, java, qemu"],
  [{ driver: "docker", docker: { image: "a" } }, " cannot have both driver and docker"],
  [{ exec: { command: "a" }, config: { args: [] } }, " cannot have both exec and config; use driver with config"],
  [
    { docker: { image: "a", network_mode: "host" } },
    ".docker.network_mode is not a known property; did you mean networkMode?",
  ],
  [{ docker: {} }, ".docker.image is required"],
])("%j is refused", async (task, problem) => {
  await expect(provider.resource("Job").check({ spec: specOf("wrong", task) })).rejects.toThrow(
    `spec.groups[0].tasks[0]${problem}`,
  );
});
