import { diff } from "../../model/diff.ts";
import { needsRelease, unstoredProblem } from "../../model/releases.ts";
import type { Bag } from "../../model/value.ts";
import type { ResourceCall } from "./call.ts";

/** Reads back a write whose inputs an older server may have dropped. If it did, this saves what is stored, and fails. */
export async function assertStored(
  call: ResourceCall,
  { inputs, given }: { inputs: Bag; given: Bag },
  written: Bag & { id: string },
  checkpoint: (stored: Bag) => void,
): Promise<void> {
  const { pkg, resource, context } = call;
  if (resource.checksStored || !needsRelease(resource.inputs, given)) return;
  const stored: Bag = {};
  const problems: string[] = [];
  try {
    const quiet = { ...context, declared: inputs, log: { status() {}, info() {}, warn() {} } };
    const state: typeof written = {
      ...call.merge(written, { ...(await resource.read(written, quiet)) }),
      id: written.id,
    };
    const found = diff(resource.inputs, state, inputs, inputs);
    const { changes = found } = (await resource.diff?.(inputs, state, { ...quiet, changes: found })) ?? {};
    for (const change of changes) {
      const [problem, key] = [unstoredProblem(pkg, resource.inputs, change), String(change.path[0])];
      // A recorded value stands in for an input that the program leaves to the server.
      if (!problem || given[key] === undefined) continue;
      problems.push(problem);
      stored[key] = state[key];
    }
  } catch {
    // The write has succeeded, so a look that fails must not fail it. A refresh shows what is missing.
  }
  if (problems.length === 0) return;
  checkpoint(stored);
  throw new Error(problems.join("\n"));
}
