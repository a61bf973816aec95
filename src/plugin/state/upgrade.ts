/** Brings the outputs that any release or the bridged providers wrote up to the current format. */
import { asBag, asList, type Bag, isZero } from "../../model/value.ts";
import { reveal, Secret } from "../secrets.ts";
import { FORMAT, RECORD } from "./record.ts";

/** The bridged providers' own bookkeeping. It would be stale after a write, and a stale delta crashes the bridge. */
const OF_THE_BRIDGE = ["__meta", "__pulumi_raw_state_delta"];

export function upgradeState(outputs: Bag): Bag {
  const { format } = asBag(reveal(outputs[RECORD]));
  if (format === FORMAT || isZero(outputs)) return outputs;
  if (format !== undefined) {
    throw new Error(
      `a newer Steppe wrote its state, in format ${format}. Upgrade Steppe, which reads up to ${FORMAT}.`,
    );
  }

  // Formats 1 and 2 had an output for each fact. Format 1 lacks all that tells where an object is.
  const {
    __place,
    __servers,
    __createIndexes,
    __replaced,
    __generation,
    __takeover,
    __isUnfinished,
    __inInputs,
    ...rest
  } = outputs;
  const [shown, internal]: [Bag, Bag] = [{}, {}];
  for (const [key, value] of Object.entries(rest)) {
    if (!key.startsWith("__")) shown[key] = value;
    else if (!OF_THE_BRIDGE.includes(key)) internal[key.slice(2)] = value;
  }
  const applied = asBag(reveal(internal.applied));
  if (internal.applied) internal.applied = withCurrentDigest(internal.applied);
  const record = {
    format: FORMAT,
    place: __place,
    cluster: __servers && { servers: __servers },
    generation: __generation ?? __takeover,
    createIndexes: __createIndexes,
    replaced: __replaced,
    isUnfinished: __isUnfinished ?? applied.isUnfinished,
    omitted: asList(__inInputs).join(" "),
    internal,
  };
  return { ...shown, [RECORD]: record };
}

/** Format 1's digest of a stored job changes with Nomad's version. Without one, the next refresh asks for a plan. */
function withCurrentDigest(applied: unknown): unknown {
  if (applied instanceof Secret) return new Secret(withCurrentDigest(applied.value));
  const { stored } = asBag(reveal(applied));
  return String(stored).startsWith("2:") ? applied : { ...asBag(applied), stored: "" };
}
