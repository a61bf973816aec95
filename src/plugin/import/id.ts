/** The long form of an import ID, which also says what the cluster cannot: `{"id":"web@shop","inputs":{"detach":false}}`. */
import { asBag, type Bag, isZero } from "../../model/value.ts";

/** `true` marks a value. A list adds no level: its marks apply to each item. */
export interface SecretPlaces {
  [key: string]: true | SecretPlaces;
}

export interface ImportId {
  id: string;
  /** Options, and the form that the program gives its inputs. `null` is for an input that the program leaves out. */
  inputs?: Bag;
  /** The inputs that are secret, whatever they look like. */
  secret?: SecretPlaces;
}

export function formatImportId({ id, inputs, secret }: ImportId): string {
  const given = <T>(value: T) => (isZero(value) ? undefined : value);
  return given(inputs) || given(secret) ? JSON.stringify({ id, inputs: given(inputs), secret: given(secret) }) : id;
}

export function parseImportId(text: string): ImportId {
  if (!/^\s*\{\s*"id"\s*:/.test(text)) return { id: text };
  try {
    const { id, inputs, secret } = asBag(JSON.parse(text));
    // Whatever is not `true` or an object marks nothing.
    return { id: String(id), inputs: asBag(inputs), secret: asBag(secret) as SecretPlaces };
  } catch {
    throw new Error('An import ID that starts with {"id": must be a JSON object.');
  }
}
