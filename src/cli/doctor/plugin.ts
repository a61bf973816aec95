/** Follows Pulumi's own search for a plugin. The first match wins. */
import { delimiter, join, resolve } from "node:path";
import { messageOf } from "../../model/errors.ts";
import { type Environment, isTrue } from "../../model/package.ts";
import { asBag, asList } from "../../model/value.ts";
import { executableIn, onPath } from "../files.ts";
import type { Host } from "../host.ts";
import { isSteppeVersion, type PackageName } from "../packages.ts";
import { type Project, packageEntry, pluginEntries } from "../project.ts";
import { outputOf, runPulumi } from "../pulumi.ts";
import { sdksOf } from "../sdks.ts";
import { type Finding, failed, ok, warning } from "./finding.ts";

const USE = "Run `steppe use` in the project.";

export async function checkPlugin(name: PackageName, project: Project | undefined, host: Host): Promise<Finding> {
  const attached = host.env.PULUMI_DEBUG_PROVIDERS?.split(",").find((item) => item.trim().startsWith(`${name}:`));
  if (attached) {
    const detail = `Pulumi attaches to a running process (PULUMI_DEBUG_PROVIDERS has ${attached.trim()})`;
    return warning("plugin", detail, "Unset PULUMI_DEBUG_PROVIDERS, unless you are debugging.");
  }
  // Outside a project there is nothing to switch yet.
  const notSteppe = project ? failed : warning;
  const [sdk] = project ? sdksOf(project, name) : [];
  const wanted = sdk?.version;
  const found = locate(name, wanted, project, host);
  if (!found) {
    const cached = await cachedVersion(name, wanted, host);
    if (cached && isSteppeVersion(name, cached)) return ok("plugin", `Steppe ${cached}, from the plugin cache`);
    if (cached) return notSteppe("plugin", `not Steppe: ${name} v${cached}, from the plugin cache`, USE);
    if (sdk?.server && isSteppeVersion(name, sdk.version)) {
      return ok("plugin", `Pulumi will download Steppe ${sdk.version} from ${sdk.server}`);
    }
    const plugin = wanted ? `${name} ${wanted}, which the SDK asks for` : `the bridged ${name} provider`;
    return notSteppe("plugin", `none is installed, so Pulumi would try to download ${plugin}`, USE);
  }
  const { file, directory, source } = found;
  if (!file) {
    const detail = `${source} names ${directory}, which has no pulumi-resource-${name}`;
    return failed("plugin", detail, "Install the project's dependencies, or run `steppe use` again.");
  }
  try {
    const version = await outputOf(file, ["--version"], host);
    if (isSteppeVersion(name, version)) return ok("plugin", `Steppe ${version} at ${file}, from ${source}`);
    return notSteppe("plugin", `not Steppe: ${name} ${version} at ${file}, from ${source}`, USE);
  } catch (error) {
    const fix = "Run `pulumi install`. The npm package also needs Node.js 22 or later on PATH.";
    return failed("plugin", `${file}, from ${source}, does not start: ${messageOf(error)}`, fix);
  }
}

interface Location {
  source: string;
  directory?: string;
  file?: string;
}

function locate(
  name: string,
  wanted: string | undefined,
  project: Project | undefined,
  host: Host,
): Location | undefined {
  if (project) {
    const fits = (version?: string) => !version || !wanted || version.replace(/^v/, "") === wanted;
    const entry = pluginEntries(project.data).find((entry) => entry.name === name && fits(entry.version));
    if (entry) return inDirectory(name, `plugins in ${project.file}`, resolve(project.directory, entry.path));
    const source = packageEntry(project, name)?.source;
    if (source && /^(\.|\/|\w:)/.test(source)) {
      return inDirectory(name, `packages in ${project.file}`, resolve(project.directory, source));
    }
  }
  const ambient = isTrue(host.env.PULUMI_IGNORE_AMBIENT_PLUGINS)
    ? undefined
    : onPath(`pulumi-resource-${name}`, { PATH: shellPath(host.env) });
  return ambient ? { source: "PATH", file: ambient } : undefined;
}

/** `npx` and similar tools add the packages' executables to PATH. Pulumi, started from the shell, does not get them. */
function shellPath({ PATH = "", npm_config_user_agent: packageManager }: Environment): string {
  const isAdded = (directory: string) => packageManager && directory.endsWith(join("node_modules", ".bin"));
  return PATH.split(delimiter)
    .filter((directory) => !isAdded(directory))
    .join(delimiter);
}

const inDirectory = (name: string, source: string, directory: string): Location => ({
  source,
  directory,
  file: executableIn(directory, `pulumi-resource-${name}`),
});

/** Pulumi takes the wanted version from its cache, or the newest where none is wanted. It lists the newest first. */
async function cachedVersion(name: string, wanted: string | undefined, host: Host): Promise<string | undefined> {
  const plugins = await runPulumi(["plugin", "ls", "--json"], host).then(JSON.parse, () => []);
  return asList(plugins)
    .map(asBag)
    .filter((plugin) => plugin.kind === "resource" && plugin.name === name)
    .map(({ version }) => String(version))
    .find((version) => !wanted || version === wanted);
}
