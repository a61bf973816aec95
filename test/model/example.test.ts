/** A declaration's example, where users meet it. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildSchemas } from "../../scripts/build/index.ts";
import { openProject } from "../../scripts/pulumi/project.ts";
import { buildSdks, sdkDirectory } from "../../scripts/sdk/index.ts";
import { stopAfterAll } from "../support/agents.ts";

const project = await stopAfterAll(openProject());

test("pulumi package info shows it", async () => {
  const schema = join(await buildSchemas(), "consul.json");
  const info = await project.cli("package", "info", schema, "--module", "index", "--function", "getKeyPrefix");
  expect(info).toContain('{"pathPrefix":"shop/config/"}');
});

test.each([
  ["nodejs", "getKeyPrefix.d.ts", 'consul.getKeyPrefixOutput({ pathPrefix: "shop/config/" })', "path_prefix="],
  ["python", "pulumi_consul/get_key_prefix.py", 'get_key_prefix_output(path_prefix="shop/config/")', "const result"],
])("the %s SDK has it in its own language", async (language, file, own, other) => {
  await buildSdks(language);
  const source = await readFile(join(sdkDirectory(language, "consul"), file), "utf8");
  expect(source).toContain(own);
  expect(source).not.toContain(other);
  expect(source).not.toContain("{{%");
});
