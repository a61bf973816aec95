import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "steppe-packs-")));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));

export type Files = Record<string, string | Buffer>;

/** Writes the files into a folder, a new one unless it is given. */
export function write(files: Files, folder = mkdtempSync(join(scratch, "folder-"))): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const metadata = (name: string, more = "") =>
  `app {\n url = "https://example.com"\n}\npack {\n name = "${name}"\n version = "1.2.0"\n}\n${more}`;

/** The files of a pack that is named `demo`, unless they say otherwise. */
export const pack = (files: Files): Files => ({ "metadata.hcl": metadata("demo"), "variables.hcl": "", ...files });

export const under = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

export const variable = (name: string, ...lines: string[]) => `variable "${name}" {\n${lines.join("\n")}\n}\n`;

/** A new git repository, on the branch `main`. */
export function repository(...options: string[]) {
  const folder = write({});
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: folder,
      env,
      encoding: "utf8",
    }).trim();
  git("init", "--quiet", "--initial-branch=main", ...options);
  return {
    folder,
    url: `file://${folder}`,
    git,
    commit(files: Files): string {
      write(files, folder);
      git("add", "--all");
      git("commit", "--quiet", "--message=Change the pack");
      return git("rev-parse", "HEAD");
    },
  };
}
