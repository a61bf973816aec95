import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import type { Bag } from "../../../src/model/value.ts";
import { freePort } from "../../support/agents.ts";
import { inClear, Provider, secret, UNKNOWN, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { byHand, hcl, useIdleNomad } from "../jobs/jobs.ts";
import { type Files, pack, repository, variable, write } from "./packs.ts";

vi.stubEnv("XDG_CACHE_HOME", write({}));
const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const jobs = byHand(nomad);

const REV = '[[ var "rev" . ]]';
const templateOf = (name: string) => `templates/${name}.nomad.tpl`;
const filesOf = (templates: Record<string, string>): Files =>
  pack({
    "variables.hcl": variable("rev", 'default = "a"') + variable("unused", "default = 0"),
    ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [templateOf(name), text])),
  });
const packOf = (templates: Record<string, string>) => write(filesOf(templates));
const versions = (...ids: string[]) => Promise.all(ids.map(async (id) => (await jobs.get(id))?.Version));
const revOf = async (id: string) => (await jobs.task(id)).Env.REV;

/** Begins a new run of the engine, and forgets what was logged. */
async function nextRun() {
  await provider.configure();
  provider.logs.length = 0;
}

describe("updates", () => {
  test("a preview shows each plan, and an edit reaches only the jobs that it changes", async () => {
    const source = packOf({ a: hcl("edit-a", { rev: REV }), b: hcl("edit-b") });
    const resource = provider.resource("Pack", "edit");
    expect((await resource.preview({ source })).outputs).toMatchObject({
      name: "edit",
      packName: "demo",
      packVersion: "1.2.0",
      jobs: UNKNOWN,
    });
    expect(resource.logged()).toMatch(/^(?=.*Plan for job "edit-a")(?=.*Plan for job "edit-b")/s);
    expect(await versions("edit-a", "edit-b")).toEqual([undefined, undefined]);
    await resource.up({ source });
    expect(resource.outputs.jobs).toMatchObject([
      { template: `demo/${templateOf("a")}`, name: "edit-a", namespace: "default" },
      { name: "edit-b" },
    ]);

    await nextRun();
    const edited = { source, vars: { rev: "b" } };
    expect(Object.keys((await resource.preview(edited)).changes)).toEqual([expect.stringMatching(/^vars/)]);
    expect(resource.logged()).toContain('"a" => "b"');
    expect(resource.logged()).not.toContain("edit-b");
    await resource.up(edited);
    expect(await versions("edit-a", "edit-b")).toEqual([1, 0]);

    write({ [templateOf("b")]: hcl("edit-b", { memory: 32 }) }, source);
    expect((await resource.up(edited)).changes).toEqual({ source: "update" });
    expect(await versions("edit-a", "edit-b")).toEqual([1, 1]);
    await resource.destroy();
    expect([(await jobs.get("edit-a")).Stop, (await jobs.get("edit-b")).Stop]).toEqual([true, true]);
  });

  test("another clone, a comment and a variable that nothing reads are no change", async () => {
    const source = packOf({ a: hcl("same", { job: 'meta { team = "web" }' }) });
    const resource = await provider.create("Pack", { source, name: "prod" });
    expect((await jobs.get("same")).Meta).toEqual({
      team: "web",
      "pack.name": "demo",
      "pack.deployment_name": "prod",
      "pack.job": "same",
      "pack.registry": "<<local folder>>",
      "pack.version": "<<none>>",
    });
    const clone = write({});
    cpSync(source, clone, { recursive: true });
    write({ [templateOf("a")]: `# A comment\n${hcl("same", { job: 'meta { team = "web" }' })}` }, clone);
    expect((await resource.up({ source: clone, name: "prod", vars: { unused: 1 } })).op).toBe("same");
    expect(await resource.refresh()).toEqual([]);

    await resource.up({ source, name: "live" });
    expect((await jobs.get("same")).Meta["pack.deployment_name"]).toBe("live");
  });

  test("a job whose template is gone, empty or of another ID is stopped, and a renamed template keeps its job", async () => {
    const optional = `[[ if eq (var "rev" .) "a" ]]${hcl("off")}[[ end ]]`;
    const source = packOf({ gone: hcl("gone"), optional, moved: hcl(`moved-${REV}`), kept: hcl("kept") });
    const resource = await provider.create("Pack", { source, deregisterOnDestroy: false });
    rmSync(join(source, templateOf("gone")));
    renameSync(join(source, templateOf("kept")), join(source, templateOf("renamed")));

    await nextRun();
    const inputs = { source, deregisterOnDestroy: false, vars: { rev: "b" } };
    await resource.preview(inputs);
    expect(resource.logged().match(/(?<=Job ")[^"]*(?=" is no longer in the pack)/g)).toEqual([
      "gone",
      "moved-a",
      "off",
    ]);
    await resource.up(inputs);
    await resource.destroy();
    const stopped = await Promise.all(
      ["gone", "off", "moved-a", "moved-b", "kept"].map(async (id) => (await jobs.get(id)).Stop),
    );
    expect(stopped).toEqual([true, true, true, false, false]);
    expect(await versions("kept")).toEqual([0]);
  });

  test.for([
    [{ b: "job {" }, /b\.nomad\.tpl: as it is rendered.*the job is not valid/],
    [{ b: hcl("reader", { rev: '${file("a")}' }) }, "A template can use fileContents instead"],
    [{ b: hcl("unwritten") }, 'b.nomad.tpl both give the job "unwritten"'],
    [{ b: '[[ fail "No." ]]' }, "line 1, column 4: fail: No."],
  ] as const)("nothing is written for a wrong pack: $1", async ([templates, message]) => {
    const inputs = { source: packOf({ a: hcl("unwritten"), ...templates }) };
    const resource = provider.resource("Pack");
    await expect(resource.preview(inputs)).rejects.toThrow(message);
    await expect(resource.up(inputs)).rejects.toThrow(message);
    expect([resource.saved, await jobs.get("unwritten")]).toEqual([undefined, undefined]);
  });

  test("a failure keeps the jobs that were made, and the next update makes the rest", async () => {
    const inputs = { source: packOf({ a: hcl("made"), b: hcl("late", { job: 'namespace = "later"' }) }) };
    const resource = provider.resource("Pack");
    await resource.preview(inputs);
    await expect(resource.up(inputs)).rejects.toThrow(/b\.nomad\.tpl: .*nonexistent namespace "later"/);
    expect(resource.outputs.jobs).toMatchObject([{ name: "made" }]);
    await resource.refresh();

    await jobs.namespace("later");
    await nextRun();
    await resource.up(inputs);
    expect(resource.outputs.jobs).toMatchObject([
      { name: "made", version: 0 },
      { name: "late", namespace: "later" },
    ]);
    expect((await resource.preview(inputs)).op).toBe("same");
  });

  test("a wait that fails is taken up again, and until it ends no job is stopped", async () => {
    const source = packOf({ a: hcl(`waited-${REV}`) });
    const resource = await provider.create("Pack", { source });
    const inputs = { source, vars: { rev: "b" }, waitFor: "healthy" };
    for (const _ of [1, 2]) {
      await nextRun();
      const failing = resource.up(inputs).catch((error) => error.message);
      await eventually(() => expect(resource.logged()).toContain("cannot place"));
      await provider.cancel();
      expect(await failing).toMatch(/a\.nomad\.tpl: .*cancel/s);
      expect(resource.outputs.jobs).toMatchObject([{ name: "waited-b" }, { name: "waited-a" }]);
      expect((await jobs.get("waited-a")).Stop).toBe(false);
    }
    await nextRun();
    await resource.up({ ...inputs, waitFor: "registered" });
    expect([(await jobs.get("waited-a")).Stop, (await jobs.get("waited-b")).Version]).toEqual([true, 0]);
  });

  test("a refresh finds a job that was edited or purged, and the update puts only that one back", async () => {
    const inputs = { source: packOf({ a: hcl("drift-a"), b: hcl("drift-b"), c: hcl("drift-c") }) };
    const resource = await provider.create("Pack", inputs);
    await jobs.edit("drift-a", (job) => Object.assign(job.TaskGroups[0].Tasks[0].Env, { REV: "by hand" }));
    await jobs.purge("drift-b");
    expect(await resource.refresh()).toEqual(["source"]);
    expect(resource.logged("warning")).toMatch(
      /Job "drift-a" was changed on the cluster.*by hand.*Job "drift-b" is gone/s,
    );
    await resource.up(inputs);
    expect([await revOf("drift-a"), ...(await versions("drift-b", "drift-c"))]).toEqual(["a", 0, 0]);
    expect(await resource.refresh()).toEqual([]);
  });

  test("the namespace goes to every job, and a new one moves them", async () => {
    await Promise.all(["one", "two"].map(jobs.namespace));
    const source = packOf({ a: hcl("placed") });
    const resource = await provider.create("Pack", { source, namespace: "one" });
    await resource.up({ source, namespace: "two" });
    expect([(await jobs.get("placed", "", "one")).Stop, (await jobs.get("placed", "", "two")).Stop]).toEqual([
      true,
      false,
    ]);
  });

  test("random values stay for good, and the time until the job changes otherwise", async () => {
    const source = packOf({ a: hcl("steady", { rev: `[[ uuidv4 ]] [[ now.UnixMilli ]] ${REV}` }) });
    write({ "outputs.tpl": "[[ randAlpha 12 ]] [[ now.UnixMilli ]]" }, source);
    const resource = await provider.create("Pack", { source });
    const [uuid, time] = (await revOf("steady")).split(" ");
    await eventually(() => expect(Date.now()).toBeGreaterThan(Number(time)));
    expect((await resource.up({ source })).op).toBe("same");
    expect(await resource.refresh()).toEqual([]);

    await resource.up({ source, vars: { rev: "b" } });
    expect((await revOf("steady")).split(" ")).toEqual([uuid, expect.not.stringContaining(time), "b"]);
    expect((await resource.up({ source, vars: { rev: "b" } })).op).toBe("same");
    expect(resource.logged() + inClear(resource.saved)).not.toContain(uuid);
  });

  test("the state records the commit, and a branch that moved is a change that restarts only what differs", async () => {
    const { url, commit } = repository();
    const first = commit(filesOf({ a: hcl("git-a"), b: hcl("git-b") }));
    const inputs = { source: url, ref: "main" };
    const resource = await provider.create("Pack", inputs);
    expect(resource.outputs.commit).toBe(first);
    expect((await jobs.get("git-a")).Meta).toMatchObject({ "pack.registry": url, "pack.version": "main" });
    expect((await resource.preview(inputs)).op).toBe("same");

    const second = commit({ [templateOf("a")]: hcl("git-a", { rev: "b" }) });
    expect(await resource.preview(inputs)).toMatchObject({
      changes: { commit: "update" },
      outputs: { commit: second },
    });
    expect(resource.logged()).toContain(`moves from commit ${first.slice(0, 12)} to ${second.slice(0, 12)}`);
    await resource.up(inputs);
    expect([resource.outputs.commit, ...(await versions("git-a", "git-b"))]).toEqual([second, 1, 0]);
  });
});

test("a nomad_variable block is not passed over in silence, and a pack without templates is refused", async () => {
  const source = packOf({ a: hcl("needy") });
  write({ "variables.hcl": 'nomad_variable "db" {\n path = "db"\n items = {}\n}' }, source);
  const resource = provider.resource("Pack");
  await resource.preview({ source });
  expect(resource.logged("warning")).toContain('nomad_variable "db" is not written');
  await expect(resource.up({ source: packOf({}) })).rejects.toThrow("the pack has no job");
});

test("a preview does not fail for a cluster, a Nomad variable or a value that is not there yet", async () => {
  const source = packOf({ a: hcl("early", { rev: '[[ (nomadVariable "not/yet" "default").Items.a ]]' }) });
  const resource = provider.resource("Pack");
  expect((await resource.preview({ source })).op).toBe("create");
  expect(resource.logged("warning")).toContain("There is no plan");
  expect((await resource.preview({ source, vars: { rev: UNKNOWN } })).outputs.jobs).toBe(UNKNOWN);

  await using absent = await Provider.start("nomad", { address: `http://127.0.0.1:${await freePort()}` });
  expect((await absent.resource("Pack").preview({ source: packOf({ a: hcl("early") }) })).outputs.packName).toBe(
    "demo",
  );
});

test("what is made from a secret shows in no plan, state or stored source, and other values still do", async () => {
  const source = packOf({
    a: hcl("hushed", { rev: '[[ var "rev" . | sha1sum ]]', group: 'count = [[ var "unused" . ]]' }),
    b: hcl("open"),
  });
  const resource = await provider.create("Pack", { source, vars: { rev: secret("first-password") } });
  const hashes = [await revOf("hushed")];
  for (const vars of [{ rev: secret("second-password"), unused: 7 }, { rev: "open" }]) {
    await resource.preview({ source, vars });
    await resource.up({ source, vars });
    if (vars.unused) hashes.push(await revOf("hushed"));
    const stored = await Promise.all([0, 1].map((version) => jobs.get("hushed", `/submission?version=${version}`)));
    expect(resource.logged() + inClear(resource.saved) + JSON.stringify(stored)).not.toMatch(
      new RegExp([...hashes, "-password"].join("|")),
    );
  }
  expect(resource.logged()).toMatch(/Count: "?0"? => "?7/);
  expect((await jobs.get("open", "/submission?version=0")).Source).toContain('job "open"');
});

test("a fail that prints the parts of a secret shows only the pack's own words", async () => {
  const source = packOf({
    a: '[[ $parts := splitList ":" (var "rev" .) ]][[ fail (printf "bad user %s with %s" (first $parts) (last $parts)) ]]',
  });
  const inputs = { source, vars: { rev: secret("admin:hunter2") } };
  for (const run of [() => provider.resource("Pack").up(inputs), () => provider.invoke("getPack", inputs)])
    await expect(run()).rejects.toThrow(
      /a\.nomad\.tpl, line 1, column \d+: fail: bad user \[secret\] with \[secret\]$/,
    );
});

test("Stop and Start in Nomad's UI keeps a job in its deployment", async () => {
  const source = packOf({ a: hcl("restarted", { job: 'meta {\n owner = "ops"\n }' }) });
  const resource = await provider.create("Pack", { source, name: "restarting" });
  await jobs.stop("restarted");
  await jobs.startAsUi("restarted");
  expect(await jobs.get("restarted")).toMatchObject({
    Stop: false,
    Meta: { owner: "ops", "pack.deployment_name": "restarting", "pack.job": "restarted", "pack.name": "demo" },
  });
  expect([await resource.refresh(), resource.logged("warning")]).toEqual([[], ""]);
});

describe("ownership", () => {
  /** The same resource in another stack. */
  const elsewhere = (type: string) => {
    const resource = provider.resource(type);
    return Object.assign(resource, { urn: resource.urn.replace(":test::", ":other::") });
  };

  test("what nomad-pack deployed is refused before anything is written, and taken over with adopt", async () => {
    const meta = 'meta = { "pack.name" = "demo", "pack.deployment_name" = "demo", "pack.path" = "/somewhere/demo" }';
    await jobs.register(hcl("theirs", { job: meta }));
    const { CreateIndex } = await jobs.get("theirs");
    const inputs = { source: packOf({ a: hcl("theirs"), b: hcl("ours") }), name: "demo" };
    const resource = provider.resource("Pack");
    await resource.preview(inputs);
    expect(resource.logged("warning")).toContain('the job "theirs", which this resource did not make');
    await expect(resource.up(inputs)).rejects.toThrow(/the job "theirs".*`adopt`.*with the ID theirs@default/s);
    const imported = await provider.import("Pack", "theirs@default");
    expect(imported.outputs).toMatchObject({ id: "demo", name: "demo", jobs: [{ name: "theirs" }] });
    expect(await versions("theirs", "ours")).toEqual([0, undefined]);

    await resource.up({ ...inputs, adopt: true });
    expect(await jobs.get("theirs")).toMatchObject({
      CreateIndex,
      Version: 1,
      Meta: expect.not.objectContaining({ "pack.path": expect.anything() }),
    });
    expect((await resource.preview(inputs)).op).toBe("same");
  });

  test("an imported deployment keeps the jobs that the pack gives, and stops the others", async () => {
    const meta = 'meta = { "pack.name" = "demo", "pack.deployment_name" = "demo@latest" }';
    for (const id of ["imported", "left-over"]) await jobs.register(hcl(id, { job: meta }));
    const resource = await provider.import("Pack", "demo@latest");
    const inputs = { source: packOf({ a: hcl("imported", { rev: "b" }) }) };
    expect((await resource.up(inputs)).op).toBe("update");
    expect(await jobs.get("imported")).toMatchObject({ Version: 1, Meta: { "pack.deployment_name": "demo@latest" } });
    expect((await jobs.get("left-over")).Stop).toBe(true);
    expect((await resource.preview(inputs)).op).toBe("same");
  });

  test("a job that an update adds is refused too, unless it is stopped", async () => {
    const source = packOf({ a: hcl("first") });
    const resource = await provider.create("Pack", { source });
    await jobs.register(hcl("second"));
    write({ [templateOf("b")]: hcl("second") }, source);
    await expect(resource.up({ source })).rejects.toThrow('the job "second", which this resource did not make');
    await jobs.stop("second");
    await resource.up({ source });
    expect((await jobs.get("second")).Stop).toBe(false);
  });

  test("two deployments of one pack do not share a job, in one stack or in two", async () => {
    const source = packOf({ a: hcl("shared") });
    const resource = await provider.create("Pack", { source });
    await expect(provider.create("Pack", { source })).rejects.toThrow(
      'another resource of this stack has the job "shared"',
    );
    await nextRun();
    await expect(provider.create("Pack", { source })).rejects.toThrow(`"shared" of the deployment "${resource.id}"`);
    await nextRun();
    const other = elsewhere("Pack");
    await expect(other.up({ source, name: resource.id })).rejects.toThrow("which this resource did not make");

    await other.up({ source, adopt: true });
    await nextRun();
    await resource.destroy();
    expect((await jobs.get("shared")).Stop).toBe(false);
  });

  test("of two deployments that are created at once, not both get the job", async () => {
    const source = packOf({ a: hcl("raced") });
    const results = await Promise.allSettled([1, 2].map(() => provider.create("Pack", { source })));
    expect(results.filter(({ status }) => status === "rejected").length).toBeGreaterThan(0);
    expect((await jobs.get("raced"))?.Version ?? 0).toBe(0);
  });

  test("a job keeps running through a rename, a forced replacement and a move to another Pack or a Job", async () => {
    const inputs: Bag = { source: packOf({ a: hcl("roaming"), b: hcl("staying") }), name: "roaming" };
    const old = await provider.create("Pack", inputs);
    await nextRun();
    const renamed = await provider.create("Pack", inputs);
    await old.destroy();
    await nextRun();
    expect(await versions("roaming", "staying")).toEqual([0, 0]);
    await renamed.up(inputs, { replace: true });
    expect(await versions("roaming", "staying")).toEqual([1, 1]);

    const other = await provider.create("Pack", { source: packOf({ c: hcl("third") }) });
    await nextRun();
    await other.up({ source: packOf({ a: hcl("roaming"), c: hcl("third") }), adopt: true });
    await renamed.up({ ...inputs, source: packOf({ b: hcl("staying") }) });
    expect((await jobs.get("roaming")).Stop).toBe(false);

    await nextRun();
    await provider.create("Job", { jobspec: hcl("staying") });
    await renamed.destroy();
    expect((await jobs.get("staying")).Stop).toBe(false);
  });

  test("a job that was made again under the same ID is neither updated nor stopped until a refresh", async () => {
    const source = packOf({ a: hcl("remade", { rev: REV }) });
    const resource = await provider.create("Pack", { source });
    await jobs.purge("remade");
    await jobs.register(hcl("remade", { rev: "theirs" }));
    await expect(resource.up({ source, vars: { rev: "b" } })).rejects.toThrow("is not the one that this stack made");
    await expect(resource.destroy()).rejects.toThrow("is not the one that this stack made");
    expect(await jobs.get("remade")).toMatchObject({ Version: 0, Stop: false });

    await resource.refresh();
    expect(resource.logged("warning")).toContain("now manages what it found");
    await resource.up({ source, vars: { rev: "b" } });
    expect(await revOf("remade")).toBe("b");
  });
});
