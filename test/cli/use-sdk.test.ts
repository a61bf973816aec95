/** `steppe use --sdk` in Go and Java, as far as no compiler is needed. `test/install/members` runs the SDKs. */
import { appendFile, cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root } from "../../scripts/paths.ts";
import { openProject } from "../../scripts/pulumi/project.ts";
import { languageHosts } from "../../scripts/sdk/hosts.ts";
import { withSdkLibraries } from "../../src/cli/use/sdk/java-build.ts";
import { cloneForTeammate } from "../install/teammate.ts";
import { steppe } from "./command.ts";

async function openGoProject() {
  const project = await openProject({ path: [await languageHosts()] });
  onTestFinished(project.stop);
  await cp(join(root, "examples", "go", "pack"), project.directory, { recursive: true });
  const use = (...args: string[]) =>
    steppe(["use", "--sdk", "--json", ...args], { cwd: project.directory, env: { ...process.env, ...project.env } });
  return { project, use, inProject: (path: string) => join(project.directory, path) };
}

test("a second run keeps a Go project's providers and adds the new one, and a clone has their modules", async () => {
  const { project, use, inProject } = await openGoProject();
  const providersOf = async (...args: string[]) => {
    const { out, err } = await use(...args);
    expect(out, err).toContain('"warnings": []');
    return JSON.parse(out).providers;
  };
  // What the published SDK, and then `pulumi package add`, leave behind.
  await appendFile(
    inProject("go.mod"),
    `require github.com/pulumi/pulumi-nomad/sdk/v2 v2.6.1
require github.com/pulumi/pulumi-nomad/sdk/v2/go v0.0.0
replace github.com/pulumi/pulumi-nomad/sdk/v2/go => ./sdks/nomad
`,
  );
  expect(await providersOf()).toEqual(["nomad"]);
  const library = `github.com/pulumi/pulumi/sdk/v3 ${await project.cli("version")}`;
  expect(await readFile(inProject("sdks/nomad/go.mod"), "utf8")).toContain(library);

  const program = await readFile(inProject("main.go"), "utf8");
  await writeFile(inProject("main.go"), program.replace("nomad/sdk/v2/go/nomad", "consul/sdk/v3/go/consul"));
  expect(await providersOf()).toEqual(["nomad", "consul"]);
  expect(await providersOf("consul")).toEqual(["nomad", "consul"]);

  const { exec, directory } = await cloneForTeammate(project);
  const sdks = ["nomad/sdk/v2/go/nomad", "consul/sdk/v3/go/consul"].map((path) => `github.com/pulumi/pulumi-${path}`);
  const resolved = await exec("go", "list", "-mod=readonly", "-deps", "-f", "{{.Dir}}", ".", ...sdks);
  expect(resolved.split("\n")).toEqual(
    expect.arrayContaining(["nomad", "consul"].map((name) => join(directory, "sdks", name, "go", name))),
  );
});

test("a directory of the user's own is not replaced", async () => {
  const { use, inProject } = await openGoProject();
  await mkdir(inProject("sdks/nomad"), { recursive: true });
  await writeFile(inProject("sdks/nomad/mine.go"), "package mine\n");
  expect(await use()).toMatchObject({ code: 1, err: expect.stringContaining("holds something else") });
  expect(await readFile(inProject("sdks/nomad/mine.go"), "utf8")).toBe("package mine\n");
});

const dependency = (group: string, artifact: string, version: string) =>
  `  <dependency>\n      <groupId>${group}</groupId>\n      <artifactId>${artifact}</artifactId>\n      <version>${version}</version>\n  </dependency>\n`;
const [pulumi, published] = [dependency("com.pulumi", "pulumi", "1"), dependency("com.pulumi", "nomad", "2.6.1")];
const jsr305 = dependency("com.google.code.findbugs", "jsr305", "3.0.2");
const gson = dependency("com.google.code.gson", "gson", "2.10");
const ownGson = gson.replace("2.10", "2.13");
const inert = `<!--\n${pulumi}${gson}-->\n<dependencyManagement>\n${pulumi}${gson}</dependencyManagement>\n`;
const consul = dependency("com.pulumi", "consul", "3.15.0");
const inGradle = (...names: string[]) => names.map((name) => `  implementation("${name}")\n`).join("");
const added = inGradle("com.google.code.findbugs:jsr305:3.0.2", "com.google.code.gson:gson:2.10");
const groovy = "  implementation 'com.pulumi:pulumi:[1.3,2.0)'\n";
const excluding = `  implementation("com.pulumi:pulumi:1") {\n    exclude(group = "a")\n  }\n`;
const crlf = (text: string) => text.replaceAll("\n", "\r\n");

test.each([
  ["pom.xml", "the published SDKs", published + pulumi + consul, pulumi + jsr305 + gson + consul],
  ["pom.xml", "its own gson", ownGson + pulumi, ownGson + pulumi + jsr305],
  ["pom.xml", "comments and managed versions", inert + pulumi, inert + pulumi + jsr305 + gson],
  ["pom.xml", "CRLF", crlf(pulumi + published), crlf(pulumi + jsr305 + gson)],
  ["build.gradle", "the published SDK", groovy + inGradle("com.pulumi:nomad:2.6.1"), groovy + added],
  ["build.gradle.kts", "a block, and a comment", `//${groovy}${excluding}`, `//${groovy}${excluding}${added}`],
])("%s with %s gets the libraries of Steppe's SDK, once", (file, _, before, after) => {
  for (const text of [before, after]) expect(withSdkLibraries({ file, text }, ["nomad"])).toBe(after);
});

test("a build file that names Pulumi's library in another way is left to the user", () => {
  expect(() => withSdkLibraries({ file: "build.gradle", text: "implementation(libs.pulumi)\n" }, ["nomad"])).toThrow(
    /Add com.google.code.findbugs:jsr305:3.0.2 and com.google.code.gson:gson:2.10 to it/,
  );
});
