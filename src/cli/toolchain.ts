/** Which package manager a project uses, and where that keeps its list and its packages. It follows Pulumi's choices. */
import { dirname, isAbsolute, join } from "node:path";
import { findUp, isFile, namesIn } from "./files.ts";
import { type Project, programDirectory, runtimeOf } from "./project.ts";

export interface Toolchain {
  /** The package manager's command. */
  manager: string;
  /** The file that lists the dependencies. It may not exist. */
  manifest: string;
  /** The virtual environment, where the project has one of its own. */
  environment?: string;
}

const lockedBy = (directory: string, lockfiles: Record<string, string>) =>
  Object.keys(lockfiles).find((manager) => findUp(directory, lockfiles[manager] ?? ""));

const option = (project: Project, name: string): string | undefined => {
  const value = runtimeOf(project).options[name];
  return typeof value === "string" && value !== "auto" ? value || undefined : undefined;
};

export function nodeToolchain(project: Project): Toolchain {
  const program = programDirectory(project);
  const locked = lockedBy(program, { pnpm: "pnpm-lock.yaml", yarn: "yarn.lock", bun: "bun.lock" });
  return {
    manager: option(project, "packagemanager") ?? locked ?? "npm",
    manifest: findUp(program, "package.json") ?? join(program, "package.json"),
  };
}

export function pythonToolchain(project: Project): Toolchain {
  const program = programDirectory(project);
  const chosen = option(project, "toolchain") ?? lockedBy(program, { uv: "uv.lock", poetry: "poetry.lock" }) ?? "pip";
  const [requirements, pyproject] = [join(program, "requirements.txt"), findUp(program, "pyproject.toml")];
  // Pulumi makes uv's or Poetry's pyproject.toml from requirements.txt, at the first install.
  const usesPyproject = pyproject && (chosen !== "pip" || !isFile(requirements));
  const named = option(project, "virtualenv");
  const ofUv = () => join(dirname(findUp(program, "uv.lock") ?? pyproject ?? requirements), ".venv");
  const inProject = named && !isAbsolute(named) && chosen !== "poetry" ? join(project.directory, named) : undefined;
  return {
    manager: usesPyproject ? chosen : "pip",
    manifest: usesPyproject ? pyproject : requirements,
    environment: inProject ?? (chosen === "uv" && !named ? ofUv() : undefined),
  };
}

/** The directories in which a virtual environment may keep its packages, on Windows and elsewhere. */
export function sitePackagesOf(environment: string): string[] {
  const lib = join(environment, "lib");
  return [join(lib, "site-packages"), ...namesIn(lib).map((python) => join(lib, python, "site-packages"))];
}

/** The build file of the Maven or Gradle module that holds the program. Pulumi's Gradle template keeps that in `app`. */
export function javaBuildFile(project: Project): string | undefined {
  const modules = ["app", ""].map((module) => join(programDirectory(project), module));
  const names = ["pom.xml", "build.gradle", "build.gradle.kts"];
  return modules.flatMap((module) => names.map((name) => join(module, name))).find(isFile);
}

/** Where a Maven or Gradle module has the sources, or the resources, of a provider's SDK. */
export const javaPackageIn = (module: string, kind: "java" | "resources", provider: string): string =>
  join(module, "src", "main", kind, "com", "pulumi", provider);
