import type { Path } from "../../../model/path.ts";
import type { Part } from "./part.ts";

/** An error is certain to fail. A warning is what the rest of the run, a person or a newer Nomad may still fix. */
export type Severity = "error" | "warning";

export interface Finding {
  readonly severity: Severity;
  /** Where the finding is in the API's JSON. */
  readonly path: Path;
  /** Where the finding is in the text at that path, for a template. */
  readonly offset?: number | undefined;
  readonly message: string;
  /** The name that was probably meant. */
  readonly suggestion?: string | undefined;
  /** What to do, where no name is suggested. */
  readonly advice?: string | undefined;
}

type Details = Pick<Finding, "offset" | "suggestion" | "advice">;

export const finding = (severity: Severity, { path }: Part, message: string, details: Details = {}): Finding => ({
  severity,
  path,
  message,
  ...details,
});

/** A name that looks like a typo of a known one is an error. Any other unknown name may be right. */
export const errorIfTypo = (suggestion: string | undefined): Severity => (suggestion ? "error" : "warning");

export const listed = (names: Iterable<string>): string => [...new Set(names)].sort().join(", ") || "none";
