import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { create } from "tar";
import { asBag } from "../../model/value.ts";
import { readJson } from "../files.ts";

/**
 * Packs a built npm package into `out`, under npm's name for it, and gives the path. `npm pack` would run the package's
 * own build. The same files give the same bytes, so a lockfile's checksum holds.
 */
export async function packTarball(directory: string, out: string, members = readdirSync(directory).sort()) {
  const { name, version } = asBag(readJson(join(directory, "package.json")));
  const file = join(out, `${String(name).replace("@", "").replace("/", "-")}-${version}.tgz`);
  mkdirSync(out, { recursive: true });
  const layout = { prefix: "package", gzip: true, portable: true, mtime: new Date("2000-01-01") };
  await create({ ...layout, file, cwd: directory }, members);
  return file;
}
