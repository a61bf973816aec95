/** Which objects already have an owner, in the stack or earlier in this import. */

import { normalize } from "../../model/normalize.ts";
import { namesOf } from "../../model/ownership.ts";
import { type Package, tokenOf } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { asBag, asList, type Bag } from "../../model/value.ts";
import { reveal } from "../../plugin/secrets.ts";
import { attempt } from "../files.ts";
import type { StackResource } from "../stack.ts";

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

  add(resource: Resource<unknown>, state: Bag): void {
    if (resource.name === "KeyPrefix") this.#prefixes.push(String(state.pathPrefix));
    else if (resource.name === "Keys") for (const key of asList(state.keys)) this.#keys.add(String(asBag(key).path));
    else this.#owned.add(identityOf(resource, state));
    const whole = resource.partOf?.(state);
    if (whole) this.#partlyOwned.add(whole);
  }

  has(resource: Resource<unknown>, state: Bag): boolean {
    if (resource.name === "Keys") return false;
    if (resource.name === "KeyPrefix") {
      const prefix = String(state.pathPrefix);
      return this.hasKey(prefix) || [...this.#keys, ...this.#prefixes].some((path) => path.startsWith(prefix));
    }
    const identity = identityOf(resource, state);
    const whole = resource.partOf?.(state) ?? identity;
    return this.#owned.has(identity) || this.#partlyOwned.has(identity) || this.#owned.has(whole);
  }

  hasKey(path: string): boolean {
    return this.#keys.has(path) || this.#prefixes.some((prefix) => path.startsWith(prefix));
  }
}
