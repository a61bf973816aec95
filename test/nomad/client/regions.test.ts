import { describe, expect, onTestFinished, test } from "vitest";
import { startNomad, stopAfterAll, useNomad } from "../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";
import { hcl } from "../jobs/jobs.ts";
import { putPolicy } from "../support/fixtures.ts";

const server = { num_schedulers: 1, authoritative_region: "east" };
const east = await useNomad({ client: false, config: { region: "east", server } });
const west = await useNomad({
  client: false,
  acl: "fresh",
  // A leader that starts to replicate before it knows the other region tries again only after 30 s.
  config: {
    region: "west",
    server: { ...server, server_join: { retry_join: [`127.0.0.1:${east.ports.serf}`] } },
    acl: { replication_token: east.token },
  },
});
await eventually(() => east.api("GET", "/v1/jobs?region=west"));

const provider = await useProvider("nomad", east);
const inWest = await stopAfterAll(Provider.start("nomad", { ...settingsFor("nomad", east), region: "west" }));

const runsIn = async (id: string) => {
  const regions = ["east", "west"];
  const jobs = await Promise.all(regions.map((region) => fetchStored(east, `/v1/job/${id}?region=${region}`)));
  return regions.filter((_, index) => jobs[index]?.Stop === false);
};
const placed = (id: string, region: string, rev = "a") => ({ jobspec: hcl(id, { job: `region = "${region}"`, rev }) });

test("a job lives in the region that it names, and moves with it", async () => {
  const job = await provider.create("Job", placed("far", "west"));
  expect([await runsIn("far"), job.outputs.region, await job.refresh()]).toEqual([["west"], "west", []]);
  expect((await job.up(placed("far", "west", "b"))).op).toBe("update");
  expect((await job.up(placed("far", "east", "b"))).op).toBe("replace");
  expect(await runsIn("far")).toEqual(["east"]);
  await job.destroy();
  expect(await runsIn("far")).toEqual([]);
});

test("a job that no longer names a region stays where it is", async () => {
  const job = await provider.create("Job", placed("settled", "west"));
  await job.up({ jobspec: hcl("settled", { rev: "b" }) });
  expect([await runsIn("settled"), await job.refresh()]).toEqual([["west"], []]);
});

test("the provider's region comes before the job's, with a warning", async () => {
  const job = await inWest.create("Job", placed("overruled", "east"));
  expect([await runsIn("overruled"), await job.refresh()]).toEqual([["west"], []]);
  expect(job.logged("warning")).toMatch(/names the region "east".*"west"/);
  expect((await inWest.import("Job", "overruled@default")).outputs.region).toBe("west");
});

test("a job stays in its region, and in the state, when the provider's region changes", async () => {
  const job = await provider.create("Job", { jobspec: hcl("left") });
  job.provider = inWest;
  expect([await job.refresh(), (await job.preview({ jobspec: hcl("left") })).op]).toEqual([[], "same"]);
  expect(job.logged("warning")).toMatch(/stays in the region "east".*--replace/);
  await job.up({ jobspec: hcl("left", { rev: "b" }) });
  expect([await runsIn("left"), job.outputs.version]).toEqual([["east"], 1]);
  await job.destroy();
  expect(await runsIn("left")).toEqual([]);
});

test.each([
  ["replaced", { jobspec: hcl("replaced") }, { replace: true }],
  ["renamed", placed("renamed", "west"), {}],
])("a job moves to the provider's new region when it is %s", async (id, inputs, options) => {
  const job = await provider.create("Job", { jobspec: hcl(id) });
  job.provider = inWest;
  expect((await job.up(inputs, options)).op).toBe("replace");
  expect([await runsIn(id), await job.refresh()]).toEqual([["west"], []]);
});

test('a recorded "global" that is no region means the provider\'s', async () => {
  const job = await inWest.create("Job", { jobspec: hcl("anywhere") });
  job.saved.outputs.region = "global";
  expect([await job.refresh(), job.outputs.region]).toEqual([[], "west"]);
});

test('a job in a region that is named "global" stays there too', async () => {
  const global = await startNomad({ client: false, acl: "off" });
  onTestFinished(global.stop);
  await using before = await Provider.start("nomad", settingsFor("nomad", global));
  await using after = await Provider.start("nomad", { ...settingsFor("nomad", global), region: "west" });
  const job = await before.create("Job", { jobspec: hcl("rooted") });
  job.provider = after;
  await job.up({ jobspec: hcl("rooted", { rev: "b" }) });
  expect([await job.refresh(), job.outputs]).toMatchObject([[], { region: "global", version: 1 }]);
  await job.destroy();
  expect((await fetchStored(global, "/v1/job/rooted")).Stop).toBe(true);
});

test("a dispatch stays in its region when the provider's region changes", async () => {
  await provider.create("Job", { jobspec: hcl("called", { job: 'type = "batch"\nparameterized {}' }) });
  const run = await provider.create("JobDispatch", { jobId: "called" });
  const id = encodeURIComponent(run.id);
  run.provider = inWest;
  await run.refresh();
  expect([run.outputs.status, await runsIn(id)]).toEqual(["pending", ["east"]]);
  await run.destroy();
  expect(await runsIn(id)).toEqual([]);
});

// A community server refuses the block, so the proxy adds it to a job that is registered in both regions.
test.each([
  ["nowhere", false, []],
  ["where a successor has taken over", true, ["west"]],
])("a deleted multiregion job goes on running %s", async (_, hasSuccessor, regions) => {
  const id = `everywhere-${hasSuccessor}`;
  await using proxy = await startProxy(east);
  await using proxied = await Provider.start("nomad", settingsFor("nomad", proxy));
  const job = await proxied.create("Job", { jobspec: hcl(id) });
  await (hasSuccessor ? proxied : provider).create("Job", placed(id, "west"));
  const Multiregion = { Regions: [{ Name: "east" }, { Name: "west" }] };
  const body = JSON.stringify({ ...(await fetchStored(east, `/v1/job/${id}`)), Multiregion });
  proxy.breakNext(/^GET/, { status: 200, body });
  await job.destroy();
  expect(await runsIn(id)).toEqual(regions);
});

test("an unknown region is an error that says so", async () => {
  await expect(provider.create("Job", placed("lost", "north"))).rejects.toThrow(/No path to region.*Check the region/);
});

test.each([
  ["Namespace", "namespace"],
  ["NodePool", "node_pool"],
])("a %s has reached the provider's region when its write ends", async (type, key) => {
  const resource = inWest.resource(type);
  for (const description of ["one", "two", "three"]) {
    await resource.up({ name: "copied", description });
    expect(resource.outputs.description).toBe(description);
    expect(await resource.refresh()).toEqual([]);
  }
  await inWest.create(type, { name: "fresh" });
  await inWest.create("Job", { jobspec: hcl(key, { job: `${key} = "fresh"` }) });
});

test("a token of one region can have a role that was just made", async () => {
  await inWest.create("AclPolicy", { name: "reader", rulesHcl: 'node { policy = "read" }' });
  for (const name of ["one", "two", "three"]) {
    const { id } = await inWest.create("AclRole", { name, policies: [{ name: "reader" }] });
    const token = await inWest.create("AclToken", { type: "client", roles: [{ id }] });
    expect(token.outputs.roles).toEqual([{ id, name }]);
  }
});

test("a global token works in the provider's region when its create ends", async () => {
  const { outputs } = await inWest.create("AclToken", { type: "management", global: true });
  expect((await west.fetch("GET", "/v1/jobs", undefined, String(outputs.secretId))).status).toBe(200);
});

test.each([
  ["AclToken", "token", { type: "management", global: true }, { name: "renamed" }],
  ["AclRole", "role", { policies: [{ name: "lagging" }] }, { description: "new" }],
  ["AclBindingRule", "binding-rule", { authMethod: "lagging", bindType: "management" }, { description: "new" }],
])("a region that has not heard of an %s does not make it look deleted", async (type, kind, inputs, change) => {
  const config = { jwksUrl: `${east.address}/.well-known/jwks.json` };
  await provider.create("AclAuthMethod", {
    name: "lagging",
    type: "JWT",
    tokenLocality: "local",
    maxTokenTtl: "1h",
    config,
    adopt: true,
  });
  await putPolicy(east, "lagging");
  const resource = await provider.create(type, inputs);
  // As state from the bridged provider, it follows the provider's region.
  resource.saved.outputs.__steppe.place = undefined;
  const url = `/v1/acl/${kind}/${resource.id}`;

  await using proxy = await startProxy({ address: west.address, token: east.token });
  proxy.fault = (request) => {
    if (!request.url.startsWith(url) || request.url.includes("region=east")) return undefined;
    if (request.method === "GET") return { status: 404, body: "not found", headers: { "x-nomad-index": "1" } };
    return kind === "token" ? { status: 400, body: "Cannot delete nonexistent tokens" } : undefined;
  };
  await using lagging = await Provider.start("nomad", settingsFor("nomad", proxy));
  resource.provider = lagging;
  expect(await resource.refresh()).toEqual([]);
  expect((await resource.up({ ...inputs, ...change })).op).toBe("update");
  const { saved } = resource;
  await resource.destroy();
  expect(await fetchStored(east, url)).toBeUndefined();
  resource.saved = saved;
  expect(await resource.refresh()).toBe("gone");
});

test("what belongs to one region stays in it", async () => {
  await inWest.create("Variable", { path: "site", items: { name: "west" } });
  expect([(await inWest.list("Variable")).length, await provider.list("Variable")]).toEqual([1, []]);
  const settings = await Promise.all([provider, inWest].map((each) => each.create("SchedulerConfig", {})));
  expect(settings.map(({ id }) => id)).toEqual(["east", "west"].map((name) => `nomad-scheduler-configuration-${name}`));
  expect((await provider.invoke("getRegions")).regions).toEqual(["east", "west"]);
});

describe("whatever region a later run is given", () => {
  const inRegion = (NOMAD_REGION: string) =>
    Provider.start("nomad", settingsFor("nomad", east), { env: { NOMAD_REGION } });

  test("a variable is updated and deleted where it was made", async () => {
    await using later = await inRegion("west");
    const theirs = await later.create("Variable", { path: "regional", items: { of: "west" } }, "theirs");
    const variable = await provider.create("Variable", { path: "regional", items: { of: "east" } });
    variable.provider = later;
    expect(await variable.refresh()).toEqual([]);
    await variable.up({ path: "regional", items: { of: "east, still" } });
    await variable.destroy();
    expect(await fetchStored(east, "/v1/var/regional")).toBeUndefined();
    expect(await theirs.refresh()).toEqual([]);
  });

  test("a local token is revoked where it was made", async () => {
    await using later = await inRegion("west");
    const token = await later.create("AclToken", { type: "management" });
    const url = `/v1/acl/token/${token.id}?region=west`;
    expect(await fetchStored(east, url)).toMatchObject({ Global: false });
    token.provider = provider;
    await token.destroy();
    expect(await fetchStored(east, url)).toBeUndefined();
  });

  test("scheduler settings are those of the region in the import ID", async () => {
    const algorithmIn = async (region: string) =>
      (await fetchStored(east, `/v1/operator/scheduler/configuration?region=${region}`)).SchedulerConfig
        .SchedulerAlgorithm;
    const config = await provider.import("SchedulerConfig", "nomad-scheduler-configuration-west");
    await config.up({ schedulerAlgorithm: "spread" });
    expect([await algorithmIn("east"), await algorithmIn("west")]).toEqual(["binpack", "spread"]);
    const again = await provider.import("SchedulerConfig", config.id);
    expect(again.outputs.schedulerAlgorithm).toBe("spread");
  });
});
