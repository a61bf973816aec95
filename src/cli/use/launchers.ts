/** The folder that Pulumi.yaml names. Pulumi refuses every command while it is missing, so it is committed. */

import { chmodSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { shellWord } from "../../model/text.ts";
import { directoryOf, isNpm, steppeDependency } from "../dependencies.ts";
import { ancestors, attempt, isDirectory, namesIn, portablePath, readText } from "../files.ts";
import type { Host } from "../host.ts";
import type { PackageName } from "../packages.ts";
import { type Project, programDirectory } from "../project.ts";
import { nodeToolchain, pythonToolchain } from "../toolchain.ts";

export const FOLDER = ".steppe";

/** This file names the directory of an installation that belongs to no project. Only the launchers read it. */
const POINTER = "steppe-path";
const pointerFile = ({ env }: Host) => join(env.PULUMI_HOME || join(homedir(), ".pulumi"), POINTER);

const NOTE = "Written by `steppe use`, which may replace it. Commit this folder.";

/** Where a launcher looks for its executable, as code for each shell, and what it says when that is not there. */
interface Search {
  sh: string[];
  cmd: string[];
  advice: string;
  /** The search finds the plugin itself, and not `steppe`, which must be told which plugin to be. */
  isPlugin?: true;
}

const ON_PATH = { sh: "steppe=$(command -v steppe)", cmd: 'for %%F in (steppe.exe) do set "steppe=%%~$PATH:F"' };

function searchOf(project: Project, plugin: string): Search {
  const dependency = steppeDependency(project);
  if (!dependency) {
    return {
      sh: [
        `steppe=$(cat "\${PULUMI_HOME:-$HOME/.pulumi}/${POINTER}" 2>/dev/null)/steppe`,
        `[ -x "$steppe" ] || ${ON_PATH.sh}`,
      ],
      cmd: [
        'if not defined PULUMI_HOME set "PULUMI_HOME=%USERPROFILE%\\.pulumi"',
        `if exist "%PULUMI_HOME%\\${POINTER}" set /p place=<"%PULUMI_HOME%\\${POINTER}"`,
        'set "steppe=%place%\\steppe.exe"',
        'if not exist "%steppe%" set "steppe=%place%\\steppe.cmd"',
        `if not exist "%steppe%" ${ON_PATH.cmd}`,
      ],
      advice: "Put `steppe` on PATH, or run `steppe use` here.",
    };
  }
  const [{ manager }, { environment }] = [nodeToolchain(project), pythonToolchain(project)];
  const at = (directory: string, unix: string, windows: string) => {
    const way = portablePath(join(project.directory, FOLDER), directory);
    return {
      sh: [`steppe=$(dirname "$0")/${shellWord(`${way}/${unix}`)}`],
      cmd: [`set "steppe=%~dp0${`${way}/${windows}`.replaceAll("/", "\\").replaceAll("%", "%%")}"`],
    };
  };
  if (isNpm(dependency)) {
    // A workspace's packages are installed at its root.
    const places = ancestors(programDirectory(project)).map((above) => join(above, "node_modules", "pulumi-steppe"));
    const installed = places.find(isDirectory) ?? join(directoryOf(dependency), "node_modules", "pulumi-steppe");
    return {
      ...at(installed, `dist/bin/${plugin}`, `dist/bin/${plugin}.cmd`),
      advice: `Run \`${manager} install\`.`,
      isPlugin: true,
    };
  }
  if (environment) return { ...at(environment, "bin/steppe", "Scripts/steppe.exe"), advice: "Run `pulumi install`." };
  return { sh: [ON_PATH.sh], cmd: [ON_PATH.cmd], advice: "Run `pulumi install`, and activate the Python environment." };
}

function filesFor(project: Project, plugin: string): Record<string, string> {
  const { sh, cmd, advice, isPlugin } = searchOf(project, plugin);
  const [role, missing] = [isPlugin ? "" : `${plugin} `, `Steppe (pulumi-steppe) is not installed. ${advice}`];
  const script = [
    "#!/bin/sh",
    `# ${NOTE}`,
    ...sh,
    `[ -x "$steppe" ] && exec "$steppe" ${role}"$@"`,
    // Pulumi prints this text straight after its own, so it starts on a new line.
    `printf '\\n%s\\n' '${missing}' >&2`,
    "exit 1",
  ];
  const batch = [
    "@echo off",
    `rem ${NOTE}`,
    "setlocal",
    ...cmd,
    `if exist "%steppe%" "%steppe%" ${role}%* & exit /b`,
    `>&2 echo ${missing}`,
    "exit /b 1",
  ];
  return { [plugin]: `${script.join("\n")}\n`, [`${plugin}.cmd`]: `${batch.join("\r\n")}\r\n` };
}

/** Says whether anything changed. */
export function writeLaunchers(project: Project, names: PackageName[], host: Host): boolean {
  if (!steppeDependency(project)) {
    mkdirSync(dirname(pointerFile(host)), { recursive: true });
    writeFileSync(pointerFile(host), host.home);
  }
  const files = names.flatMap((name) => Object.entries(filesFor(project, `pulumi-resource-${name}`)));
  // Git would otherwise give a Windows checkout's shell scripts line ends that no shell reads.
  files.push([".gitattributes", "* text eol=lf\n*.cmd text eol=crlf\n"]);
  mkdirSync(join(project.directory, FOLDER), { recursive: true });
  let changed = false;
  for (const [name, text] of files) {
    const file = join(project.directory, FOLDER, name);
    changed ||= readText(file) !== text;
    writeFileSync(file, text);
    if (text.startsWith("#!")) chmodSync(file, 0o755);
  }
  return changed;
}

/** The size is checked first, so that a real plugin is never read. */
export const isLauncher = (file: string): boolean =>
  (attempt(() => statSync(file).size) ?? 0) < 10_000 && readText(file).includes(NOTE);

/** The folder is removed with its last launcher, unless the user keeps something else in it. */
export function removeLaunchers({ directory }: Project, names: PackageName[]): void {
  const folder = join(directory, FOLDER);
  const files = names.flatMap((name) => ["", ".cmd"].map((end) => join(folder, `pulumi-resource-${name}${end}`)));
  for (const file of files.filter(isLauncher)) rmSync(file);
  if (namesIn(folder).join() === ".gitattributes") rmSync(folder, { recursive: true });
}
