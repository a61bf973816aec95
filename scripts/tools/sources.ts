import { mkdir, readdir, rename, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { onPath } from "../../src/cli/files.ts";
import { root } from "../paths.ts";
import { run, say } from "../run.ts";
import { oldVersions, versions } from "./versions.ts";

export type ToolName = Exclude<keyof typeof versions, "node">;

/** One way to put a tool at `<prefix>/bin/<name>`. It throws if that fails. */
export type Source = (name: ToolName, version: string, prefix: string) => Promise<void>;

/** A source does not offer this tool, or not on this machine. That is not a failure. */
export class NotOffered extends Error {}

export const findConda = () => onPath("micromamba") ?? onPath("conda");

const condaPackages: Partial<Record<ToolName, { name: string; only?: string; flags?: string[]; folder?: string }>> = {
  nomad: { name: "nomad" },
  consul: { name: "consul", only: oldVersions.consul },
  actionlint: { name: "actionlint" },
  tofu: { name: "opentofu" },
  "terraform-provider-consul": { name: "terraform-provider-consul", flags: ["--no-deps"], folder: "plugins" },
  // The package's dependencies would bring a Python and an old CLI.
  "pulumi-language-python": { name: "pulumi-sdk-python", flags: ["--no-deps"] },
};

export const fromConda: Source = async (name, version, prefix) => {
  const packaged = condaPackages[name];
  if (!packaged || (packaged.only ?? version) !== version) throw new NotOffered("not packaged there");
  const conda = findConda();
  if (!conda) throw new NotOffered("neither micromamba nor conda is on PATH");
  say(`Installing ${name} ${version} from conda-forge (under a minute)`);
  const flags = ["-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", ...(packaged.flags ?? [])];
  await run(conda, ["create", ...flags, `${packaged.name}=${version}`]);
  if (!packaged.folder) return;
  // The executable is deep in that folder, under a name that has the version in it.
  const files = await readdir(join(prefix, packaged.folder), { recursive: true });
  const executable = files.find((file) => basename(file).startsWith(name));
  if (!executable) throw new Error("the package holds no such executable");
  await mkdir(join(prefix, "bin"), { recursive: true });
  await rename(join(prefix, packaged.folder, executable), join(prefix, "bin", name));
};

const goTools: Partial<Record<ToolName, { main: string; flags: string[]; minutes: number; module?: string }>> = {
  pulumi: {
    main: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
    // The Automation API refuses a CLI that does not know its own version.
    flags: ["-ldflags", `-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v${versions.pulumi}`],
    minutes: 7,
  },
  consul: { main: "github.com/hashicorp/consul", flags: [], minutes: 5 },
  // These two hosts need an older Pulumi library than the CLI has.
  "pulumi-language-yaml": {
    main: "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml",
    flags: ["-ldflags", "-s -w"],
    minutes: 2,
    module: "languages",
  },
  "pulumi-language-java": {
    main: "github.com/pulumi/pulumi-java/pkg/cmd/pulumi-language-java",
    flags: ["-ldflags", "-s -w"],
    minutes: 2,
    module: "languages",
  },
};

export const fromGo: Source = async (name, version, prefix) => {
  const tool = goTools[name];
  if (!tool || version !== versions[name]) throw new NotOffered("not pinned as a Go module");
  if (!onPath("go")) throw new NotOffered("go is not on PATH");
  say(`Building ${name} ${version} with Go (once; about ${tool.minutes} minutes on two cores)`);
  const cwd = join(root, "tools", tool.module ?? name);
  await run("go", ["build", ...tool.flags, "-o", join(prefix, "bin", name), tool.main], { cwd });
};

export const fromNpm: Source = async (name, version, prefix) => {
  if (name !== "bun" && name !== "npm") throw new NotOffered("not packaged there");
  say(`Installing ${name} ${version} from npm (under a minute)`);
  await run("npm", ["install", "--prefix", prefix, "--no-audit", "--no-fund", `${name}@${version}`]);
  await mkdir(join(prefix, "bin"));
  await symlink(`../node_modules/.bin/${name}`, join(prefix, "bin", name));
};
