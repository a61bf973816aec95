import { describe, expect, test } from "vitest";
import { inClear, secret, UNKNOWN, useProvider } from "../../support/driver.ts";
import { byHand, hcl, type Stored, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);
await hand.namespace("dock");

/** The twin of `hcl`, with some fields of its job and task changed. */
const typed = (id: string, task: object = {}, job: object = {}) => ({
  spec: {
    id,
    ...job,
    groups: [
      {
        name: "web",
        count: 1,
        ephemeralDisk: { size: 10 },
        tasks: [
          {
            name: "run",
            driver: "raw_exec",
            config: { command: "/bin/sh", args: ["-c", "exec sleep 900"] },
            env: { REV: "a" },
            resources: { cpu: 20, memory: 16 },
            logs: { maxFiles: 1, maxFileSize: 1 },
            ...task,
          },
        ],
      },
    ],
  },
});
const scalable = { update: { maxParallel: 0 } };
const REV = "spec.groups[0].tasks[0].env.REV";
const COUNT = "spec.groups[0].count";

describe.concurrent("a typed job", () => {
  test("shows a change by its path, and none for another spelling", async () => {
    const job = await provider.create("Job", typed("paths", { killTimeout: "90s" }));
    expect((await job.up(typed("paths", { killTimeout: "1m30s" }, { priority: 50 }))).op).toBe("same");
    expect(await job.refresh()).toEqual([]);
    expect((await job.up(typed("paths", { killTimeout: "90s", env: { REV: "b" } }))).changes).toEqual({
      [REV]: "update",
    });
    expect(await hand.task("paths")).toMatchObject({ Env: { REV: "b" }, KillTimeout: 90e9 });
    expect((await job.up(typed("paths2"))).op).toBe("replace");
  });

  test.each<[string, (job: Stored) => unknown, string[]]>([
    ["env", (job) => Object.assign(job.TaskGroups[0].Tasks[0].Env, { REV: "hot" }), [REV]],
    ["count", (job) => Object.assign(job.TaskGroups[0], { Count: 3 }), [COUNT]],
    ["inherited", (job) => Object.assign(job.TaskGroups[0].Update, { Canary: 1 }), ["spec.groups[0].update"]],
    ["group", (job) => job.TaskGroups.unshift({ ...job.TaskGroups[0], Name: "more" }), ["spec.groups[1]"]],
  ])("shows drift by its path, and undoes it: %s", async (id, edit, paths) => {
    const inputs = typed(id, {}, { update: { minHealthyTime: "3s" } });
    const job = await provider.create("Job", inputs);
    const { TaskGroups } = await hand.get(id);
    await hand.edit(id, edit);
    expect(await job.refresh()).toEqual(paths);
    expect(Object.keys((await job.up(inputs)).changes)).toEqual(paths);
    expect([(await hand.get(id)).TaskGroups, await job.refresh()]).toEqual([TaskGroups, []]);
  });

  test.each([true, false])("keeps the live value of an ignored path (refreshed: %s)", async (isRefreshed) => {
    const [id, options] = [`ignored-${isRefreshed}`, { ignoreChanges: [COUNT] }];
    const job = await provider.create("Job", typed(id, {}, scalable));
    await hand.scale(id, 3);
    if (isRefreshed) expect(await job.refresh(options)).toEqual([]);
    expect((await job.preview(typed(id, {}, scalable), options)).op).toBe("same");

    const next = typed(id, { env: { REV: "b" } }, scalable);
    expect((await job.up(next, options)).changes).toEqual({ [REV]: "update" });
    expect([await hand.count(id), (await hand.task(id)).Env.REV, await job.refresh(options)]).toEqual([3, "b", []]);
    await job.up(next);
    expect(await hand.count(id)).toBe(1);
  });

  test("takes over from an equal jobspec, and back, with no new version", async () => {
    const job = await provider.create("Job", { jobspec: hcl("moved") });
    for (const inputs of [typed("moved"), { jobspec: hcl("moved") }, typed("moved")]) {
      expect([(await job.up(inputs)).op, await job.refresh()]).toEqual(["same", []]);
    }
    expect((await hand.get("moved")).Version).toBe(0);
    await hand.edit("moved", (live) => Object.assign(live, { Priority: 9 }));
    expect(await job.refresh()).toEqual(["spec.priority"]);
    await job.up({ jobspec: hcl("moved", { rev: "b" }) });
    await job.up(typed("moved"));
    expect([job.outputs.jobspec, await job.refresh(), Object.keys(job.inputs)]).toEqual(["", [], ["spec"]]);
  });

  test("keeps a secret leaf secret, also when it drifts", async () => {
    const inputs = (value: string) => typed("hidden", { env: { REV: secret(value), LOG: `${value.slice(-3)}-level` } });
    const job = await provider.create("Job", inputs("walrus-one"));
    await job.preview(inputs("walrus-two"));
    await job.up(inputs("walrus-two"));
    await hand.edit("hidden", (live) => Object.assign(live.TaskGroups[0].Tasks[0].Env, { REV: "walrus-by-hand" }));
    expect(await job.refresh()).toEqual([REV]);
    expect(job.logged()).toContain('Env[LOG]: "one-level" => "two-level"');
    expect(job.logged() + inClear(job.saved)).not.toContain("walrus");
    expect(JSON.stringify(await hand.get("hidden", "/submission?version=1"))).not.toContain("walrus");
  });

  test("previews with an unknown leaf", async () => {
    const job = await provider.create("Job", typed("pending"));
    expect((await job.preview(typed("pending", { env: { REV: UNKNOWN } }))).changes).toEqual({ [REV]: "update" });
  });

  test("is listed and imported as spec", async () => {
    const inputs = typed("listed", {}, { namespace: "dock" });
    await provider.create("Job", inputs);
    expect(await provider.list("Job", { namespace: "dock", asSpec: true })).toEqual([
      { id: "spec:listed@dock", name: "listed" },
    ]);
    const job = await provider.import("Job", "spec:listed@dock");
    expect([job.id, Object.keys(job.inputs)]).toEqual(["listed", ["spec"]]);
    expect([(await job.preview(job.inputs)).op, await job.refresh()]).toEqual(["same", []]);
    expect((await job.preview(inputs)).op).toBe("same");
  });

  test("cannot go with a jobspec", async () => {
    const both = provider.resource("Job").check({ ...typed("both"), jobspec: hcl("both") });
    await expect(both).rejects.toThrow(/exactly one of jobspec and spec/);
  });
});
