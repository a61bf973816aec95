/** Which objects already have an owner, in the stack or earlier in this import. */
import { normalize } from "../../model/normalize.ts";
import { type Package, tokenOf } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { namesOf } from "../../model/resource.ts";
import type { Bag } from "../../model/value.ts";
import { reveal } from "../../plugin/secrets.ts";
import { attempt } from "../files.ts";
import type { StackResource } from "../stack.ts";

type State = Bag & { id: string };

/** The name of the resource's object, or else the names of its parts. */
function identityOf(resource: Resource<unknown>, state: State): string[] {
  const [name] = namesOf(resource, state);
  return name ? [name] : (resource.identity.parts?.(state) ?? [`${resource.name} ${state.id}`]);
}

export class Claims {
  readonly #owned = new Set<string>();
  readonly #partlyOwned = new Set<string>();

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
    const { parts, partOf } = resource.identity;
    for (const name of [...identityOf(resource, state), ...(parts?.(state) ?? [])]) this.#owned.add(name);
    if (partOf) this.#partlyOwned.add(partOf(state));
  }

  /** Whether any part of the object has an owner. */
  has(resource: Resource<unknown>, state: State): boolean {
    const whole = resource.identity.partOf?.(state);
    if (whole && this.#owned.has(whole)) return true;
    return identityOf(resource, state).some((name) => this.#owned.has(name) || this.#partlyOwned.has(name));
  }

  /** Whether every part of the object has an owner. */
  covers(resource: Resource<unknown>, state: State): boolean {
    return identityOf(resource, state).every((name) => this.#owned.has(name));
  }
}
