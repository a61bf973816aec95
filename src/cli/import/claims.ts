/** Which objects already have an owner, in the stack or earlier in this import. */
import { normalize } from "../../model/normalize.ts";
import { namesOf } from "../../model/ownership.ts";
import { type Package, tokenOf } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import type { Bag } from "../../model/value.ts";
import { reveal } from "../../plugin/secrets.ts";
import { attempt } from "../files.ts";
import type { StackResource } from "../stack.ts";

type State = Bag & { id: string };

const identityOf = (resource: Resource<unknown>, state: Bag): string =>
  namesOf(resource, state)[0] ?? `${resource.name} ${state.id}`;

export class Claims {
  readonly #owned = new Set<string>();
  readonly #partlyOwned = new Set<string>();
  readonly #keys = new Set<string>();
  readonly #prefixes: string[] = [];

  /** The objects of a stack's default providers. */
  static ofStack(pkg: Package, resources: StackResource[]): Claims {
    const claims = new Claims();
    for (const { type, id, outputs, provider, isExternal } of resources) {
      const resource = pkg.resources.find(({ name }) => tokenOf(pkg, name) === type);
      // Another provider may serve another cluster.
      if (!resource || isExternal || !/::default(_[^:]*)?::/.test(provider)) continue;
      attempt(() =>
        claims.add(resource, { ...normalize({ ...resource.inputs, ...resource.outputs }, reveal(outputs)), id }),
      );
    }
    return claims;
  }

  add(resource: Resource<unknown>, state: State): void {
    const keys = resource.importing?.keys?.(state);
    if (keys?.prefix !== undefined) this.#prefixes.push(keys.prefix);
    for (const path of keys?.paths ?? []) this.#keys.add(path);
    if (!keys)
      for (const name of [identityOf(resource, state), ...(resource.identity.parts?.(state) ?? [])])
        this.#owned.add(name);
    const whole = resource.identity.partOf?.(state);
    if (whole) this.#partlyOwned.add(whole);
  }

  has(resource: Resource<unknown>, state: State): boolean {
    const keys = resource.importing?.keys?.(state);
    if (keys) {
      const { prefix } = keys;
      // Single keys were compared before they were grouped.
      if (prefix === undefined) return false;
      return this.hasKey(prefix) || [...this.#keys, ...this.#prefixes].some((path) => path.startsWith(prefix));
    }
    const identity = identityOf(resource, state);
    const whole = resource.identity.partOf?.(state) ?? identity;
    return this.#owned.has(identity) || this.#partlyOwned.has(identity) || this.#owned.has(whole);
  }

  hasKey(path: string): boolean {
    return this.#keys.has(path) || this.#prefixes.some((prefix) => path.startsWith(prefix));
  }
}
