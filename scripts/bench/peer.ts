/** The benchmark's peer: HashiCorp's Terraform provider for Consul, behind Pulumi's generic bridge. */
import { join } from "node:path";
import { isFile } from "../../src/cli/files.ts";
import { withLock } from "../lock.ts";
import { cacheDirectory, root } from "../paths.ts";
import { run, say } from "../run.ts";
import { findTool, versions } from "../tools/index.ts";

const NAME = "terraform-provider-consul";

export function findPeer(): Promise<{ bridge: string; provider: string }> {
  const prefix = join(cacheDirectory(), `peer-${versions[NAME]}`);
  const bridge = join(prefix, "bridge");
  return withLock(prefix, async () => {
    const provider = await findTool(NAME);
    if (!isFile(bridge)) {
      say("Building Pulumi's Terraform bridge with Go (once; about 4 minutes on two cores)");
      const main = "github.com/pulumi/pulumi-terraform-bridge/v3/dynamic";
      await run("go", ["build", "-o", bridge, main], { cwd: join(root, "tools", "peer") });
    }
    return { bridge, provider };
  });
}
