/** Says how one field has drifted, briefly and without showing any secret. */
import { type Change, pair } from "../../model/diff.ts";
import { type Field, type Fields, fieldAt } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { normalize } from "../../model/normalize.ts";
import { formatPath } from "../../model/path.ts";
import { asBag, asList, type Bag, own } from "../../model/value.ts";
import { containsSecret, reveal, Secret } from "../../plugin/secrets.ts";

export interface DriftedField {
  path: string;
  /** As seen from the program: `missing` is declared and not on the cluster, and `added` is the reverse. */
  change: "changed" | "missing" | "added";
  /** Both values are left out if they are long, or are not single values. */
  declared?: string;
  live?: string;
}

const CHANGES = { update: "changed", add: "missing", delete: "added" } as const;
const LONGEST_VALUE = 60;

/** The inputs and the refreshed outputs carry their secret marks. */
export function driftedFields(
  fields: Fields,
  changes: Change[],
  inputs: Bag,
  outputs: Bag,
  mask: (text: string) => string,
) {
  const pairings = new Map<unknown, Map<number, number>>();

  function describe({ path, kind }: Change): DriftedField {
    let [field, declared, live]: [Field | undefined, unknown, unknown] = [f.object("", fields), inputs, outputs];
    const steps: (string | number)[] = [];
    for (const step of path) {
      // The keys of a secret map are secret too.
      if (declared instanceof Secret || live instanceof Secret) break;
      if (typeof step === "number") {
        const isAdded = kind === "delete" && steps.length === path.length - 1;
        const index = isAdded || !field ? step : (partnersOf(field, declared, live).get(step) ?? step);
        [declared, live] = [isAdded ? undefined : asList(declared)[step], asList(live)[index]];
        steps.push(labelOf(declared ?? live) ?? step);
      } else {
        [declared, live] = [own(asBag(declared), step), own(asBag(live), step)];
        steps.push(step);
      }
      field = fieldAt(field, String(step));
    }
    const change = steps.length < path.length ? "changed" : CHANGES[kind];
    const isSecret = containsSecret([declared, live]);
    const show = (value: unknown) => (isSecret ? "[secret]" : short(value, mask));
    // A job's text is the same on both sides, and its own warning says what differs.
    const isTelling = isSecret || declared !== live;
    return {
      path: mask(formatPath(steps)),
      change,
      declared: isTelling && change !== "added" ? show(declared ?? field?.traits.default) : undefined,
      live: isTelling && change !== "missing" ? show(live) : undefined,
    };
  }

  /** For each position in a declared set, where its partner is in the live one. */
  function partnersOf(field: Field, declared: unknown, live: unknown): Map<number, number> {
    const { shape } = field.traits;
    if (shape.kind !== "list" || shape.form !== "set") return new Map();
    if (!pairings.has(declared)) {
      const [wanted = [], found = []] = [declared, live].map((list) =>
        asList(normalize({ field }, { field: reveal(list) }).field),
      );
      const positions = new Map(found.map((item, index) => [item, index]));
      const { partners } = pair(field, shape.item, found, wanted);
      pairings.set(declared, new Map(partners.map((partner, index) => [index, positions.get(partner) ?? index])));
    }
    return pairings.get(declared) ?? new Map();
  }

  return [...new Map(changes.map(describe).map((drift) => [`${drift.path} ${drift.change}`, drift])).values()];
}

/** People know a key by its path, and most other items by their names. */
const labelOf = (item: unknown) =>
  [asBag(item).path, asBag(item).name].find((label): label is string => typeof label === "string" && label !== "");

function short(value: unknown, mask: (text: string) => string): string | undefined {
  if (value === undefined || typeof value === "object") return undefined;
  const text = JSON.stringify(value);
  return text.length <= LONGEST_VALUE ? mask(text) : undefined;
}
