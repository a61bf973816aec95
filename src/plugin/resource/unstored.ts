import { diff } from "../../model/diff.ts";
import { needsRelease, unstoredWarning } from "../../model/releases.ts";
import type { Bag } from "../../model/value.ts";
import type { ResourceCall } from "./call.ts";

/** Reads back a write whose inputs an older server may have dropped. It warns of those, and gives what is stored for them. */
export async function unstored(call: ResourceCall, inputs: Bag, written: Bag & { id: string }): Promise<Bag> {
  const { pkg, resource, context } = call;
  if (resource.warnsOfUnstored || !needsRelease(resource.inputs, inputs)) return {};
  const stored: Bag = {};
  try {
    const quiet = { ...context, declared: inputs, log: { status() {}, info() {}, warn() {} } };
    const state: typeof written = {
      ...call.merge(written, { ...(await resource.read(written, quiet)) }),
      id: written.id,
    };
    const found = diff(resource.inputs, state, inputs, inputs);
    const { changes = found } = (await resource.diff?.(inputs, state, { ...quiet, changes: found })) ?? {};
    for (const change of changes) {
      const [warning, key] = [unstoredWarning(pkg, resource.inputs, change), String(change.path[0])];
      if (!warning) continue;
      context.log.warn(warning);
      stored[key] = state[key];
    }
  } catch {
    // The write has succeeded, so a look that fails must not fail it. A refresh shows what is missing.
  }
  return stored;
}
