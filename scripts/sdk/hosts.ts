import { mkdir, realpath, rm, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { executableIn, onPath } from "../../src/cli/files.ts";
import { makeIfStale } from "../files.ts";
import { cacheDirectory, root } from "../paths.ts";
import { run, say } from "../run.ts";
import { findTool, versions } from "../tools/index.ts";

export const languages = ["nodejs", "python"] as const;
export type Language = (typeof languages)[number];

/** The languages that `tools/pulumi/generator` serves. */
const generated = [...languages, "go"];

const besideCli = async () => dirname(await realpath(await findTool("pulumi")));
const hasHost = (directory: string, language: string) => executableIn(directory, `pulumi-language-${language}`);

/**
 * The directory of a host that runs programs: the CLI's own, or one that is packaged apart from it. Go's host is not
 * packaged apart, so a CLI that was built from source has it only from PATH.
 */
export async function programHost(language: "python" | "yaml" | "java" | "go"): Promise<string | undefined> {
  const beside = await besideCli();
  if (hasHost(beside, language)) return beside;
  const host = language === "go" ? onPath("pulumi-language-go") : await findTool(`pulumi-language-${language}`);
  return host && dirname(host);
}

/** A directory of language hosts that generate SDKs: Pulumi's own, or ours where its CLI was built from source. */
export async function languageHosts(): Promise<string> {
  const beside = await besideCli();
  if (generated.every((language) => hasHost(beside, language))) return beside;

  const [module, out] = [join(root, "tools", "pulumi"), join(cacheDirectory(), `generator-${versions.pulumi}`)];
  return makeIfStale(out, [module], async () => {
    if (!onPath("go")) throw new Error(`Generating SDKs needs Go, or Pulumi's language hosts in ${beside}.`);
    say("Building Pulumi's SDK generators with Go (once; seconds after Pulumi's own build, else a few minutes)");
    await rm(out, { recursive: true, force: true });
    await mkdir(out);
    await run("go", ["build", "-ldflags", "-s -w", "-o", join(out, "generator"), "./generator"], { cwd: module });
    for (const language of generated) await symlink("generator", join(out, `pulumi-language-${language}`));
  });
}
