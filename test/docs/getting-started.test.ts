import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useNomad } from "../support/agents.ts";
import { useStack } from "../support/pulumi.ts";
import { adoptPython, generatedSdks } from "../support/python.ts";
import { codeIn } from "./pages.ts";

const nomad = await useNomad();
const project = await useStack({ env: { NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token } });

test("the first program of the guide deploys, shows drift and is destroyed", { timeout: 400_000 }, async () => {
  const file = join(project.scratch, "hello.py");
  await writeFile(file, codeIn("python").find(({ name }) => name.includes("getting-started")).code);
  const pulumi = await adoptPython(project, [await generatedSdks()], file);

  expect(await pulumi("up", "--yes", "--skip-preview")).toContain('deployment: "successful"');
  await nomad.api("POST", "/v1/job/hello/scale", { Target: { Group: "hello" }, Count: 2 });
  expect(await pulumi("preview", "--refresh")).toContain('Count: "2" => "1"');
  await pulumi("destroy", "--yes", "--skip-preview");
  expect(await nomad.api("GET", "/v1/job/hello")).toMatchObject({ Stop: true });
});
