import { capitalize } from "../../model/api.ts";
import { tokenOf } from "../../model/package.ts";
import type { StackResource } from "../stack.ts";
import type { Importable } from "./object.ts";

const LONGEST = 60;

/** Gives each name once, and numbers its repeats. Case and punctuation do not count: generated code drops them. */
function uniquely(separator: string) {
  const taken = new Set<string>();
  const counts = new Map<string, number>();
  const key = (scope: string, name: string) => `${scope} ${name.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase()}`;
  return (wanted: string, scope = ""): string => {
    let [name, count] = [wanted, counts.get(key(scope, wanted)) ?? 1];
    while (taken.has(key(scope, name))) name = `${wanted}${separator}${++count}`;
    counts.set(key(scope, wanted), count);
    taken.add(key(scope, name));
    return name;
  };
}

export interface Named extends Importable {
  /** This name goes into the URN. */
  logicalName: string;
  /** This name is valid in any language. */
  variable: string;
}

export const importEntry = (pkg: { name: string }, { resource, variable, logicalName, id }: Named) => ({
  type: tokenOf(pkg, resource.name),
  name: variable,
  logicalName,
  id,
});

export function withNames<F extends Importable>(
  pkg: { name: string },
  found: F[],
  inStack: Pick<StackResource, "type" | "name">[] = [],
): (F & Named)[] {
  const [logical, variable] = [uniquely("-"), uniquely("")];
  // Pulumi refuses the whole import if the stack already has one of its URNs.
  for (const { type, name } of inStack) logical(name, type);
  return found.map((object) => {
    const {
      name,
      resource: { name: type },
      outputs: { namespace },
    } = object;
    const isInNamespace = !object.address && typeof namespace === "string" && namespace && namespace !== "default";
    const label = isInNamespace ? `${namespace} ${name}` : name;
    const words = label.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
    const slug = [...words.join("-")].slice(0, LONGEST).join("") || type.toLowerCase();
    const ascii = slug
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .split(/[^A-Za-z0-9]+/);
    // The type keeps a variable clear of keywords, of package names and of a leading digit.
    const identifier = `${type.charAt(0).toLowerCase()}${type.slice(1)}${ascii.map(capitalize).join("") || "Imported"}`;
    return { ...object, variable: variable(identifier), logicalName: logical(slug, tokenOf(pkg, type)) };
  });
}
