import { checkLength, joined, spend } from "./budget.ts";
import { type Directive, format, show } from "./format.ts";
import { integerOf, typeOf, type Value } from "./values.ts";

const DIRECTIVE = /%([-+# 0]*)(\*|\d+)?(?:\.(\*|\d*))?(?:\[(\d+)\])?([\xc0-\xff][\x80-\xbf]*|[\s\S]|$)/g;
const MAX_WIDTH = 1_000_000;

/** Go's `fmt.Sprintf`, with the notes that it writes in place of missing and extra arguments. */
export function sprintf(layout: string, args: Value[]): string {
  let next = 0;
  let isReordered = false;
  let length = 0;

  function sizeOf(text: string): number {
    const size = Number(text === "*" ? integerOf(args[next++] ?? null) : text);
    if (!(Math.abs(size) <= MAX_WIDTH))
      throw new Error("a width or precision must be an int within the limit of 1,000,000");
    return size;
  }

  function write(flags: string, width?: string, precision?: string, position?: string, verb = ""): string {
    const directive: Directive = { verb, flags, width: width === undefined ? undefined : sizeOf(width) };
    if (precision !== undefined) directive.precision = sizeOf(precision);
    if (directive.width && directive.width < 0)
      Object.assign(directive, { width: -directive.width, flags: `-${flags}` });
    if (position) {
      isReordered = true;
      if (args[Number(position) - 1] === undefined) return `%!${verb}(BADINDEX)`;
      next = Number(position) - 1;
    }
    if (verb === "") return "%!(NOVERB)";
    if (verb === "%") return verb;
    return next < args.length ? format(args[next++] ?? null, directive) : `%!${verb}(MISSING)`;
  }

  const text = layout.replace(DIRECTIVE, (_, flags, width, precision, position, verb) => {
    const written = write(flags, width, precision, position, verb);
    spend(2);
    length += written.length;
    checkLength(length);
    return written;
  });
  if (isReordered || next >= args.length) return text;
  const describe = (value: Value) => (value === null ? "<nil>" : `${typeOf(value)}=${show(value)}`);
  return `${text}%!(EXTRA ${joined(args.slice(next), ", ", describe)})`;
}

/** Go's `fmt.Sprint`, which puts a space between two values only if neither is a string. */
export const sprint = (args: Value[]): string =>
  joined(args.entries(), "", ([index, value]) => {
    const isApart = index > 0 && typeof value !== "string" && typeof args[index - 1] !== "string";
    return isApart ? ` ${show(value)}` : show(value);
  });
