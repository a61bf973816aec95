/** A refresh writes drift into the state, and drops what was deleted. After that only the stack's history tells. */
import type { Host } from "../host.ts";
import { runPulumi } from "../pulumi.ts";

/** A refresh that found resources changed or deleted. The history does not say which. */
export interface Refresh {
  time: string;
  changed: number;
  deleted: number;
}

interface Entry {
  kind: string;
  result?: string;
  startTime: string;
  resourceChanges?: Record<string, number>;
}

const PAGE_SIZE = 25;

/** The refreshes since the last successful update, newest first. */
export async function refreshesWithChanges(stack: string, host: Host): Promise<Refresh[]> {
  const found: Refresh[] = [];
  for (let page = 1; ; page++) {
    const args = ["stack", "history", "--json", "--stack", stack, `--page-size=${PAGE_SIZE}`, `--page=${page}`];
    const entries: Entry[] = JSON.parse(await runPulumi(args, host));
    for (const { kind, result, startTime, resourceChanges = {} } of entries) {
      if ((kind === "update" || kind === "destroy") && result === "succeeded") return found;
      const { update: changed = 0, delete: deleted = 0 } = resourceChanges;
      if (kind === "refresh" && changed + deleted > 0) found.push({ time: startTime, changed, deleted });
    }
    if (entries.length < PAGE_SIZE) return found;
  }
}
