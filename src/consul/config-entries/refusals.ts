/** What Consul's refusals of config entries mean. It gives most of them as 500, so they are told apart by their text. */
import { ApiError } from "../../http/errors.ts";
import type { RetryWhile } from "../../http/retry.ts";
import { own } from "../../model/value.ts";
import { fold } from "./body.ts";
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

/** Consul checks each write against the other entries, which the same update may be about to put right. */
export const waitingForOtherEntries: Required<RetryWhile> = {
  refusal: new RegExp(CONFLICTS.join("|"), "i"),
  seconds: 20,
  advice:
    "Another config entry is missing or in the way. If this program manages it, order the two with dependsOn: " +
    "waiting cannot help under --parallel 1. Pulumi deletes last, so remove an entry in an update of its own first.",
};

export const UNKNOWN_KIND = /invalid config entry kind/i;

/** The first Consul that has each of the newer fields, by folded name. */
const FIELDS_SINCE: Record<string, string> = {
  idletimeout: "1.14.2",
  requesttimeout: "1.14.5",
  maxejectionpercent: "1.14.7",
  baseejectiontime: "1.14.7",
  accesslogs: "1.15",
  envoyextensions: "1.15",
  passivehealthcheck: "1.15",
  peer: "1.15",
  consulversion: "1.16",
  envoyversion: "1.16",
  jwt: "1.16",
  mutualtlsmode: "1.16",
  allowenablingpermissivemutualtls: "1.16",
  samenessgroup: "Enterprise 1.16",
  failoverpolicy: "Enterprise 1.16",
  policy: "Enterprise 1.16",
  prioritizebylocality: "Enterprise 1.17",
  ratelimits: "Enterprise 1.17",
  caseinsensitive: "1.17.3",
  disableautohostrewrite: "1.18.2",
  validateclusters: "1.19.2",
  incoming: "1.20.1",
  contains: "1.20.1",
  ignorecase: "1.20.1",
};

function adviceFor(kind: string, words: string): string[] {
  if (UNKNOWN_KIND.test(words)) {
    const since = factsOf(kind)?.since;
    return [since ? `${kind} entries need Consul ${since} or newer.` : "Check the kind; it may need a newer Consul."];
  }
  if (/LegacyMeta must be omitted/.test(words)) {
    return ["An intention of the legacy API has metadata that this write would lose. Remove that metadata first."];
  }
  return Array.from(words.matchAll(/invalid config key "(?:[^"]*\.)?([^".]*)"/g), ([, key = ""]) => {
    if (/^(namespace|partition)$/i.test(key)) return `${key} needs Consul Enterprise.`;
    const since = own(FIELDS_SINCE, fold(key));
    return since
      ? `${key} needs Consul ${since} or newer.`
      : `Check the spelling of ${key}; it may need a newer Consul.`;
  });
}

/** A `catch` handler that adds the next step to a refusal. */
export const explaining =
  (kind: string) =>
  (error: unknown): never => {
    if (error instanceof ApiError) error.message = [error.message, ...new Set(adviceFor(kind, error.text))].join("\n");
    throw error;
  };
