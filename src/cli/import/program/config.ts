/** The stack's configuration, which is where a program's secrets go. */
import { EOL } from "node:os";
import { asBag } from "../../../model/value.ts";
import type { Host } from "../../host.ts";
import { type Project, readYaml } from "../../project.ts";
import { runPulumi } from "../../pulumi.ts";
import { stackFile } from "../../stack.ts";

/** Pulumi hands a program its whole configuration in one environment variable, and Linux allows one 128 KiB. */
const MAX_BYTES = 120 * 1024;

/** Go's JSON escapes each of these characters as six bytes. */
const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value).replace(/[<>&]/g, "\\u0000"));

export const NO_ROOM =
  `its secrets do not fit into the ${MAX_BYTES / 1024} KiB of configuration that Pulumi can pass to a program. ` +
  "Import it into another stack";

export class StackConfig {
  readonly #project: Project;
  readonly #stack: string;
  readonly #host: Host;
  /** The values by their whole keys, such as `shop:password`. */
  readonly #values: [string, unknown][];

  private constructor(project: Project, stack: string, host: Host, values: [string, unknown][]) {
    this.#project = project;
    this.#stack = stack;
    this.#host = host;
    this.#values = values;
  }

  static async open(project: Project, stack: string | undefined, host: Host): Promise<StackConfig> {
    if (!stack) throw new Error("no stack is selected");
    const listed = JSON.parse(await runPulumi(["config", "--json", "--show-secrets", "--stack", stack], host));
    const values = Object.entries(asBag(listed)).map(([key, item]): [string, unknown] => [key, asBag(item).value]);
    return new StackConfig(project, stack, host, values);
  }

  /** The values that `new Config()` sees. */
  get own(): Map<string, unknown> {
    const prefix = `${this.#project.data.name}:`;
    return new Map(
      this.#values.flatMap(([key, value]) => (key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [])),
    );
  }

  /** The bytes that can still be added. Past that, no program of the stack would start, not even its present one. */
  get room(): number {
    return MAX_BYTES - bytesOf(this.#values);
  }

  bytesFor(key: string, value: string): number {
    return bytesOf([`${this.#project.data.name}:${key}`, value]) + 1;
  }

  /** Gives the function that finds a secret as the stack's file has it, encrypted. A stack may have no such file. */
  ciphertexts(): (key: string) => unknown {
    const file = stackFile(this.#project, this.#stack);
    const values = asBag(file && readYaml(file).data.config);
    return (key) => asBag(values[`${this.#project.data.name}:${key}`]).secure;
  }

  /** The value goes by standard input, where other users cannot see it. Pulumi takes one line end off. */
  async setSecret(key: string, value: string): Promise<void> {
    await runPulumi(["config", "set", "--secret", "--stack", this.#stack, key], this.#host, value + EOL);
  }
}
