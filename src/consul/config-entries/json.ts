/** An entry as the text of `configJson`. */
import type { Operation } from "../../model/context.ts";
import { canonicalJson, parseJson } from "../../model/json.ts";
import { asBag, type Bag } from "../../model/value.ts";
import { bodyOf } from "./body.ts";

export const parseEntry = (text: string | undefined): Bag => asBag(parseJson(text || "{}"));

/** Compact JSON with sorted keys. The text becomes a secret if it holds a certificate's private key. */
export function formatEntry(kind: string, entry: Bag, { hide }: Operation): string {
  if (typeof entry.PrivateKey === "string") hide(JSON.stringify(entry.PrivateKey).slice(1, -1));
  return canonicalJson(bodyOf(kind, entry));
}
