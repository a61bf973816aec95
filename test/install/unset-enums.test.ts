import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useNomad } from "../support/agents.ts";
import { useStack } from "../support/pulumi.ts";
import { adoptPython, generatedSdks } from "../support/python.ts";

const nomad = await useNomad({ client: false });
const project = await useStack({ nomad });

const PROGRAM = `import pulumi_nomad as nomad
task = {"name": "run", "driver": "raw_exec", "config": {"command": "true"}}
nomad.Job("j", spec={"id": "j", "groups": [{"name": "g", "restart": {"attempts": 1}, "tasks": [task]}]})
`;

test("Python's SDK bears the empty strings that 0.1.0 saved for unset enums", { timeout: 400_000 }, async () => {
  await writeFile(join(project.scratch, "job.py"), PROGRAM);
  const pulumi = await adoptPython(project, [await generatedSdks()], join(project.scratch, "job.py"));
  await pulumi("up", "--yes", "--skip-preview");

  const state = await project.stack.exportStack();
  const { outputs } = state.deployment.resources.find(({ type }) => type === "nomad:index/job:Job");
  const { restart } = outputs.spec.groups[0];
  expect([outputs.waitFor, restart.mode], "what is saved now").toEqual([undefined, undefined]);
  outputs.waitFor = restart.mode = "";
  await project.stack.importStack(state);
  expect(await pulumi("preview", "--expect-no-changes")).toContain("2 unchanged");
});
