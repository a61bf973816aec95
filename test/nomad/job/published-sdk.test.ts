import { join } from "node:path";
import { expect, test } from "vitest";
import { useStack } from "../../support/pulumi.ts";
import { publishedSdk, runPython } from "../../support/python.ts";
import { byHand, hcl, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const hand = byHand(nomad);
const jobspec = hcl("taken", { job: 'namespace = "dock"', task: 'identity {\n name = "vault"\n aud = ["a"]\n }' });
const project = await useStack({ nomad, config: { jobspec: { value: jobspec } } });

test("a program on the published SDK imports and gets jobs, and changes none", async () => {
  await hand.namespace("dock");
  await Promise.all([hand.register(jobspec), hand.register(hcl("seen"))]);
  const [sdks, path] = [[await publishedSdk("pulumi-nomad==2.6.1")], join(import.meta.dirname, "adopting.py")];

  await runPython(project, sdks, path, "up");
  expect(JSON.parse(await project.cli("stack", "output", "--json"))).toEqual({
    taken: ["dock", "web"],
    seen: ["default", "raw_exec"],
    hasPolicy: false,
  });
  await project.cli("refresh", "--yes", "--skip-preview", "--expect-no-changes");
  await runPython(project, sdks, path, "empty-preview");
  expect((await hand.get("taken", "", "dock")).Version).toBe(0);
});
