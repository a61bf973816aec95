/** A line and a column, counted from 1 as Nomad reports them. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

export function positionAt(text: string, offset: number): Position {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: [...(lines.at(-1) ?? "")].length + 1 };
}

export function offsetAt(text: string, { line, column }: Position): number {
  const lines = text.split("\n", line);
  const before = [...(lines.pop() ?? "")].slice(0, column - 1).join("");
  return lines.reduce((offset, { length }) => offset + length + 1, before.length);
}

export const lineCount = (text: string): number => text.split("\n").length;

export const located = ({ line, column }: Position, message: string): string =>
  `line ${line}, column ${column}: ${message}`;
