/** Consul 1.14.11 refuses most config entries with status 500, so the refusals are told apart by their text. */
import { ApiError } from "../../http/errors.ts";
import type { RetryWhile } from "../../http/retry.ts";
import { factsOf } from "./kinds.ts";

const CONFLICTS = [
  "does not permit advanced routing or splitting",
  "uses inconsistent protocols",
  "incompatible with L7 intentions",
  "does not match defined listener protocol",
  "does not have a subset named",
  "has an external SNI set",
  "cannot introduce new discovery chain targets",
  "detected circular",
  "config entry with that name already exists",
  "Referenced JWT Provider does not exist",
  "config entry referenced by",
];

/** Consul checks each write against the other entries, which the same update may be about to fix. */
export const waitingForOtherEntries: RetryWhile = {
  refusal: new RegExp(CONFLICTS.join("|"), "i"),
  seconds: 20,
  advice:
    "Another config entry is missing or in the way. If this program manages it, order the two with dependsOn: " +
    "waiting cannot help under --parallel 1. Pulumi deletes last, so remove an entry in an update of its own first.",
};

export const UNKNOWN_KIND = /invalid config entry kind/i;

function adviceFor(kind: string, words: string): string[] {
  if (UNKNOWN_KIND.test(words)) {
    const since = factsOf(kind)?.since;
    return [since ? `${kind} entries need Consul ${since} or newer.` : "Check the kind; it may need a newer Consul."];
  }
  if (/LegacyMeta must be omitted/.test(words)) {
    return ["An intention of the legacy API has metadata that this write would lose. Remove that metadata first."];
  }
  return [];
}

/** A `catch` handler that adds the next step to a refusal. */
export const explaining =
  (kind: string) =>
  (error: unknown): never => {
    throw error instanceof ApiError ? error.withAdvice(...adviceFor(kind, error.text)) : error;
  };
