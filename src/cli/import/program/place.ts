/** Finds a name for a program and its folder under which nothing of value is overwritten, and writes them. */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, parse } from "node:path";
import { attempt, namesIn } from "../../files.ts";
import type { StackResource } from "../../stack.ts";
import { checksumOf } from "../stamp.ts";
import type { Program } from "./compose.ts";
import type { Language } from "./languages.ts";

export interface Destination {
  /** The program goes beside this file, and is named after it. */
  importFile: string;
  language: Language;
  stack: string | undefined;
  /** The stack's resources, or `undefined` if the stack could not be read. */
  inStack: StackResource[] | undefined;
}

const HEADER = /^.* `steppe import` \(checksum (\w+)\).*\n/;
const header = ({ comment }: Language, checksum: string) =>
  `${comment} Written by \`steppe import\` (checksum ${checksum}). Edit freely: it overwrites no edit.\n`;

/** The stamp covers the stack's name, since a program that was written for another stack may be in use there. */
const stamp = (stack: string | undefined, source: string, files: [name: string, text: unknown][]) =>
  checksumOf([stack?.split("/").at(-1), source, files.toSorted(([a], [b]) => (a < b ? -1 : 1))]);

const read = (path: string) => attempt(() => readFileSync(path, "utf8"));

/** Gives the paths that it wrote, the program's first. */
export function writeProgram({ source, files }: Program, destination: Destination): [string, ...string[]] {
  const { dir, name, ext } = parse(destination.importFile);
  for (let count = 1; ; count++) {
    const stem = count === 1 ? name : `${name}-${count}`;
    const { fileName, redirect } = destination.language;
    const [file, folder] = [join(dir, fileName(stem)), join(dir, parse(fileName(`${stem}-files`)).name)];
    if ((existsSync(file) || existsSync(folder)) && !isDraft(file, folder, destination)) continue;
    const [beside, contents] = (count === 1 && ext === ".json" && redirect?.(stem)) || [];
    if (beside && contents) {
      if ((read(join(dir, beside)) ?? contents) !== contents) continue;
      writeFileSync(join(dir, beside), contents);
    }

    const text = source(basename(folder));
    for (const name of namesIn(folder)) rmSync(join(folder, name));
    if (files.size > 0) mkdirSync(folder, { recursive: true });
    for (const [name, contents] of files) writeFileSync(join(folder, name), contents);
    writeFileSync(file, header(destination.language, stamp(destination.stack, text, [...files])) + text);
    return [file, ...[...files.keys()].map((name) => join(folder, name))];
  }
}

/** Whether an earlier run wrote all of this, nobody has edited it, and the stack has imported none of it. */
function isDraft(file: string, folder: string, { language, stack, inStack }: Destination): boolean {
  const text = read(file) ?? "";
  const [firstLine, checksum = ""] = HEADER.exec(text) ?? [];
  if (!inStack || firstLine !== header(language, checksum)) return false;
  const source = text.slice(firstLine.length);
  const files = namesIn(folder).map((name): [string, unknown] => [name, read(join(folder, name))]);
  if (![stack, undefined].some((one) => stamp(one, source, files) === checksum)) return false;

  const declared = new Set(
    Array.from(source.matchAll(/\.(\w+)\(\s*"([^"]*)"/g), ([, type, name]) => `${type} ${name}`),
  );
  return !inStack.some(({ type, name }) => declared.has(`${type.split(":").at(-1)} ${name}`));
}
