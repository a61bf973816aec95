import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startNomad } from "../support/agents.ts";
import { eventually } from "../support/eventually.ts";
import { languages, openExample } from "./example.ts";

test.for(languages)("a migration gates a web service in %s", { timeout: 400_000 }, async (language, context) => {
  const nomad = await startNomad();
  context.onTestFinished(nomad.stop);
  const database = join(nomad.directory, "volume", "database");
  const config = { release: { value: "1" }, database: { value: database } };
  const example = await openExample(language, "migration", { nomad, config });
  const pages = async () => {
    const instances = await nomad.api<{ Address: string; Port: number }[]>("GET", "/v1/service/web");
    return Promise.all(instances.map(async ({ Address, Port }) => (await fetch(`http://${Address}:${Port}`)).text()));
  };

  // The database's directory is missing, so the migration fails and the service is never registered.
  await expect(example.up()).rejects.toThrow(/Directory nonexistent|No such file or directory/);
  expect((await nomad.fetch("GET", "/v1/job/web")).status).toBe(404);

  await mkdir(dirname(database));
  await example.up();
  expect(await pages()).toEqual(["release 1", "release 1"]);

  await example.cli("config", "set", "release", "2");
  await example.up();
  expect(await readFile(database, "utf8")).toBe("migrated to 1\nmigrated to 2\n");
  expect(await nomad.api("GET", "/v1/job/web/deployment")).toMatchObject({
    Status: "successful",
    TaskGroups: { web: { DesiredCanaries: 1, Promoted: true } },
  });
  await eventually(async () => expect(await pages()).toEqual(["release 2", "release 2"]));

  await example.expectNoChanges();
  await example.destroy();
  expect(await nomad.api("GET", "/v1/job/web")).toMatchObject({ Stop: true });
});
