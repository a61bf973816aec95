import { readdir, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";

/**
 * The regular files under `root` that match a `fileset` pattern, as sorted relative paths.
 * Node's own glob will not do: it hides dot files, and reads `!`, `+` and `@` as operators.
 */
export async function glob(root: string, pattern: string): Promise<string[]> {
  const found = await Promise.all(alternatives(pattern).map((one) => walk(root, one.split("/"))));
  return [...new Set(found.flat().map((file) => relative(root, file).replaceAll(sep, "/")))].sort();
}

function alternatives(pattern: string): string[] {
  const [, before, choices, after] = /^(.*)(?<!\\)\{([^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  return choices === undefined ? [pattern] : choices.split(",").flatMap((one) => alternatives(before + one + after));
}

async function walk(path: string, segments: readonly string[]): Promise<string[]> {
  const [segment, ...rest] = segments;
  if (segment === undefined) return (await stat(path).catch(() => undefined))?.isFile() ? [path] : [];
  if (!/[*?[\\]/.test(segment)) return walk(join(path, segment), rest);

  const names = await readdir(path).catch(() => []);
  const matcher = matcherOf(segment);
  const branches =
    segment === "**"
      ? [walk(path, rest), ...names.map((name) => walk(join(path, name), segments))]
      : names.filter((name) => matcher.test(name)).map((name) => walk(join(path, name), rest));
  return (await Promise.all(branches)).flat();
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
