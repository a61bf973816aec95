/** What the state remembers beside a resource's own outputs. The CLI hides keys that start with `__`. */
import type { Place } from "../../model/ownership.ts";
import { asBag, type Bag, isZero } from "../../model/value.ts";
import { reveal } from "../secrets.ts";

export interface OwnershipRecord {
  /** Where every call goes. */
  place?: Place;
  /** The cluster's servers when the object was last written or read. */
  servers?: string[];
  /** Tells a resource from the one that it replaces, which can have the same URN, ID and inputs. */
  generation: string;
  createIndexes?: string[];
  /** The create indexes of the objects that it replaced. A failed run leaves those in the stack, to be deleted later. */
  replaced?: string[];
  /** Its last create or update failed halfway. The engine forgets that at the next refresh. */
  isUnfinished: boolean;
}

/** State from the bridged providers has none of these keys, and format 1 has only the last three. */
export function readRecord(outputs: Bag): OwnershipRecord {
  const words = (text: unknown) => (typeof text === "string" ? text.split(" ").filter(Boolean) : undefined);
  return {
    place: isZero(outputs.__place) ? undefined : asBag(outputs.__place),
    servers: words(outputs.__servers),
    createIndexes: words(outputs.__createIndexes),
    replaced: words(outputs.__replaced),
    generation: String(outputs.__generation ?? outputs.__takeover ?? ""),
    isUnfinished: Boolean(outputs.__isUnfinished || asBag(reveal(outputs.__applied)).isUnfinished),
  };
}

/** Each is an output of its own, so that a failure with no room for the indexes keeps the rest. */
export const writeRecord = (record: OwnershipRecord): Bag => ({
  __place: isZero(record.place) ? undefined : record.place,
  __servers: record.servers?.join(" "),
  __createIndexes: record.createIndexes?.join(" "),
  __replaced: record.replaced?.join(" ") || undefined,
  __generation: record.generation || undefined,
  __isUnfinished: record.isUnfinished || undefined,
});
