/** The responses that need more work than filling in their fields. */
import type { Change } from "../model/diff.ts";
import type { Listed } from "../model/importing.ts";
import { formatPath } from "../model/path.ts";
import type { Request, Response } from "./protocol/methods.ts";

export const withFailures = <T extends { problems: string[] }>(result: T) => ({
  ...result,
  failures: result.problems.map((reason) => ({ reason })),
});

const [DIFF_NONE, DIFF_SOME] = [1, 2];
/** The variant that replaces is the next number after each. */
const KINDS = { add: 0, delete: 2, update: 4 };

export function diffResponse(diff: {
  changes: Change[];
  deleteFirst?: boolean;
  isUnfinished?: boolean;
}): Response<"Diff"> {
  const { changes, deleteFirst, isUnfinished } = diff;
  const topKeys = (some: Change[]) => [...new Set(some.map(({ path }) => String(path[0])))];
  // The engine takes one entry for each path.
  const byPath = new Map<string, { kind: number; replaces: boolean }>();
  for (const { path, kind, replaces } of changes) {
    // Pulumi 3.277 cannot parse a step that is empty or ends in a backslash, so the change is reported on the parent.
    const end = path.findIndex((step) => step === "" || String(step).endsWith("\\"));
    const shown = formatPath(end < 0 ? path : path.slice(0, end));
    const earlier = byPath.get(shown);
    byPath.set(shown, {
      kind: KINDS[end < 0 && !earlier ? kind : "update"],
      replaces: replaces || Boolean(earlier?.replaces),
    });
  }
  return {
    changes: changes.length > 0 || isUnfinished ? DIFF_SOME : DIFF_NONE,
    diffs: topKeys(changes),
    replaces: topKeys(changes.filter((change) => change.replaces)),
    deleteFirst,
    detailedDiff: Array.from(byPath, ([path, { kind, replaces }]) => ({
      path,
      diff: { kind: kind + Number(replaces) },
    })),
    hasDetailedDiff: true,
  };
}

/** A continuation token is the last ID that was sent, so a page stays right while objects come and go. */
export function listResponses(
  found: Listed[] | undefined,
  { limit, pageSize, after }: Request<"List">,
): Response<"List">[] {
  if (!found) return [{ computed: {} }];
  const atMost = (count: number) => (count > 0 ? count : undefined);
  const rest = found.slice(0, atMost(limit)).filter(({ id }) => id > after);
  const page = rest.slice(0, atMost(pageSize));
  const continuation = page.length < rest.length ? [{ continuation: { after: page.at(-1)?.id } }] : [];
  return [...page.map((result) => ({ result })), ...continuation];
}
