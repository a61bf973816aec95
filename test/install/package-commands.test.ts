import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildExecutables, buildSchemas, schemaFile } from "../../scripts/build/index.ts";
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
