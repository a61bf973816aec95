import { mkdir, realpath, rm, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { makeIfStale } from "../files.ts";
import { cacheDirectory, root } from "../paths.ts";
import { run, say } from "../run.ts";
import { findTool, versions } from "../tools/index.ts";
import { isExecutable, onPath } from "../tools/sources.ts";

export const languages = ["nodejs", "python"] as const;
export type Language = (typeof languages)[number];

/** A directory of language hosts that generate SDKs: Pulumi's own, or ours where its CLI was built from source. */
export async function languageHosts(): Promise<string> {
  const beside = dirname(await realpath(await findTool("pulumi")));
  if (languages.every((language) => isExecutable(join(beside, `pulumi-language-${language}`)))) return beside;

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
