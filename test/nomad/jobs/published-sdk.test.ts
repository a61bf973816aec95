import { join } from "node:path";
import { expect, test } from "vitest";
import { useStack } from "../../support/pulumi.ts";
import { adoptPython, publishedSdk } from "../../support/python.ts";
import { byHand, hcl, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const hand = byHand(nomad);
const jobspec = hcl("taken", { job: 'namespace = "dock"', task: 'identity {\n name = "vault"\n aud = ["a"]\n }' });
const project = await useStack({ nomad, config: { jobspec: { value: jobspec } } });

test("a program on the published SDK imports and gets jobs, and changes none", async () => {
  await hand.namespace("dock");
  await Promise.all([hand.register(jobspec), hand.register(hcl("seen"))]);
  const sdks = [await publishedSdk("pulumi-nomad==2.6.1")];
  const pulumi = await adoptPython(project, sdks, join(import.meta.dirname, "adopting.py"));

  await pulumi("up", "--yes", "--skip-preview");
  expect(JSON.parse(await project.cli("stack", "output", "--json"))).toEqual({
    taken: ["dock", "web"],
    seen: ["default", "raw_exec"],
    hasPolicy: false,
  });
  await project.cli("refresh", "--yes", "--skip-preview", "--expect-no-changes");
  await pulumi("preview", "--expect-no-changes");
  expect((await hand.get("taken", "", "dock")).Version).toBe(0);
});
