/** Gives each secret of a program a key in the stack's configuration. */
import { capitalize } from "../../../model/api.ts";
import type { Path } from "../../../model/path.ts";
import type { Named } from "../names.ts";

/** These steps of a path add nothing to the name of a secret. */
const CONTAINERS: unknown[] = ["hcl2", "vars", "subkeys", "value"];

export class SecretKeys {
  /** The values that the program needs, and that the configuration does not hold yet. */
  readonly added = new Map<string, { value: string; owner: Named }>();
  isUsed = false;
  readonly #config: Map<string, unknown>;

  /** `config` is what the stack's configuration holds already. A key that has another value is never overwritten. */
  constructor(config: Map<string, unknown>) {
    this.#config = new Map(config);
  }

  /** The key of the configuration that holds this value. */
  for(owner: Named, path: Path, value: string): string {
    const words = path
      .filter((step) => !CONTAINERS.includes(step))
      .join(" ")
      .split(/[^A-Za-z\d]+/);
    const wanted =
      owner.variable + words.map((word) => capitalize(/[a-z]/.test(word) ? word : word.toLowerCase())).join("");
    let key = wanted;
    for (let count = 2; this.#config.has(key) && this.#config.get(key) !== value; count++) key = `${wanted}${count}`;
    if (!this.#config.has(key)) this.added.set(key, { value, owner });
    this.#config.set(key, value);
    this.isUsed = true;
    return key;
  }
}
