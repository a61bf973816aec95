import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../../scripts/paths.ts";
import { byHand } from "../nomad/jobs/jobs.ts";
import { useNomad } from "../support/agents.ts";
import { eventually } from "../support/eventually.ts";
import { ifFull } from "../support/full.ts";
import { languages, openCompiledExample, openExample } from "./example.ts";

const nomad = await useNomad();
const jobs = byHand(nomad);

async function pages() {
  const instances = await nomad.api<{ Address: string; Port: number }[]>("GET", "/v1/service/greeter");
  return Promise.all(instances.map(async ({ Address, Port }) => (await fetch(`http://${Address}:${Port}`)).text()));
}

test.for([...languages, ...ifFull("go", "java")] as const)(
  "a pack is previewed, deployed, edited, repaired and destroyed in %s",
  { timeout: 900_000 },
  async (language, context) => {
    const options = { nomad, config: { source: { value: "./greeter" } } };
    const example =
      language === "go" || language === "java"
        ? await openCompiledExample(language, context, options)
        : await openExample(language, "pack", options);
    const templates = join(example.directory, "greeter", "templates");
    await cp(join(root, "examples", "packs", "greeter"), join(templates, ".."), { recursive: true });

    const plan = await example.preview();
    expect(plan).toContain('Plan for job "greeter"');
    expect(plan).toContain('Plan for job "greeter-check"');
    await example.up();
    expect(await pages()).toEqual(["Hello", "Hello"]);
    expect(JSON.parse(await example.cli("stack", "output", "--json"))).toEqual({
      jobs: ["greeter-check", "greeter"],
      notes: "To find the page, run: nomad service info greeter\n",
    });
    const check = await jobs.get("greeter-check");

    const web = join(templates, "web.nomad.tpl");
    await writeFile(web, (await readFile(web, "utf8")).replace('var "greeting" .', "$& | upper"));
    await example.cli("config", "set", "greeting", "Welcome");
    await example.up();
    await eventually(async () => expect(await pages()).toEqual(["WELCOME", "WELCOME"]));
    expect((await jobs.get("greeter-check")).JobModifyIndex).toBe(check.JobModifyIndex);

    await jobs.scale("greeter", 1);
    expect(await example.cli("refresh", "--yes", "--skip-preview")).toContain(
      'Job "greeter" was changed on the cluster',
    );
    await rm(join(templates, "check.nomad.tpl"));
    await example.up();
    expect(await jobs.count("greeter")).toBe(2);
    expect(await jobs.get("greeter-check")).toMatchObject({ Stop: true });

    await example.expectNoChanges();
    await example.destroy();
    expect(await jobs.get("greeter")).toMatchObject({ Stop: true });
    await eventually(async () => expect(await pages()).toEqual([]));
  },
);
