import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildExecutables, buildSchemas, packageNames, schemaFile } from "../../scripts/build/index.ts";
import { openProject } from "../../scripts/pulumi/project.ts";
import { languageHosts } from "../../scripts/sdk/hosts.ts";
import { stopAfterAll } from "../support/agents.ts";

const project = await stopAfterAll(openProject({ path: [await languageHosts()] }));
const bin = await buildExecutables();
const written = (path: string) => readFile(join(project.directory, path), "utf8");

test("pulumi package gen-sdk takes a plugin", async () => {
  await project.cli("package", "gen-sdk", join(bin, "pulumi-resource-consul"), "--language", "python");
  expect(await written("sdk/python/pulumi_consul/acl_policy.py")).toContain("class AclPolicy(pulumi.CustomResource)");
});

test.each(packageNames)("Pulumi has no warning for the %s schema, as it hands it to a language host", async (name) => {
  await buildSchemas();
  // The CLI writes the schema anew for the host, and that text is what the host warns of.
  await writeFile(join(project.directory, "bound.json"), await project.cli("package", "get-schema", schemaFile(name)));
  expect(await project.exec("sh", "-c", "pulumi schema check bound.json 2>&1")).toBe("");
});

test("pulumi package add takes a plugin, and records it in the project", async () => {
  await writeFile(join(project.directory, "package.json"), "{}");
  await project.cli("package", "add", join(bin, "pulumi-resource-nomad"));
  expect(await written("sdks/nomad/namespace.ts")).toContain("class Namespace extends pulumi.CustomResource");
  expect(await written("Pulumi.yaml")).toMatch(/packages:\s+nomad:/);
});

test("pulumi package add takes a schema, and records nothing for pulumi install to download", async () => {
  await buildSchemas();
  await writeFile(join(project.directory, "package.json"), "{}");
  await project.cli("package", "add", schemaFile("consul"));
  expect(await written("sdks/consul/keys.ts")).toContain("class Keys extends pulumi.CustomResource");
  expect(await written("Pulumi.yaml")).not.toContain("consul");
});
