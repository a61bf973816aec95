/** The one rule for a resource that holds parts: keys, items, intentions, services, checks, links or a pack's jobs. */

/** A set, or the keys of a map. */
export type PartKeys = Pick<ReadonlySet<string>, "has"> & { keys(): Iterable<string> };

export interface Parts {
  /** What the resource's state holds. */
  recorded: PartKeys;
  wanted: PartKeys;
  /** What the server has. */
  live: PartKeys;
}

export interface PartsPlan {
  /** The parts that are wanted and on the server, but someone else's. Writing one would overwrite it. */
  inTheWay: string[];
  /** The resource's own parts that are no longer wanted. Nothing else may be removed. */
  removed: string[];
  /** The parts that would be `removed`, but that another resource of the stack has claimed. */
  claimedByOthers: string[];
  /** The parts on the server that are neither recorded nor wanted. */
  unowned: string[];
}

export function planParts({ recorded, wanted, live }: Parts, isClaimed: (key: string) => boolean): PartsPlan {
  const plan: PartsPlan = { inTheWay: [], removed: [], claimedByOthers: [], unowned: [] };
  for (const key of live.keys()) {
    if (!recorded.has(key)) plan[wanted.has(key) ? "inTheWay" : "unowned"].push(key);
    else if (!wanted.has(key)) plan[isClaimed(key) ? "claimedByOthers" : "removed"].push(key);
  }
  return plan;
}
