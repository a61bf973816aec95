import { mkdir, realpath, rm, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { executableIn, onPath } from "../../src/cli/files.ts";
import { makeIfStale } from "../files.ts";
import { cacheDirectory, root } from "../paths.ts";
import { run, say } from "../run.ts";
import { findTool, versions } from "../tools/index.ts";

export const languages = ["nodejs", "python"] as const;
export type Language = (typeof languages)[number];

const besideCli = async () => dirname(await realpath(await findTool("pulumi")));
const hasHost = (directory: string, language: Language) => executableIn(directory, `pulumi-language-${language}`);

/** The directory of a host that runs Python programs: the CLI's own, or an older one where it has none. */
export async function pythonHost(): Promise<string> {
  const beside = await besideCli();
  return hasHost(beside, "python") ? beside : dirname(await findTool("pulumi-language-python"));
}

/** A directory of language hosts that generate SDKs: Pulumi's own, or ours where its CLI was built from source. */
export async function languageHosts(): Promise<string> {
  const beside = await besideCli();
  if (languages.every((language) => hasHost(beside, language))) return beside;

  const [module, out] = [join(root, "tools", "pulumi"), join(cacheDirectory(), `generator-${versions.pulumi}`)];
  return makeIfStale(out, [module], async () => {
    if (!onPath("go")) throw new Error(`Generating SDKs needs Go, or Pulumi's language hosts in ${beside}.`);
    say("Building Pulumi's SDK generators with Go (once; seconds after Pulumi's own build, else a few minutes)");
    await rm(out, { recursive: true, force: true });
    await mkdir(out);
    await run("go", ["build", "-ldflags", "-s -w", "-o", join(out, "generator"), "./generator"], { cwd: module });
    for (const language of languages) await symlink("generator", join(out, `pulumi-language-${language}`));
  });
}
