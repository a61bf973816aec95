import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { byHand, type Stored } from "../nomad/jobs/jobs.ts";
import { useNomad } from "../support/agents.ts";
import { eventually, failureOf } from "../support/eventually.ts";
import { openExample } from "./example.ts";

const nomad = await useNomad();
const hand = byHand(nomad);

test("one up does canary, smoke test and promotion, and a failed test holds it back", {
  timeout: 500_000,
}, async () => {
  const database = join(nomad.directory, "database");
  await writeFile(database, "");
  const config = { release: { value: "1" }, database: { value: database } };
  const example = await openExample("typescript", "canary", { nomad, config });
  const pagesAfterUp = async () => {
    const endpoints: Stored[] = (await example.stack.up()).outputs.endpoints?.value;
    return Promise.all(endpoints.map(async ({ address, port }) => (await fetch(`http://${address}:${port}`)).text()));
  };
  const tags = async () => (await nomad.api<Stored[]>("GET", "/v1/service/web")).flatMap(({ Tags }) => Tags).sort();
  const tested = async () => (await hand.task("smoke-test")).Env.URLS;
  expect(await pagesAfterUp()).toEqual(["release 1", "release 1"]);

  await example.cli("config", "set", "release", "2");
  expect(await pagesAfterUp()).toEqual(["release 2", "release 2"]);
  expect(await tested(), "only the canary").toMatch(/^http:\S+$/);

  await rm(database);
  await example.cli("config", "set", "release", "3");
  expect(await failureOf(example.up())).toContain("answered 500");
  const held = await hand.get("web", "/deployment");
  expect(held).toMatchObject({ Status: "running", TaskGroups: { web: { Promoted: false } } });
  const canaryUrl = await tested();
  expect(await (await fetch(canaryUrl)).text()).toBe("release 3");
  await eventually(async () => expect(await tags()).toEqual(["canary", "live", "live"]));

  await writeFile(database, "");
  expect((await example.stack.preview()).stdout).toContain(
    `will promote the canaries of deployment ${held.ID.slice(0, 8)}`,
  );
  expect(await pagesAfterUp()).toEqual(["release 3", "release 3"]);
  expect(await tested()).toBe(canaryUrl);
  expect(await hand.get("web", "/deployment")).toMatchObject({
    ID: held.ID,
    Status: "successful",
    TaskGroups: { web: { PlacedCanaries: held.TaskGroups.web.PlacedCanaries } },
  });

  // A release that fails its test is abandoned by going back to the former one.
  const serving = async () =>
    (await hand.get("web", "/allocations"))
      .flatMap(({ ID, ClientStatus }: Stored) => (ClientStatus === "running" ? ID : []))
      .sort();
  await eventually(async () => expect(await serving()).toHaveLength(2));
  const before = await serving();
  await rm(database);
  await example.cli("config", "set", "release", "4");
  expect(await failureOf(example.up())).toContain("answered 500");
  await writeFile(database, "");
  await example.cli("config", "set", "release", "3");
  expect(await pagesAfterUp()).toEqual(["release 3", "release 3"]);
  await eventually(async () => expect([await serving(), await tags()]).toEqual([before, ["live", "live"]]));

  // The canary is an ordinary allocation now, which must not run the test again.
  await example.stack.preview({ refresh: true, expectNoChanges: true });
  await example.destroy();
});
