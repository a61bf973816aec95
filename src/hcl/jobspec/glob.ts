import { readdir, realpath, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { MAX_ENTRIES, TOO_MANY } from "../../model/limits.ts";

/**
 * The regular files under `root` that match a `fileset` pattern, as sorted relative paths.
 * Node's own glob will not do: it hides dot files, and reads `!`, `+` and `@` as operators.
 */
export async function glob(root: string, pattern: string): Promise<string[]> {
  const found = new Set<string>();
  let visits = 0;
  /** `above` holds the real paths of the directories that `**` has entered, so that it follows no link in a circle. */
  async function walk(path: string, segments: readonly string[], above: readonly string[]): Promise<void> {
    if (++visits > MAX_ENTRIES) throw new Error(`the search meets ${TOO_MANY}`);
    const [segment, ...rest] = segments;
    if (segment === undefined) {
      if ((await stat(path).catch(() => undefined))?.isFile()) found.add(relative(root, path).replaceAll(sep, "/"));
    } else if (segment === "**") {
      const real = await realpath(path).catch(() => undefined);
      if (!real || above.includes(real)) return;
      await walk(path, rest, above);
      for (const name of await readdir(path).catch(() => [])) await walk(join(path, name), segments, [...above, real]);
    } else if (/[*?[\\]/.test(segment)) {
      const matcher = matcherOf(segment);
      for (const name of await readdir(path).catch(() => []))
        if (matcher.test(name)) await walk(join(path, name), rest, above);
    } else {
      await walk(join(path, segment), rest, above);
    }
  }
  for (const one of alternatives(pattern)) await walk(root, one.split("/"), []);
  return [...found].sort();
}

function alternatives(pattern: string): string[] {
  const [, before, choices, after] = /^(.*)(?<!\\)\{([^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  return choices === undefined ? [pattern] : choices.split(",").flatMap((one) => alternatives(before + one + after));
}

function matcherOf(segment: string): RegExp {
  const literal = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const source = segment.replace(/\\(.)|\[(\^?)((?:\\.|[^\]])+)\]|\*+|./gsu, (token, escaped, negated, members) => {
    if (members) return `[${negated}${members.replace(/\\(.)|[^-]/gsu, (all: string, one = all) => literal(one))}]`;
    if (escaped) return literal(escaped);
    return token.startsWith("*") ? ".*" : token === "?" ? "." : literal(token);
  });
  return new RegExp(`^${source}$`, "su");
}
