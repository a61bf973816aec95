/** Nomad's filesystem functions. The caller provides them, since this folder reads no files. */
export interface Filesystem {
  abspath(path: string): string;
  basename(path: string): string;
  dirname(path: string): string;
  pathexpand(path: string): string;
  file(path: string): string;
  filebase64(path: string): string;
  fileexists(path: string): boolean;
  fileset(path: string, pattern: string): string[];
}

export const FILESYSTEM_FUNCTIONS = [
  ...["abspath", "basename", "dirname", "pathexpand"],
  ...["file", "filebase64", "fileexists", "fileset"],
] as (keyof Filesystem)[];

export const argumentCountOf = (name: string): number => (name === "fileset" ? 2 : 1);
