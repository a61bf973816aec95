import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { MAX_TEXT_BYTES } from "../../model/limits.ts";
import { spend, spendOnBytes } from "../../template/budget.ts";
import type { Source } from "../../template/source.ts";

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** `name` is what errors call the file. */
export function readFile(path: string, name: string): Buffer {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(stats ? `${name} is not a regular file` : `there is no file ${name}`);
  if (stats.size > MAX_TEXT_BYTES) throw new Error(`${name} is larger than the limit of 16 MiB`);
  spendOnBytes(stats.size);
  return readFileSync(path);
}

export function sourceOf(bytes: Buffer, name: string): Source {
  if (!isUtf8(bytes)) throw new Error(`${name} is not UTF-8 text`);
  return { name, text: new TextDecoder().decode(bytes) };
}

/**
 * The files that a pack may read: those under some folders, wherever links lead. Reads are synchronous, because
 * templates cannot wait.
 */
export class Files {
  readonly #allowed: string[];

  constructor(allowed: string[]) {
    this.#allowed = allowed.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  }

  read(path: string, name: string): Buffer {
    return readFile(this.#resolve(path, name), name);
  }

  /** The paths of all files under a folder, in order and with slashes. */
  list(folder: string, name: string, parents: string[] = []): string[] {
    const real = this.#resolve(folder, name);
    if (parents.includes(real)) throw new Error(`${name} is a link to a folder that holds it`);
    return readdirSync(real)
      .sort()
      .flatMap((entry) => {
        spend(100);
        const path = join(real, entry);
        if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [entry];
        return this.list(path, `${name}/${entry}`, [...parents, real]).map((inner) => `${entry}/${inner}`);
      });
  }

  #resolve(path: string, name: string): string {
    spend(100);
    // A path outside is refused whether it exists or not, so that a pack learns nothing about it.
    const real = existsSync(path) ? realpathSync(path) : undefined;
    if (!this.#allowed.some((folder) => isInside(folder, real ?? path))) {
      throw new Error(`${name} is outside the pack and the project; to let the pack read it, list it in allowPaths`);
    }
    if (!real) throw new Error(`there is no file ${name}`);
    return real;
  }
}
