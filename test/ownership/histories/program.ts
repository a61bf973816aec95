/** One history's share of a program: up to two resources, which their author changes at random. */
import type { Family, Stored } from "../families.ts";
import type { Random } from "./random.ts";

export interface Resource {
  name: string;
  type: string;
  /** The name of its object. */
  object: string;
  text: string;
  aliases: string[];
  adopt?: boolean;
  hasOwnProvider?: boolean;
  deleteBeforeReplace?: boolean;
  replaceOnChanges?: boolean;
  replacementTrigger?: number;
  retainOnDelete?: boolean;
  /** The option by which the second resource refers to the first. */
  link?: "dependsOn" | "replaceWith" | "deletedWith";
  import?: string;
}

const CAREFUL = ["edit", "edit", "move", "remove", "alias", "adopt", "provider", "trigger", "options", "revert"];
const CARELESS = [...CAREFUL, "rename", "rename", "revert", "import"];

export class Author {
  /** A careful author keeps each resource to names of its own, and renames with an alias or `adopt`. */
  readonly #isCareful: boolean;
  readonly #family: Family;
  readonly #random: Random;
  readonly #objects: string[];
  readonly #unique: () => string;
  #now: (Resource | undefined)[] = [];
  #previous: (Resource | undefined)[] = [];

  constructor(family: Family, random: Random, objects: string[], unique: () => string, isCareful: boolean) {
    this.#family = family;
    this.#random = random;
    this.#objects = objects;
    this.#unique = unique;
    this.#isCareful = isCareful;
  }

  get resources(): Resource[] {
    const [first, second] = this.#now;
    return [first, second && { ...second, link: first && second.link }].filter((each) => each !== undefined);
  }

  /** Takes the other's resources, as after `pulumi state move`. */
  takeOver(other: Author): void {
    [this.#now, this.#previous, other.#now, other.#previous] = [other.#now, other.#previous, [], []];
  }

  change(stored: Stored[]): void {
    // The engine refuses to replace a resource that still has `import`.
    const before = this.#now.map((each) => each && { ...each, import: undefined });
    this.#now = [...before];
    for (let left = this.#random.below(3); left >= 0; left--) {
      const [kind, index] = [this.#random.pick(this.#isCareful ? CAREFUL : CARELESS), this.#random.below(2)];
      if (kind === "revert" && this.#previous.length > 0) {
        this.#now = this.#previous.map((was, at) => was && this.#reverted(was, before[at]));
        break;
      }
      if (!this.#now[index]?.import) this.#now[index] = this.#changed(kind, index, stored);
    }
    this.#previous = before;
  }

  /** Going back on an alias is a rename too. */
  #reverted(was: Resource, now = was): Resource {
    const aliases = [...now.aliases, now.name].filter((name) => name !== was.name);
    return this.#isCareful ? { ...was, aliases, adopt: was.adopt || now.adopt } : was;
  }

  #changed(kind: string, index: number, stored: Stored[]): Resource | undefined {
    const [random, now] = [this.#random, this.#now[index]];
    const [name, text] = [this.#unique(), this.#unique()];
    const type = random.pick(Object.keys(this.#family.types));
    const object = random.pick(this.#objects.filter((_, at) => !this.#isCareful || at % 2 === index));
    const fresh = { name, type, object, text, aliases: [], hasOwnProvider: random.oneIn(4) };
    const adopt = !this.#isCareful && random.oneIn(3);
    if (kind === "import" && stored.length > 0) {
      const found = random.pick(stored);
      const id = this.#family.importIds[type]?.(found);
      if (id) return { ...fresh, object: found.name, text: random.pick([text, found.text]), import: id };
    }
    if (!now) return { ...fresh, adopt, ...this.#options(index) };
    const renamed = { ...now, ...fresh, object: now.object, text: random.pick([text, now.text]) };
    const changes: Record<string, () => Resource> = {
      edit: () => ({ ...now, text }),
      move: () => ({ ...now, object }),
      alias: () => ({ ...now, name, aliases: [...now.aliases, now.name] }),
      adopt: () => ({ ...renamed, adopt: true }),
      rename: () => ({ ...renamed, adopt: false }),
      provider: () => ({ ...now, hasOwnProvider: !now.hasOwnProvider }),
      trigger: () => ({ ...now, replacementTrigger: (now.replacementTrigger ?? 0) + 1 }),
      options: () => ({ ...now, adopt, ...this.#options(index), text }),
    };
    return kind === "remove" ? undefined : (changes[kind] ?? changes.edit)();
  }

  #options(index: number): Partial<Resource> {
    const random = this.#random;
    const links = ["dependsOn", "dependsOn", "replaceWith", this.#isCareful ? "replaceWith" : "deletedWith"] as const;
    return {
      deleteBeforeReplace: random.oneIn(4) || undefined,
      replaceOnChanges: random.oneIn(5),
      replacementTrigger: 1,
      retainOnDelete: !this.#isCareful && random.oneIn(8),
      link: index === 1 && random.oneIn(2) ? random.pick(links) : undefined,
    };
  }
}
