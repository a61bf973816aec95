/** The benchmark's peer: HashiCorp's Terraform provider for Consul, behind Pulumi's generic bridge. */
import { copyFile, readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { isFile } from "../../src/cli/files.ts";
import { withLock } from "../lock.ts";
import { cacheDirectory, root } from "../paths.ts";
import { run, say } from "../run.ts";
import { findConda } from "../tools/sources.ts";

const peerVersion = "2.23.0";
const NAME = "terraform-provider-consul";

export function findPeer(): Promise<{ bridge: string; provider: string }> {
  const prefix = join(cacheDirectory(), `peer-${peerVersion}`);
  const [bridge, provider] = [join(prefix, "bridge"), join(prefix, NAME)];
  return withLock(prefix, async () => {
    if (!isFile(provider)) await installProvider(join(prefix, "conda"), provider);
    if (!isFile(bridge)) {
      say("Building Pulumi's Terraform bridge with Go (once; about 4 minutes on two cores)");
      const main = "github.com/pulumi/pulumi-terraform-bridge/v3/dynamic";
      await run("go", ["build", "-o", bridge, main], { cwd: join(root, "tools", "peer") });
    }
    return { bridge, provider };
  });
}

async function installProvider(prefix: string, target: string): Promise<void> {
  const conda = findConda();
  if (!conda) throw new Error(`The benchmark needs micromamba or conda on PATH, to install ${NAME}.`);
  say(`Installing ${NAME} ${peerVersion} from conda-forge (under a minute)`);
  await run(conda, [
    "create",
    "-qy",
    "-p",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    `${NAME}=${peerVersion}`,
  ]);
  const files = await readdir(join(prefix, "plugins"), { recursive: true });
  const binary = files.find((file) => basename(file).startsWith(NAME));
  if (!binary) throw new Error(`The ${NAME} package holds no such executable.`);
  // The bridge takes the package's name from the file's.
  await copyFile(join(prefix, "plugins", binary), target);
}
