/** The stack's configuration, which is where a program's secrets go. */
import { EOL } from "node:os";
import { asBag } from "../../../model/value.ts";
import type { Host } from "../../host.ts";
import type { Project } from "../../project.ts";
import { runPulumi } from "../../pulumi.ts";

/** Pulumi hands a program its whole configuration in one environment variable, and Linux allows one 128 KiB. */
const MAX_BYTES = 120 * 1024;

export class StackConfig {
  readonly #project: string;
  readonly #stack: string;
  readonly #host: Host;
  /** By the whole key, such as `shop:password`. */
  readonly #values: [string, unknown][];

  private constructor(project: string, stack: string, host: Host, values: [string, unknown][]) {
    this.#project = project;
    this.#stack = stack;
    this.#host = host;
    this.#values = values;
  }

  static async open(project: Project, stack: string | undefined, host: Host): Promise<StackConfig> {
    if (!stack) throw new Error("no stack is selected");
    const listed = JSON.parse(await runPulumi(["config", "--json", "--show-secrets", "--stack", stack], host));
    const values = Object.entries(asBag(listed)).map(([key, item]): [string, unknown] => [key, asBag(item).value]);
    return new StackConfig(String(project.data.name), stack, host, values);
  }

  /** The values that `new Config()` sees. */
  get own(): Map<string, unknown> {
    const prefix = `${this.#project}:`;
    return new Map(
      this.#values.flatMap(([key, value]) => (key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [])),
    );
  }

  /** Past the limit no program of the stack would start, not even the one that it has today. */
  refuseOverflow(secrets: Map<string, string>): void {
    const added = [...secrets].map(([key, value]) => [`${this.#project}:${key}`, value]);
    // Go writes each of these signs as six.
    const bytes = Buffer.byteLength(JSON.stringify([...this.#values, ...added]).replace(/[<>&]/g, "\\u0000"));
    if (secrets.size === 0 || bytes <= MAX_BYTES) return;
    throw new Error(
      `the secrets would bring the configuration of stack ${this.#stack} to ${Math.ceil(bytes / 1024)} KiB, and Pulumi ` +
        `can pass a program only ${MAX_BYTES / 1024} KiB. Nothing was written. Divide the cluster among stacks with ` +
        "--namespace or --prefix, or leave the secrets out with --exclude-type Variable.",
    );
  }

  /** The value goes by standard input, where other users cannot see it. Pulumi takes one line end off. */
  async setSecret(key: string, value: string): Promise<void> {
    await runPulumi(["config", "set", "--secret", "--stack", this.#stack, key], this.#host, value + EOL);
  }
}
