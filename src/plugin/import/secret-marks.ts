/** Marks the values of an imported object that are to be secret, although their fields are not. */
import { type Field, type Fields, itemOf } from "../../model/field.ts";
import { asBag, type Bag, isBag, isZero, mapValues, own } from "../../model/value.ts";
import { Secret } from "../secrets.ts";
import type { SecretPlaces } from "./id.ts";
import { secretsIn } from "./secret-text.ts";

/**
 * The values of the inputs that look like secrets or are at one of the given places, each with a mark. The other texts
 * are left out, since `conceal` would take them for the program's own plaintext.
 */
export function withSecretMarks(fields: Fields, inputs: Bag, places: SecretPlaces = {}): Bag {
  // The keys of a KeyPrefix are known by their whole paths.
  const folder = String(inputs.pathPrefix ?? "");

  function markObject(fields: Fields, bag: Bag, places: unknown): Bag {
    return mapValues(fields, (field, key) => {
      // A key or a header is an object, whose value is known by its path or its name.
      const name = /^values?$/.test(key) ? folder + (bag.path ?? bag.name ?? "") : key;
      const place = own(asBag(places), key);
      return place !== true && isIdentifier(field, key) ? undefined : mark(field, bag[key], name, place);
    });
  }

  function mark(field: Field | undefined, value: unknown, name: string, place: unknown): unknown {
    if (isZero(value) || field?.traits.secret) return value;
    if (place === true) return new Secret(value);
    if (typeof value === "string") return secretsIn(value, name).length > 0 ? new Secret(value) : undefined;
    const shape = field?.traits.shape;
    const item = itemOf(field);
    // An argument of a command is known by the flag before it.
    const nameAfter = (before: unknown) => (typeof before === "string" && /^--?[\w.-]+$/.test(before) ? before : name);
    if (Array.isArray(value)) return value.map((each, index) => mark(item, each, nameAfter(value[index - 1]), place));
    if (!isBag(value)) return value;
    if (shape?.kind === "object") return markObject(shape.fields, value, place);
    return mapValues(value, (each, key) => mark(item, each, folder + key, own(asBag(place), key)));
  }

  return markObject(fields, inputs, places);
}

/** Pulumi shows IDs in any case, and a secret one could not become a reference. */
function isIdentifier({ traits }: Field, key: string): boolean {
  const isName = traits.shape.kind === "string" && (traits.replaces || /^(id|name|path)$|Id$/.test(key));
  return Boolean(isName || traits.refersTo || traits.choices);
}
