/** Whether a fresh clone of the project, on another machine, could run `pulumi install` and then `pulumi up`. */
import { existsSync } from "node:fs";
import { basename, isAbsolute, join, resolve } from "node:path";
import { type Dependency, directoryOf, isNpm, sdkDependency, steppeDependency } from "../dependencies.ts";
import { COMMIT_LIMIT_MEGABYTES, isInside, isTooLargeToCommit, onPath, portablePath } from "../files.ts";
import type { Host } from "../host.ts";
import { npmPermissions } from "../npm.ts";
import { isSteppeVersion, type PackageName } from "../packages.ts";
import { platforms } from "../platforms.ts";
import { type Project, packageEntry, pluginEntries, repositoryOf, runtimeOf } from "../project.ts";
import { outputOf } from "../pulumi.ts";
import { sdksOf } from "../sdks.ts";
import { nodeToolchain } from "../toolchain.ts";
import { isLauncher } from "../use/launchers.ts";
import { type Finding, failed, ok, warning } from "./finding.ts";

const CHECK = "clone";
const USE = "Run `steppe use`.";
const USE_SDK = "Run `steppe use --sdk`.";

interface Checkout {
  project: Project;
  /** Gives nothing outside a repository, or without Git. */
  git(...args: string[]): Promise<string | undefined>;
}

export async function checkClone(project: Project, names: PackageName[], host: Host): Promise<Finding[]> {
  const program = onPath("git", host.env);
  const git = async (...args: string[]) =>
    program && outputOf(program, args, { ...host, cwd: project.directory }).catch(() => undefined);
  const checks = names.flatMap((name) => [checkRoute({ project, git }, name), checkSdk({ project, git }, name)]);
  checks.push(checkNpm({ project, git }));
  // Both providers' launchers lead to one package.
  const findings = new Map((await Promise.all(checks)).flat().map((finding) => [finding.detail, finding]));
  return findings.size > 0 ? [...findings.values()] : [ok(CHECK, `a fresh clone needs ${needsOf(project)}`)];
}

/** What a teammate must do before `pulumi up`. */
function needsOf(project: Project): string {
  const [language, dependency] = [runtimeOf(project).name, steppeDependency(project)];
  const isComplete = dependency
    ? language === "nodejs" || !isNpm(dependency)
    : pluginEntries(project.data).every(({ name, path }) => !isLauncher(launcherIn(project, path, name)));
  if (isComplete) return "only `pulumi install`";
  const steppe = dependency ? `\`${nodeToolchain(project).manager} install\`` : "`steppe` on PATH";
  // For a YAML program, `pulumi install` does nothing but download the bridged plugins.
  return language === "yaml" ? `only ${steppe}` : `${steppe}, and \`pulumi install\``;
}

const launcherIn = ({ directory }: Project, path: string, name: string) =>
  resolve(directory, path, `pulumi-resource-${name}`);

async function checkNpm({ project, git }: Checkout): Promise<Finding[]> {
  const checks = npmPermissions(project).map(async ({ name, file, setting, value }) => {
    const [npmrc, line] = [portablePath(project.directory, file), `${setting}=root`];
    const refusal = (why: string, fix: string) => [
      failed(CHECK, `npm 12 would refuse to install ${name}: ${why}`, fix),
    ];
    if (value !== "root" && value !== "all") return refusal(`${npmrc} lacks ${line}`, "Add that line, and commit it.");
    const fix = `Keep tokens in ~/.npmrc, and commit this file with ${line}.`;
    return (await git("check-ignore", "--", file)) ? refusal(`Git ignores ${npmrc}`, fix) : [];
  });
  return (await Promise.all(checks)).flat();
}

/** Checks how Pulumi would find the plugin. */
async function checkRoute(checkout: Checkout, name: PackageName): Promise<Finding[]> {
  const { project } = checkout;
  const { source = "", version = "", server } = packageEntry(project, name) ?? {};
  if (source === name && isSteppeVersion(name, version) && !server) {
    const detail = `\`pulumi install\` cannot download ${name} ${version}, which packages.${name} names`;
    return [failed(CHECK, detail, `Remove packages.${name} from the project file. The SDK can stay.`)];
  }
  // Pulumi 3.277 needs the folder of every entry, even of one that an earlier entry hides.
  const paths = pluginEntries(project.data).flatMap((entry) => (entry.name === name ? [entry.path] : []));
  if (/^(\.|\/|\w:)/.test(source)) paths.push(source);
  const [winner, ...hidden] = paths;
  if (winner === undefined) {
    const [sdk] = sdksOf(project, name);
    if (server || sdk?.server) return [];
    // A hosted SDK holds its plugin's address, so the address is unknown until the SDK is installed.
    if (!sdk && /https?:/.test(sdkDependency(project, name)?.spec ?? "")) {
      return [warning(CHECK, `the ${name} SDK is not installed, so it cannot be checked`, "Run `pulumi install`.")];
    }
    return [failed(CHECK, `nothing in the project says where Steppe's ${name} plugin comes from`, USE)];
  }
  const launcher = join(winner, `pulumi-resource-${name}`);
  const isLaunched = isLauncher(launcherIn(project, winner, name));
  const checks = [
    checkPath(checkout, project.directory, isLaunched ? launcher : winner, USE),
    ...hidden.map((path) => checkPath(checkout, project.directory, path, "Remove that entry from the project file.")),
    ...(isLaunched ? [checkMode(checkout, launcher), checkPackage(checkout)] : []),
  ];
  return (await Promise.all(checks)).flat();
}

/** Windows has no executable bit, so Git records none for a file that is added there. */
async function checkMode({ git }: Checkout, launcher: string): Promise<Finding[]> {
  const isPlain = (await git("ls-files", "--stage", "--", launcher))?.startsWith("100644");
  const fix = `Run \`git update-index --chmod=+x ${launcher}\`, and commit.`;
  return isPlain ? [failed(CHECK, `Git does not have ${launcher} as executable`, fix)] : [];
}

async function checkPackage(checkout: Checkout): Promise<Finding[]> {
  const dependency = steppeDependency(checkout.project);
  if (!dependency) {
    // Other languages have no Steppe package. Their users install Steppe on each machine, as they do Pulumi.
    if (!["nodejs", "python"].includes(runtimeOf(checkout.project).name)) return [];
    const detail = "the project does not depend on pulumi-steppe, so a clone has no plugin";
    return [failed(CHECK, detail, "Install the package into the project, then run `steppe use`.")];
  }
  const [only, ...others] = platforms.filter(({ wheelTag }) => dependency.spec.includes(wheelTag));
  const fix = "If the team has other platforms, install the wheel whose name ends in any.whl, and run `steppe use`.";
  const narrow = only && others.length === 0 ? [warning(CHECK, `Steppe's wheel runs only on ${only.name}`, fix)] : [];
  return [...(await checkSource(checkout, dependency, USE)), ...narrow];
}

async function checkSdk(checkout: Checkout, name: PackageName): Promise<Finding[]> {
  const [sdk] = sdksOf(checkout.project, name);
  const dependency = sdkDependency(checkout.project, name);
  if (sdk && isSteppeVersion(name, sdk.version)) {
    if (sdk.downloads && !sdk.server) {
      const detail = `\`pulumi install\` cannot download ${name} ${sdk.version}, which ${sdk.file} asks for`;
      const fix =
        runtimeOf(checkout.project).name === "yaml"
          ? "Delete that file."
          : `${USE_SDK} In .NET, set "resource" to false in that file.`;
      return [failed(CHECK, detail, fix)];
    }
    if (!dependency && /node_modules|site-packages/.test(sdk.file)) {
      return [
        failed(
          CHECK,
          `Steppe's ${name} SDK is installed, but is not among the project's dependencies`,
          "List it there.",
        ),
      ];
    }
  }
  return dependency ? checkSource(checkout, dependency, USE_SDK) : [];
}

const checkSource = async (checkout: Checkout, dependency: Dependency, fix: string): Promise<Finding[]> =>
  dependency.path ? checkPath(checkout, directoryOf(dependency), dependency.path, fix, dependency.manifest) : [];

/** Whether a clone would have what a file of the project names. */
async function checkPath(checkout: Checkout, base: string, path: string, fix: string, file = checkout.project.file) {
  const { project, git } = checkout;
  const [target, root] = [resolve(base, path), repositoryOf(project)];
  const lacks = (why: string, remedy = fix) => [failed(CHECK, `${basename(file)} names ${path}, ${why}`, remedy)];
  if (isAbsolute(path) || path.startsWith("~")) return lacks("a path of this machine");
  if (!isInside(root, target)) return lacks("which is outside the repository");
  if (/(^|\/)(node_modules|\.?venv)\//.test(portablePath(root, target))) return lacks("which a clone lacks");
  if (!existsSync(target)) return lacks("which does not exist");
  if (isTooLargeToCommit(target)) {
    const detail = `${basename(file)} names ${path}, which is over ${COMMIT_LIMIT_MEGABYTES} MB`;
    return [warning(CHECK, detail, "Install the wheel whose name ends in any.whl, and run `steppe use`.")];
  }
  if ((await git("ls-files", "--", target)) !== "") return [];
  if (await git("check-ignore", "--", target))
    return lacks("which Git ignores", "Take it out of .gitignore, and commit it.");
  // Uncommitted work is no fault, but a commit that has one file without the other is.
  const isPending = await git("status", "--porcelain", "--", file);
  return isPending
    ? []
    : lacks("which is not committed", `Run \`git add ${portablePath(project.directory, target)}\`, and commit.`);
}
