/** One resource follows another as the owner of an object. The random histories play these through the real engine. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { byHand, hcl, noDeployment, useIdleNomad } from "../nomad/jobs/jobs.ts";
import { useConsul } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";

const [nomad, consul] = await Promise.all([useIdleNomad(), useConsul()]);
const hand = byHand(nomad);
const start = () => Provider.start("nomad", settingsFor("nomad", nomad));
const service = (id: string, rev = "a") => ({ jobspec: hcl(id, { job: noDeployment, rev }) });

test.for([
  ["Variable", { path: "skipped", items: { key: "a" } }],
  ["Job", service("skipped")],
] as const)("a %s stays in the state if the engine skips its successor", async ([type, inputs]) => {
  await using provider = await start();
  const before = await provider.create(type, inputs);
  await provider.configure();
  // Under --continue-on-error, the engine previews a write whose dependency has failed.
  await provider.resource(type).preview({ ...inputs, adopt: true });
  await expect(before.destroy()).rejects.toThrow("was to take over");
  expect(await before.refresh()).toEqual([]);
});

test("a job runs on when its renamed resource is refused", async () => {
  await using provider = await start();
  const before = await provider.create("Job", service("refused"));
  const Source = service("refused", "hotfix").jobspec;
  await hand.register(Source, { Source, Format: "hcl2" });
  await provider.configure();
  await expect(provider.create("Job", service("refused", "b"))).rejects.toThrow("already has");
  await expect(before.destroy()).rejects.toThrow("was to take over");
  expect((await hand.get("refused")).Stop).toBe(false);
});

test("a job that another stack adopts after a snapshot restore is that stack's", async () => {
  await using provider = await start();
  await using other = await start();
  const former = await provider.create("Job", service("restored"));
  const snapshot = await (await nomad.fetch("GET", "/v1/operator/snapshot")).bytes();
  await former.up(service("restored", "b"));
  await nomad.api("PUT", "/v1/operator/snapshot", snapshot);
  await other.resource("Job", "adopter", "prod").up({ ...service("restored", "c"), adopt: true });
  await former.destroy();
  expect((await hand.get("restored")).Stop).toBe(false);
});

test("a refresh does not take another stack's job that a snapshot restore has put in the place of this stack's", async () => {
  await using provider = await start();
  await using other = await start();
  await other.resource("Job", "first", "prod").up(service("returned"));
  const snapshot = await (await nomad.fetch("GET", "/v1/operator/snapshot")).bytes();
  await nomad.api("DELETE", "/v1/job/returned?purge=true");
  const second = await provider.create("Job", service("returned", "b"));
  await nomad.api("PUT", "/v1/operator/snapshot", snapshot);
  await provider.configure();
  await second.refresh();
  await expect(second.up(service("returned", "b"))).rejects.toThrow("already has");
  await second.destroy();
  expect((await hand.get("returned")).Stop).toBe(false);
});

test("a job that this stack adopted is its drift after a restore of an earlier snapshot", async () => {
  await using provider = await start();
  await using other = await start();
  await other.resource("Job", "former", "prod").up(service("given"));
  const snapshot = await (await nomad.fetch("GET", "/v1/operator/snapshot")).bytes();
  const adopter = await provider.create("Job", { ...service("given", "b"), adopt: true });
  await nomad.api("PUT", "/v1/operator/snapshot", snapshot);
  await provider.configure();
  await adopter.refresh();
  expect((await adopter.up(service("given", "b"))).op).toBe("update");
  await adopter.destroy();
  expect((await hand.get("given")).Stop).toBe(true);
});

test("deleteBeforeReplace spares an object that a resource which is checked just after shares", async () => {
  await using provider = await start();
  const inputs = { path: "shared", items: { key: "a" }, adopt: true };
  const [replaced, sharer] = [await provider.create("Variable", inputs), await provider.create("Variable", inputs)];
  const { CreateIndex } = await nomad.api("GET", "/v1/var/shared");
  await provider.configure();
  await Promise.all([
    replaced.up(inputs, { replace: true, deleteBeforeReplace: true }),
    sleep(50).then(() => sharer.up(inputs)),
  ]);
  expect(await nomad.api("GET", "/v1/var/shared")).toMatchObject({ CreateIndex });
});

test("a replacement that fails after deleteBeforeReplace does not keep the old object from being deleted", async () => {
  await using provider = await start();
  const moving = await provider.create("Job", service("shared"));
  const sharer = await provider.create("Job", { ...service("shared", "b"), adopt: true });
  await hand.register(service("theirs").jobspec);
  await provider.configure();
  await expect(moving.up(service("theirs"), { deleteBeforeReplace: true })).rejects.toThrow("already has");
  await sharer.destroy();
  expect((await hand.get("shared")).Stop).toBe(true);
});

test("a forced replacement spares a job that a stack of the same name has adopted", async () => {
  await using provider = await start();
  await using namesake = await start();
  namesake.id = "of-another-backend";
  await namesake.configure();
  const former = await provider.create("Job", service("adopted"));
  await namesake.create("Job", { ...service("adopted", "b"), adopt: true });
  await provider.configure();
  await expect(former.up(service("adopted", "c"), { replaceOnChanges: true })).rejects.toThrow("already has");
});

test("an object whose ID is its only name stays when its renamed resource is refused", async () => {
  await using provider = await Provider.start("consul", settingsFor("consul", consul));
  const inputs = { accessorId: randomUUID() };
  const before = await provider.create("AclToken", inputs);
  await provider.configure();
  await expect(provider.create("AclToken", inputs)).rejects.toThrow("already has");
  await expect(before.destroy()).rejects.toThrow("was to take over");
  expect(await before.refresh()).toEqual([]);
});

test("a token that was made again with the same ID is someone else's until a refresh", async () => {
  await using provider = await Provider.start("consul", settingsFor("consul", consul));
  const AccessorID = randomUUID();
  const token = await provider.create("AclToken", { accessorId: AccessorID });
  await token.up({ accessorId: AccessorID, description: "edited" });
  await consul.api("DELETE", `/v1/acl/token/${AccessorID}`);
  await consul.api("PUT", "/v1/acl/token", { AccessorID });
  await expect(token.destroy()).rejects.toThrow("is not the one that this stack made");
  await token.refresh();
  await token.destroy();
});

test("--replace with adopt fails for what holds data, since the object is the old one", async () => {
  await using provider = await Provider.start("consul", settingsFor("consul", consul));
  const inputs = { accessorId: randomUUID(), adopt: true };
  const token = await provider.create("AclToken", inputs);
  await provider.configure();
  await expect(token.up(inputs, { replace: true })).rejects.toThrow("deleteBeforeReplace");
  await provider.configure();
  expect((await token.up(inputs)).op).toBe("same");
  expect(await token.refresh()).toEqual([]);
});
