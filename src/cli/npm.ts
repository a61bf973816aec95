/** npm 12 refuses a dependency from git or from a URL, unless the project's .npmrc allows that kind. */
import { dirname, join } from "node:path";
import { parse } from "ini";
import parseSpec from "npm-package-arg";
import { directoryOf, npmDependency, STEPPE } from "./dependencies.ts";
import { attempt, findUp, readText } from "./files.ts";
import { packageNames } from "./packages.ts";
import type { Project } from "./project.ts";
import { nodeToolchain } from "./toolchain.ts";

export interface NpmPermission {
  /** The package that needs the permission. */
  name: string;
  /** The project's .npmrc, which may not exist. */
  file: string;
  setting: "allow-git" | "allow-remote";
  /** The value that the file gives the setting. */
  value?: string;
}

/** The permissions that Steppe's package and the SDKs need. */
export function npmPermissions(project: Project): NpmPermission[] {
  if (nodeToolchain(project).manager !== "npm") return [];
  return [STEPPE, ...packageNames.map((name) => `@pulumi/${name}`)].flatMap((name) => {
    const dependency = npmDependency(project, name);
    const kind = dependency && attempt(() => parseSpec.resolve(name, dependency.spec).type);
    if (!dependency || (kind !== "git" && kind !== "remote")) return [];
    // In a workspace, npm reads the .npmrc beside the root's lockfile.
    const file = join(dirname(findUp(directoryOf(dependency), "package-lock.json") ?? dependency.manifest), ".npmrc");
    const setting = `allow-${kind}` as const;
    return [{ name, file, setting, value: parse(readText(file))[setting] }];
  });
}
