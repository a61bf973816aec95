import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findUp, isFile } from "../../files.ts";
import { type PackageName, packages } from "../../packages.ts";
import { programDirectory } from "../../project.ts";
import { runPulumi, runTool } from "../../pulumi.ts";
import { finishGoSdk } from "./generated.ts";
import { assertReplaceable, replaceDirectory, type Writer } from "./writer.ts";

/** The published SDK's module, so that no import changes and libraries built on it get Steppe's too. */
const moduleOf = (name: PackageName) =>
  `github.com/pulumi/pulumi-${name}/sdk/v${Number.parseInt(packages[name].version, 10)}`;

/** Generated code calls what is new in Pulumi's library, so it needs the release of the CLI that generated it. */
const goMod = (name: PackageName, pulumiVersion: string) => `module ${moduleOf(name)}

go 1.21

require (
	github.com/blang/semver v3.5.1+incompatible
	github.com/pulumi/pulumi/sdk/v3 v${pulumiVersion}
)
`;

export const writeForGo: Writer = async ({ project, sdks }, host) => {
  const manifest = findUp(programDirectory(project), "go.mod");
  if (!manifest) throw new Error(`there is no go.mod in ${programDirectory(project)} or above it to add the SDKs to.`);
  const root = dirname(manifest);
  const pulumiVersion = (await runPulumi(["version"], host)).replace(/^v/, "");
  for (const { name } of sdks) assertReplaceable(join(root, "sdks", name), name);
  for (const { name, sources } of sdks) {
    replaceDirectory(join(root, "sdks", name), finishGoSdk(sources, name));
    writeFileSync(join(root, "sdks", name, "go.mod"), goMod(name, pulumiVersion));
  }
  const go = (...args: string[]) => runTool(["go", ...args], root, { ...host, env: { ...host.env, GOWORK: "off" } });
  return async () => {
    host.err("Running go mod tidy\n");
    const edits = sdks.flatMap(({ name }) => [
      `-require=${moduleOf(name)}@v${packages[name].version}`,
      `-replace=${moduleOf(name)}=./sdks/${name}`,
      // `pulumi package add` names the module so, and two modules with one package are ambiguous.
      `-droprequire=${moduleOf(name)}/go`,
      `-dropreplace=${moduleOf(name)}/go`,
    ]);
    await go("mod", "edit", ...edits);
    // `go mod tidy` would drop an SDK that the program does not import yet, so a package imports each while it runs.
    const holder = mkdtempSync(join(root, "sdks", "imports-"));
    const imports = sdks.map(({ name }) => `import _ "${moduleOf(name)}/go/${name}"\n`);
    writeFileSync(join(holder, "imports.go"), `package imports\n${imports.join("")}`);
    try {
      await go("mod", "tidy");
      if (isFile(join(root, "vendor", "modules.txt"))) await go("mod", "vendor");
    } finally {
      rmSync(holder, { recursive: true });
    }
  };
};
