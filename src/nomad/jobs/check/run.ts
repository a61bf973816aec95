/** What the other resources of a run make, as far as they have said so. */
import { type Ownership, UNKNOWN_PART } from "../../../model/ownership.ts";

/** Whether a name may turn out to be this one, once the inputs that are unknown in a preview are known. */
export function mayBe(announced: string, name: string): boolean {
  const [start = "", ...rest] = announced.split(UNKNOWN_PART);
  return rest.length === 0 ? announced === name : name.startsWith(start) && name.endsWith(rest.at(-1) ?? "");
}

export class Run {
  readonly #ownership: Ownership;
  #claims: Promise<void> | undefined;

  constructor(ownership: Ownership) {
    this.#ownership = ownership;
  }

  names(prefix: string): string[] {
    return this.#ownership.namesInRun(prefix);
  }

  /**
   * Whether one of the names with this prefix passes the test, or a resource of these types cannot say what it makes.
   * Before it returns false, it gives the engine a moment to check the rest of the program.
   */
  async mayMake(types: string[], prefix: string, test: (announced: string) => boolean): Promise<boolean> {
    const look = () =>
      this.names(prefix).some(test) || types.some((type) => this.names(`${type} ${UNKNOWN_PART}`).length > 0);
    if (look()) return true;
    this.#claims ??= this.#ownership.awaitClaims();
    await this.#claims;
    return look();
  }
}
