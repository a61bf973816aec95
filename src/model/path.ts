import { asBag, asList, isBag, own } from "./value.ts";

export type Path = readonly (string | number)[];

/** Writes a path as Pulumi does: `a.b[0]`, `m["x.y"]`. */
export function formatPath(path: Path): string {
  const step = (key: string | number, index: number) => {
    if (typeof key === "number") return `[${key}]`;
    if (/^[A-Za-z_]\w*$/.test(key)) return index === 0 ? key : `.${key}`;
    // The parser of Pulumi 3.277 knows one escape only.
    return `["${key.replaceAll('"', '\\"')}"]`;
  };
  return path.map(step).join("");
}

export function parsePath(text: string): Path {
  const steps = text.matchAll(/\["((?:\\"|[^"])*)"\]|\[(\d+)\]|\[(\*)\]|([^.[]+)/g);
  return Array.from(steps, ([, quoted, index, wildcard, plain]) =>
    index === undefined ? (quoted?.replaceAll('\\"', '"') ?? wildcard ?? plain ?? "") : Number(index),
  );
}

/** Whether the path lies at or under the pattern, in which `*` is any one step. */
export const isUnder = (path: Path, pattern: Path): boolean =>
  pattern.length <= path.length && pattern.every((step, index) => step === "*" || step === path[index]);

/** A copy of `target` that has the values of `source` wherever the pattern points. */
export function graft(target: unknown, source: unknown, [step, ...rest]: Path): unknown {
  if (step === undefined) return source;
  if (Array.isArray(target)) {
    const items = asList(source);
    if (step === "*" && rest.length === 0) return items;
    const matches = (index: number) => (step === "*" || step === index) && index < items.length;
    return target.map((item, index) => (matches(index) ? graft(item, items[index], rest) : item));
  }
  if (typeof step === "number" || !(isBag(target) || (target === undefined && isBag(source)))) return target;
  const [into, from] = [asBag(target), asBag(source)];
  const keys = step === "*" ? Object.keys({ ...into, ...from }) : [step];
  const grafted = keys.map((key) => [key, graft(own(into, key), own(from, key), rest)] as const);
  const entries = Object.entries({ ...into, ...Object.fromEntries(grafted) });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Like `graft`, for several patterns. */
export const graftAll = (target: unknown, source: unknown, patterns: Path[]): unknown =>
  patterns.reduce((grafted, pattern) => graft(grafted, source, pattern), target);
