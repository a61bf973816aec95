/** The guide's programs. No template can be downloaded here, so an example stands in for what `pulumi new` writes. */
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { buildExecutables } from "../../scripts/build/index.ts";
import { writeAtomically } from "../../scripts/files.ts";
import { openProject, type Project } from "../../scripts/pulumi/project.ts";
import { programHost } from "../../scripts/sdk/hosts.ts";
import { cloneForTeammate } from "../install/teammate.ts";
import { useNomad } from "../support/agents.ts";
import { ifFull } from "../support/full.ts";
import { openExampleIn } from "../support/languages.ts";
import { openStack } from "../support/pulumi.ts";
import { adoptPython, generatedSdks } from "../support/python.ts";
import { blocksOf } from "./pages.ts";

const nomad = await useNomad();
const env = { NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token };
const blockIn = (language: string) => blocksOf("getting-started", language)[0];

async function inPython() {
  const project = await openStack({ env });
  onTestFinished(project.stop);
  await writeFile(join(project.scratch, "hello.py"), blockIn("python"));
  return adoptPython(project, [await generatedSdks()], join(project.scratch, "hello.py"));
}

/** A teammate's clone passes `doctor` with no warning about the project. */
async function fromClone(project: Project) {
  const clone = await cloneForTeammate(project);
  expect(await clone.exec("steppe", "doctor", "nomad")).toMatch(/ok +clone .*`steppe` on PATH.*ok +plugin +Steppe/s);
  return clone.cli;
}

async function inYaml() {
  const project = await openProject({ env, path: [await programHost("yaml"), await buildExecutables()] });
  onTestFinished(project.stop);
  await writeAtomically(join(project.directory, "jobs", "hello.nomad.hcl"), blockIn("hcl"));
  await writeFile(join(project.directory, "Pulumi.yaml"), blockIn("yaml"));
  await project.exec("sh", "-ec", blocksOf("getting-started", "sh")[1]);
  return fromClone(project);
}

async function compiled(language: "go" | "java", context: TestContext) {
  const project = await openExampleIn(language, context, { env });
  const inProject = (path: string) => join(project.directory, path);
  await project.exec("steppe", "use", "--sdk", "nomad");
  if (language === "java") {
    await rm(inProject("src/main/java/example"), { recursive: true });
    const pom = await readFile(inProject("pom.xml"), "utf8");
    await writeFile(inProject("pom.xml"), pom.replace("example.App", "myproject.App"));
  }
  await writeAtomically(
    inProject(language === "go" ? "main.go" : "src/main/java/myproject/App.java"),
    blockIn(language),
  );
  const pulumi = await fromClone(project);
  await pulumi("install");
  return pulumi;
}

test.for(["yaml", ...ifFull("python", "go", "java")] as const)(
  "the first program in %s deploys, shows drift and is destroyed",
  { timeout: 900_000 },
  async (language, context) => {
    const pulumi = await (language === "yaml"
      ? inYaml()
      : language === "python"
        ? inPython()
        : compiled(language, context));
    expect(await pulumi("up", "--yes", "--skip-preview")).toContain('deployment: "successful"');
    await nomad.api("POST", "/v1/job/hello/scale", { Target: { Group: "hello" }, Count: 2 });
    expect(await pulumi("preview", "--refresh")).toContain('Count: "2" => "1"');
    await pulumi("destroy", "--yes", "--skip-preview");
    expect(await nomad.api("GET", "/v1/job/hello")).toMatchObject({ Stop: true });
  },
);
