/** Pulumi's special values, which travel as marked strings and objects. */
import { type Bag, isBag, mapValues, UNKNOWN } from "../../model/value.ts";
import { Secret } from "../secrets.ts";

export const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
export const SECRET = "1b47061264138c4ac30d75fd1eb44270";
const RESOURCE_REFERENCE = "5cf8f73096256a8f31e491e813e4eb8e";

const UNKNOWN_STRING = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/** The engine has a marker for an unknown of each type. */
const UNKNOWNS = new Set([
  UNKNOWN_STRING,
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
]);

export const interpretString = (text: string) => (text.length === 36 && UNKNOWNS.has(text) ? UNKNOWN : text);

export function interpretObject(bag: Bag): unknown {
  switch (bag[SIGNATURE_KEY]) {
    case SECRET:
      return new Secret(bag.value ?? null);
    case RESOURCE_REFERENCE:
      return bag.id === "" ? UNKNOWN : (bag.id ?? bag.urn);
    default:
      return bag;
  }
}

/** Finds the secrets and unknowns in a value that came as JSON text. */
export function interpret(value: unknown): unknown {
  if (typeof value === "string") return interpretString(value);
  if (Array.isArray(value)) return value.map(interpret);
  return isBag(value) ? interpretObject(mapValues(value, interpret)) : value;
}

/** The marked form of a secret or an unknown. Any other value is returned unchanged. */
export function marked(value: unknown): unknown {
  if (value === UNKNOWN) return UNKNOWN_STRING;
  return value instanceof Secret ? { [SIGNATURE_KEY]: SECRET, value: value.value } : value;
}
