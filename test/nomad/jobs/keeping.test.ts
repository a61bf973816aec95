/** A job stays up, or stays stopped, through what others do to it and through an update that fails. */
import { beforeEach, expect, test } from "vitest";
import { buildStandalone } from "../../../scripts/build/standalone.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { startProxy } from "../../support/proxy.ts";
import { pack, write } from "../packs/packs.ts";
import { byHand, hcl, noDeployment, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);
beforeEach(() => provider.configure());

const service = (id: string, rev = "a") => ({ jobspec: hcl(id, { job: noDeployment, rev }) });
const asBatch = (id: string, group?: string) => ({ jobspec: hcl(id, { job: 'type = "batch"', group }) });

test("a change of kind that the token may not register leaves the old job untouched", async () => {
  await nomad.api("POST", "/v1/acl/policy/writer", { Name: "writer", Rules: 'namespace "*" { policy = "write" }' });
  const { SecretID } = await nomad.api("POST", "/v1/acl/token", { Type: "client", Policies: ["writer"] });
  await using writer = await Provider.start("nomad", settingsFor("nomad", nomad, SecretID));
  const job = await writer.create("Job", service("denied"));
  const before = await hand.get("denied");
  const volume = 'volume "data" {\n type = "host"\n source = "data"\n }';
  await expect(job.up(asBatch("denied", volume))).rejects.toThrow("403");
  expect(await hand.get("denied")).toMatchObject({ Stop: false, Version: 0, CreateIndex: before.CreateIndex });
});

test("a change of kind that fails after the purge puts the old job back", async () => {
  await using proxy = await startProxy(nomad);
  await using flaky = await Provider.start("nomad", settingsFor("nomad", proxy));
  const job = await flaky.create("Job", service("restored"));
  proxy.breakNext(/^POST \/v1\/jobs\?/, undefined, { status: 400, body: "refused" });
  await expect(job.up(asBatch("restored"))).rejects.toThrow("refused");
  expect(await hand.get("restored")).toMatchObject({ Stop: false, Type: "service" });

  await flaky.configure();
  await job.up(asBatch("restored"));
  expect(await hand.get("restored")).toMatchObject({ Stop: false, Type: "batch" });
});

test("a job runs on when its renamed resource fails, and the engine goes on to the deletes", async () => {
  const job = await provider.create("Job", service("renamed"));
  await provider.configure();
  await expect(provider.create("Job", { jobspec: hcl("renamed", { group: "count = -1" }) })).rejects.toThrow(
    "negative",
  );
  await expect(job.destroy()).rejects.toThrow("was to take over");
  expect((await hand.get("renamed")).Stop).toBe(false);
});

test("a second resource with the same job ID is refused, in the first update and in a later one", async () => {
  const [inputs, copied] = [service("copied"), { jobspec: hcl("copied", { job: "priority = 60" }) }];
  const job = await provider.create("Job", inputs);
  const refusal = 'another resource of this stack has the job "copied"';
  await expect(provider.create("Job", copied)).rejects.toThrow(refusal);

  await provider.configure();
  const copy = provider.resource("Job");
  await job.preview(inputs);
  await copy.preview(copied);
  expect(copy.logged("warning")).toContain(refusal);
  await expect(copy.up(copied)).rejects.toThrow(refusal);
  expect(await hand.get("copied")).toMatchObject({ Priority: 50, Version: 0 });
});

test("an adopted job is the adopter's after any number of scaling events", async () => {
  const former = await provider.create("Job", service("scaled"));
  await using other = await Provider.start("nomad", settingsFor("nomad", nomad));
  const adopter = other.resource("Job", "adopter", "prod");
  await adopter.up({ ...service("scaled"), adopt: true });
  expect(await adopter.refresh()).toEqual([]);
  for (let count = 0; count < 25; count++) await hand.scale("scaled", 2 + (count % 2));
  await former.destroy();
  expect((await hand.get("scaled")).Stop).toBe(false);
  await adopter.destroy();
  expect((await hand.get("scaled")).Stop).toBe(true);
});

test("a job that was stopped by hand stays stopped after garbage collection, until the program changes", async () => {
  const job = await provider.create("Job", service("collected"));
  await hand.stop("collected");
  const upWithRefresh = async (inputs: object) => {
    await job.refresh();
    return (await job.up(inputs)).op;
  };
  expect(await upWithRefresh(service("collected"))).toBe("same");
  await eventually(async () => {
    await nomad.api("PUT", "/v1/system/gc");
    expect(await hand.get("collected")).toBeUndefined();
  });
  expect(await upWithRefresh(service("collected"))).toBe("same");
  await job.up({ ...service("collected"), purgeOnDestroy: true });
  expect(await hand.get("collected")).toBeUndefined();
  await job.up(service("collected", "b"));
  expect((await hand.get("collected")).Stop).toBe(false);
});

test.each([
  ["as it is", "hotfix"],
  ["with another edit", "next"],
])("a hotfix that the program has taken in can be renamed: %s", async (_, rev) => {
  const id = `hotfix-${rev}`;
  const job = await provider.create("Job", service(id));
  const { jobspec } = service(id, "hotfix");
  await hand.register(jobspec, { Source: jobspec, Format: "hcl2" });
  await job.up({ jobspec });
  await provider.configure();
  await provider.create("Job", service(id, rev));
  await job.destroy();
  expect([(await hand.get(id)).Stop, (await hand.task(id)).Env.REV]).toEqual([false, rev]);
});

test("a pack that fails with no room for its state still stops all of its jobs", { timeout: 400_000 }, async () => {
  const ids = Array.from({ length: 60 }, (_, index) => `packed-${index}`);
  const source = write(pack(Object.fromEntries(ids.map((id) => [`templates/${id}.nomad.tpl`, hcl(id)]))));
  await using standalone = await Provider.start("nomad", settingsFor("nomad", nomad), { bin: await buildStandalone() });
  const resource = standalone.resource("Pack");
  const failure = resource.up({ source, waitFor: "healthy" }).catch((error) => error);
  const stops = () => Promise.all(ids.map(async (id) => (await hand.get(id))?.Stop));
  await eventually(async () => expect(await stops()).toEqual(ids.map(() => false)));
  await standalone.cancel();
  expect(await failure).toBeInstanceOf(Error);
  expect(resource.record.omitted).toContain("__deployment");

  await standalone.configure();
  await resource.destroy();
  expect(await stops()).toEqual(ids.map(() => true));
});
