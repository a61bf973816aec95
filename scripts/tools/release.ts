import { createHash } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run, say } from "../run.ts";
import { NotOffered, type Source, type ToolName } from "./sources.ts";

interface Release {
  /** The address of the directory that holds both files. */
  base: string;
  archive: string;
  checksums: string;
  /** How many directories wrap the executables in the archive. */
  depth?: number;
}

const { platform, arch } = process;
const goPlatform = `${platform}_${arch === "x64" ? "amd64" : arch}`;

const hashicorp = (name: string) => (version: string) => ({
  base: `https://releases.hashicorp.com/${name}/${version}`,
  archive: `${name}_${version}_${goPlatform}.zip`,
  checksums: `${name}_${version}_SHA256SUMS`,
});

const pulumi = (version: string) => ({
  base: `https://github.com/pulumi/pulumi/releases/download/v${version}`,
  archive: `pulumi-v${version}-${platform}-${arch}.tar.gz`,
  checksums: `pulumi-${version}-checksums.txt`,
  depth: 1,
});

const releases: Partial<Record<ToolName, (version: string) => Release>> = {
  nomad: hashicorp("nomad"),
  consul: hashicorp("consul"),
  pulumi,
  "pulumi-language-python": pulumi,
  actionlint: (version) => ({
    base: `https://github.com/rhysd/actionlint/releases/download/v${version}`,
    archive: `actionlint_${version}_${goPlatform}.tar.gz`,
    checksums: `actionlint_${version}_checksums.txt`,
  }),
};

/** The makers' own archive. `STEPPE_RELEASE_MIRROR` replaces the scheme and host of its address. */
export const fromRelease: Source = async (name, version, prefix) => {
  const release = releases[name]?.(version);
  if (!release) throw new NotOffered("not published that way");
  const { origin, pathname } = new URL(release.base);
  const base = (process.env.STEPPE_RELEASE_MIRROR || origin) + pathname;

  // A firewall that drops packets must not hold up the sources that come after this one.
  const lines = (await download(`${base}/${release.checksums}`, AbortSignal.timeout(15_000))).toString().split("\n");
  const published = lines.map((line) => line.trim().split(/\s+/)).find(([, file]) => file === release.archive)?.[0];
  if (!published) throw new Error(`${release.checksums} does not list ${release.archive}`);
  say(`Downloading ${name} ${version} from ${base} (about a minute)`);
  const bytes = await download(`${base}/${release.archive}`);
  if (createHash("sha256").update(bytes).digest("hex") !== published) {
    throw new Error(`${release.archive} does not match its published checksum`);
  }

  const [archive, bin] = [join(prefix, release.archive), join(prefix, "bin")];
  await mkdir(bin, { recursive: true });
  await writeFile(archive, bytes);
  if (archive.endsWith(".zip")) await run("unzip", ["-q", archive, "-d", bin]);
  else await run("tar", ["-xzf", archive, "-C", bin, `--strip-components=${release.depth ?? 0}`]);
  await rm(archive);
};

async function download(url: string, signal?: AbortSignal): Promise<Buffer> {
  const response = await fetch(url, { signal }).catch((error) => {
    throw new Error(`could not reach ${url}: ${error.cause?.message ?? error.message}`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
