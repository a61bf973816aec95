import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import type { Host } from "../../src/cli/host.ts";
import { run } from "../../src/cli/program.ts";

/** Where a test has Pulumi on PATH but no backend, Pulumi must not turn to its cloud. */
const PULUMI_BACKEND_URL = "file:///dev/null/state";

/** Runs `steppe` in this process. Its environment holds only what is given, so it finds no cluster of the user's. */
export async function steppe(args: string[], host: Pick<Host, "cwd"> & Partial<Host>) {
  const result = { code: 0, out: "", err: "" };
  result.code = await run(args, {
    home: host.cwd,
    style: (_, text) => text,
    ...host,
    env: { PULUMI_HOME: join(host.cwd, "no-pulumi-home"), PULUMI_BACKEND_URL, ...host.env },
    out: (text) => {
      result.out += text;
    },
    err: (text) => {
      result.err += text;
    },
  });
  return result;
}

/** At the top of a test file, gives a function that makes a scratch directory with these files in it. */
export function useDirectories() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "cli-")));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return (files: Record<string, string | Buffer> = {}) => {
    const directory = mkdtempSync(join(root, "case-"));
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(directory, name)), { recursive: true });
      writeFileSync(join(directory, name), content, { mode: 0o755 });
    }
    return directory;
  };
}

/** The files of an installation in a directory, as far as `steppe use` looks at them. */
export const installedIn = (directory: string) =>
  Object.fromEntries(
    ["steppe", "pulumi-resource-nomad", "pulumi-resource-consul"].map((name) => [`${directory}/${name}`, ""]),
  );
