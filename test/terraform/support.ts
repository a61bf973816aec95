/** What the tests of a move from Terraform share. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildExecutables } from "../../scripts/build/index.ts";
import { buildSdks, sdkDirectory } from "../../scripts/sdk/index.ts";
import type { PackageName } from "../../src/cli/packages.ts";
import { runTypeScript } from "../cli/import/load.ts";
import type { Seen } from "../support/proxy.ts";
import { inline, type TestStack } from "../support/pulumi.ts";

/** The steps that the command's summary gives, in a project that has no language host for TypeScript. */
export function stepsIn({ directory, env, exec, cli }: TestStack, name: PackageName) {
  return {
    /** Runs a shell's command line, in which `steppe` is the built executable. */
    async shell(line: string) {
      const bin = process.env.STEPPE_BIN ?? (await buildExecutables());
      return exec("env", `PATH=${bin}:${env.PATH}`, "sh", "-c", line);
    },
    async import() {
      // `pulumi import` starts the project's language host even when it generates no code.
      const file = join(directory, "Pulumi.yaml");
      const settings = readFileSync(file, "utf8");
      writeFileSync(file, settings.replace(/^runtime:.*\n/m, ""));
      const importing = cli("import", "--file", `${name}-import.json`, "--yes", "--generate-code=false");
      return importing.finally(() => writeFileSync(file, settings));
    },
    async program() {
      await buildSdks("nodejs");
      const sdk = { [`@pulumi/${name}`]: sdkDirectory("nodejs", name) };
      return inline(() => void runTypeScript(join(directory, `${name}-import.ts`), sdk));
    },
    read: (file: string) => readFileSync(join(directory, file), "utf8"),
  };
}

/** The files under a directory that hold a text. */
export const filesWith = (directory: string, text: string): string[] =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);

/** Parsing and planning a job write nothing, and nor does a transaction of Consul's that only reads. */
export const writesAmong = (requests: Seen[]): string[] =>
  requests
    .filter(({ method, url }) => method !== "GET" && !/^\/v1\/(jobs\/parse|job\/[^/]+\/plan|validate\/job)\b/.test(url))
    .filter(({ url, body }) => !url.startsWith("/v1/txn") || /"Verb":"(?!get)/.test(String(body)))
    .map(({ method, url }) => `${method} ${url}`);
