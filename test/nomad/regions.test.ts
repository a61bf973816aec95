import { expect, test } from "vitest";
import { stopAfterAll, useNomad } from "../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { fetchStored } from "../support/lifecycle.ts";
import { hcl } from "./job/jobs.ts";

const server = { num_schedulers: 1, authoritative_region: "east" };
const east = await useNomad({ client: false, config: { region: "east", server } });
const west = await useNomad({
  client: false,
  acl: "fresh",
  config: { region: "west", server, acl: { replication_token: east.token } },
});
await east.api("PUT", `/v1/agent/join?address=127.0.0.1:${west.ports.serf}`);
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

test("a job that a new region of the provider leaves behind is named", async () => {
  const job = await provider.create("Job", { jobspec: hcl("left") });
  job.provider = inWest;
  await job.up({ jobspec: hcl("left", { rev: "b" }) });
  expect(await runsIn("left")).toEqual(["east", "west"]);
  expect(job.logged("warning")).toContain('the job in "east" is left as it is');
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

test("what belongs to one region stays in it", async () => {
  await inWest.create("Variable", { path: "site", items: { name: "west" } });
  expect([(await inWest.list("Variable")).length, await provider.list("Variable")]).toEqual([1, []]);
  const settings = await Promise.all([provider, inWest].map((each) => each.create("SchedulerConfig", {})));
  expect(settings.map(({ id }) => id)).toEqual(["east", "west"].map((name) => `nomad-scheduler-configuration-${name}`));
  expect((await provider.invoke("getRegions")).regions).toEqual(["east", "west"]);
});
