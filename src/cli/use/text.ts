/** Edits of text by position, which leave every other byte alone. */

const splice = (text: string, start: number, end: number, added = ""): string =>
  text.slice(0, start) + added + text.slice(end);

export function lineStart(text: string, at: number): number {
  let start = at;
  while (start > 0 && !"\r\n".includes(text.charAt(start - 1))) start--;
  return start;
}

/** Where the line after the one at this position starts, or the end of the text. */
export const nextLine = (text: string, at: number): number =>
  at + (/^[^\r\n]*(\r\n|\r|\n)?/.exec(text.slice(at))?.[0].length ?? 0);

export const lineAt = (text: string, at: number): string => text.slice(lineStart(text, at), nextLine(text, at));

export const column = (text: string, at: number): number => at - lineStart(text, at);

const lacksLineEnd = (text: string, at: number) => at === text.length && !/[\r\n]$/.test(text);

/** Adds lines at the start of a line or the end of the text. A text without a final line end stays without one. */
export function insertLines(text: string, at: number, lines: string[]): string {
  const lineEnd = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  const block = lines.join(lineEnd);
  return splice(text, at, at, lacksLineEnd(text, at) ? lineEnd + block : block + lineEnd);
}

/** Takes out the lines that the characters from `start` up to `end` touch. It undoes `insertLines`. */
export function removeLines(text: string, start: number, end: number): string {
  const [from, to] = [lineStart(text, start), nextLine(text, end - 1)];
  return lacksLineEnd(text, to) ? text.slice(0, from).replace(/(\r\n|\r|\n)$/, "") : splice(text, from, to);
}

/** Adds a first item to the `[…]` or `{…}` that opens at this position. */
export const insertItem = (text: string, open: number, item: string, hasOthers: boolean): string =>
  splice(text, open + 1, open + 1, hasOthers ? `${item}, ` : item);

/** Takes an item out of a `[…]` or `{…}`, with one of the commas beside it. It undoes `insertItem`. */
export function removeItem(text: string, start: number, end: number): string {
  const after = /^\s*, ?/.exec(text.slice(end))?.[0];
  if (after) return splice(text, start, end + after.length);
  return splice(text, start - (/,\s*$/.exec(text.slice(0, start))?.[0].length ?? 0), end);
}
