/** The stack's `consul:…` configuration. The engine gives a plugin only that of its own package, so Pulumi is asked. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Environment } from "../../model/package.ts";
import { asBag, type Bag } from "../../model/value.ts";

const TIMEOUT_MILLISECONDS = 20_000;

/** Decrypts no secret but those of these keys. Outside a Pulumi project, it finds nothing. */
export async function consulConfigOf(stack: string, keys: string[], environment: Environment): Promise<Bag> {
  if (!environment.PULUMI_PROJECT) return {};
  const ask = async (...args: string[]) => {
    const options = { env: { ...environment, PULUMI_SKIP_UPDATE_CHECK: "true" }, timeout: TIMEOUT_MILLISECONDS };
    const command = ["config", ...args, "--json", "--non-interactive", `--stack=${stack}`];
    return asBag(JSON.parse((await promisify(execFile)("pulumi", command, options)).stdout));
  };
  const listed = await ask();
  const entries = keys
    .filter((key) => listed[`consul:${key}`])
    .map(async (key) => {
      const entry = asBag(listed[`consul:${key}`]);
      const { objectValue, value } = entry.secret ? await ask("get", `consul:${key}`) : entry;
      return [key, objectValue ?? value];
    });
  return Object.fromEntries(await Promise.all(entries));
}
