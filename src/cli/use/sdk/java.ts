import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openText, rewrite } from "../../files.ts";
import { asJson } from "../../host.ts";
import { packages } from "../../packages.ts";
import { programDirectory } from "../../project.ts";
import { javaBuildFile, javaPackageIn } from "../../toolchain.ts";
import { withSdkLibraries } from "./java-build.ts";
import { assertReplaceable, replaceDirectory, type Writer } from "./writer.ts";

/** The SDKs go among the project's own sources, as Pulumi advises for a local Java SDK. Maven and Gradle both look there. */
export const writeForJava: Writer = ({ project, sdks, server }) => {
  const file = javaBuildFile(project);
  if (!file) {
    throw new Error(`there is no pom.xml or build.gradle in ${programDirectory(project)} to add the SDKs to.`);
  }
  const [build, module] = [openText(file), dirname(file)];
  const text = withSdkLibraries(
    build,
    sdks.map(({ name }) => name),
  );
  for (const { name } of sdks) {
    assertReplaceable(javaPackageIn(module, "java", name), name, javaPackageIn(module, "resources", name));
  }
  for (const { name, sources } of sdks) {
    const [{ version }, resources] = [packages[name], javaPackageIn(module, "resources", name)];
    mkdirSync(resources, { recursive: true });
    writeFileSync(join(resources, "version.txt"), version);
    writeFileSync(join(resources, "plugin.json"), asJson({ resource: Boolean(server), name, version, server }));
    replaceDirectory(javaPackageIn(module, "java", name), javaPackageIn(sources, "java", name));
  }
  return () => rewrite(build, text);
};
