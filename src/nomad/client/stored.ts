/** Comparing what Nomad stored with what it was sent. */
import type { Log } from "../../model/context.ts";
import { diff } from "../../model/diff.ts";
import type { Fields } from "../../model/field.ts";
import { formatPath } from "../../model/path.ts";
import type { Bag } from "../../model/value.ts";

/** Whether an object on the server is all that the inputs ask for. */
export const isSatisfied = (fields: Fields, live: Bag, wanted: Bag): boolean => diff(fields, live, wanted).length === 0;

/** Nomad accepts a field that is newer than it is, and drops it without a word. */
export function warnOfIgnored(log: Log, fields: Fields, live: Bag, wanted: Bag): void {
  const paths = diff(fields, live, wanted).map(({ path }) => formatPath(path));
  if (paths.length === 0) return;
  log.warn(
    `Nomad did not store ${paths.join(", ")} as given, so every preview will show a change. Check that the servers' version supports this.`,
  );
}
