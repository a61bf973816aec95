import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { withLock } from "./lock.ts";

/** A reader sees the old file or the new one, never a part. */
export async function writeAtomically(path: string, content: string | Uint8Array, mode = 0o644): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.${process.pid}.partial`, content, { mode });
  await rename(`${path}.${process.pid}.partial`, path);
}

/** A short hash of the content of files and directory trees. */
async function fingerprint(paths: string[]): Promise<string> {
  const hash = createHash("sha256");
  const add = async (path: string): Promise<void> => {
    if ((await stat(path)).isFile()) return void hash.update(await readFile(path));
    for (const name of (await readdir(path)).sort()) {
      hash.update(name);
      await add(join(path, name));
    }
  };
  for (const path of paths) await add(path);
  return hash.digest("hex").slice(0, 16);
}

/** Runs `make` unless `output` exists and was made from the same `inputs`. Safe from many processes at once. */
export async function makeIfStale(output: string, inputs: string[], make: () => Promise<unknown>): Promise<string> {
  await withLock(output, async () => {
    const [stamp, wanted] = [`${output}.inputs`, await fingerprint(inputs)];
    const made = await stat(output)
      .then(() => readFile(stamp, "utf8"))
      .catch(() => undefined);
    if (made === wanted) return;
    await writeFile(stamp, "");
    await make();
    await writeFile(stamp, wanted);
  });
  return output;
}
