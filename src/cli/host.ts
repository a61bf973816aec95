import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { styleText } from "node:util";
import type { Environment } from "../model/package.ts";

export type Style = Parameters<typeof styleText>[0];

/** All that a command knows of the process that runs it. */
export interface Host {
  cwd: string;
  env: Environment;
  /** The directory of the `steppe` executable. */
  home: string;
  /** Writes results. */
  out(text: string): void;
  /** Writes progress, warnings and errors. */
  err(text: string): void;
  /** Colours a part of the results, where they go to a terminal and NO_COLOR is not set. */
  style(format: Style, text: string): string;
}

export const EXIT = { ok: 0, failed: 1, usage: 2, incomplete: 3, unwell: 4 } as const;

/** The command line asks for something that cannot be done. */
export class UsageError extends Error {}

export const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export function currentHost(): Host {
  // In a standalone build the script lives inside the executable.
  const executable = process.versions.bun ? process.execPath : (process.argv[1] ?? "");
  return {
    cwd: process.cwd(),
    env: process.env,
    home: dirname(realpathSync(executable)),
    out: (text) => void process.stdout.write(text),
    err: (text) => void process.stderr.write(text),
    style: (format, text) => styleText(format, text, { stream: process.stdout }),
  };
}
