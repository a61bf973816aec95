/** Go's regular expressions, on ordinary text. RE2 takes linear time, so no pattern can stall a render. */
import { RE2JS } from "re2js";
import { checkLength, LimitError, spend } from "./budget.ts";

const MAX_PATTERN = 10_000;
const MAX_CACHED = 100;

export interface Match {
  start: number;
  end: number;
  /** The whole match, and then each group. */
  groups: (string | null)[];
}

const cache = new Map<string, RE2JS>();

export class Pattern {
  readonly #compiled: RE2JS;

  constructor(source: string) {
    if (source.length > MAX_PATTERN) throw new LimitError("the pattern is longer than the limit of 10,000 characters");
    this.#compiled = cache.get(source) ?? RE2JS.compile(source);
    spend(this.#compiled.programSize());
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(source, this.#compiled);
  }

  get namedGroups(): Record<string, number> {
    return this.#compiled.namedGroups();
  }

  /** At most `count` matches, or all if it is negative. As in Go, an empty match right after another is skipped. */
  matches(text: string, count = -1): Match[] {
    spend((text.length * this.#compiled.programSize()) / 16);
    const matcher = this.#compiled.matcher(text);
    const found: Match[] = [];
    while (found.length !== count && matcher.find()) {
      const [start, end] = [matcher.start(), matcher.end()];
      spend(5 + matcher.groupCount());
      const isInPair = (text.codePointAt(start - 1) ?? 0) > 0xffff;
      if (start === end && (start === found.at(-1)?.end || isInPair)) continue;
      found.push({ start, end, groups: Array.from({ length: matcher.groupCount() + 1 }, (_, i) => matcher.group(i)) });
    }
    return found;
  }

  /** Unless the replacement is literal, `$1`, `${1}` and `$name` in it stand for groups. */
  replace(text: string, replacement: string, { isLiteral = false } = {}): string {
    let [result, position] = ["", 0];
    for (const match of this.matches(text)) {
      result += text.slice(position, match.start) + (isLiteral ? replacement : this.#expand(replacement, match));
      checkLength(result.length);
      position = match.end;
    }
    return result + text.slice(position);
  }

  #expand(replacement: string, { groups }: Match): string {
    let length = 0;
    spend(replacement.length / 16);
    return replacement.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare;
      if (name === undefined) return "$";
      const group = groups[/^(0|[1-9]\d*)$/.test(name) ? Number(name) : (this.namedGroups[name] ?? -1)] ?? "";
      length += group.length;
      checkLength(length);
      return group;
    });
  }
}
