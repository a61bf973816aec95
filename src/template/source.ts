import { located, positionAt } from "../model/position.ts";

/** The text of a file, and the name that errors call it by. */
export interface Source {
  readonly name: string;
  readonly text: string;
  /** How many lines were put before those of the file. */
  readonly linesBefore?: number;
}

/** A failure at a place in a file. */
export class SourceError extends Error {
  readonly offset: number;
  /** The message without its place. */
  readonly reason: string;

  constructor({ name, text, linesBefore = 0 }: Source, offset: number, reason: string, cause?: unknown) {
    const { line, column } = positionAt(text, offset);
    super(`${name}, ${located({ line: Math.max(1, line - linesBefore), column }, reason)}`, { cause });
    this.offset = offset;
    this.reason = reason;
  }
}
