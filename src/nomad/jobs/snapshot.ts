/** Puts what was changed on the cluster into the program's own typed job, so that it shows and is ignored by path. */
import { canonicalJson, parseJson } from "../../model/json.ts";
import { graft, type Path } from "../../model/path.ts";
import { asBag, isBag, mapValues, own } from "../../model/value.ts";
import type { Job } from "./api.ts";
import { groupIn, managedPartOf, type Unmanaged } from "./content.ts";
import { isJobSpec, type JobSpec, jobToSpec, withConfigs, withDriversAsIn } from "./spec/index.ts";

/** A live job as a spec. A count that the program manages is kept even when it is the default of 1. */
export function specOf(live: Job, unmanaged: Unmanaged): JobSpec {
  const managed = managedPartOf(live, unmanaged);
  const spec = jobToSpec(managed);
  const groups = spec.groups.map((group) => ({ ...group, count: groupIn(managed, group.name)?.Count ?? undefined }));
  return { ...spec, groups };
}

/** Text that a later version of the job can be compared with. */
export const snapshotOf = (live: Job, unmanaged: Unmanaged): string => canonicalJson(specOf(live, unmanaged));

/** Applies the difference between two snapshots to the program's spec. Gives nothing if the result is no valid spec. */
export function withEdits(spec: JobSpec, before: string, after: string): JobSpec | undefined {
  const merged = merge(withConfigs(spec), parseJson(before), parseJson(after));
  return isJobSpec(merged) ? withDriversAsIn(spec, merged) : undefined;
}

/** The spec with the live one's values under each ignored path. */
export function keepingIgnored(spec: JobSpec, live: JobSpec, ignored: readonly Path[]): JobSpec {
  const source = withDriversAsIn(spec, withConfigs(live), { mayLose: true });
  const kept = ignored.reduce((into: unknown, [, ...path]) => graft(into, source, path), spec);
  return isJobSpec(kept) ? kept : spec;
}

function merge(mine: unknown, before: unknown, after: unknown): unknown {
  if (canonicalJson(before) === canonicalJson(after)) return mine;
  // A snapshot leaves out a block that holds only defaults, so a missing block is an empty one.
  if (isBag(after) && (isBag(before) || isBag(mine))) {
    const [ours, base] = [asBag(mine), asBag(before)];
    return mapValues({ ...ours, ...base, ...after }, (_, key) =>
      merge(own(ours, key), own(base, key), own(after, key)),
    );
  }
  const isList = Array.isArray(mine) && Array.isArray(before) && Array.isArray(after);
  return isList ? mergeLists(mine, before, after) : after;
}

function mergeLists(mine: unknown[], before: unknown[], after: unknown[]): unknown[] {
  const [ours, base, theirs] = [mine, before, after].map(byName);
  if (!ours || !base || !theirs) {
    const isAligned = mine.length === before.length && before.length === after.length;
    return isAligned ? mine.map((item, index) => merge(item, before[index], after[index])) : after;
  }
  return [...new Set([...ours.keys(), ...theirs.keys()])].flatMap((name) => {
    const isKnown = ours.has(name) || canonicalJson(base.get(name)) === canonicalJson(theirs.get(name));
    return (isKnown ? merge(ours.get(name), base.get(name), theirs.get(name)) : theirs.get(name)) ?? [];
  });
}

/** The items of a list by name, if their names tell them apart. */
function byName(items: unknown[]): Map<unknown, unknown> | undefined {
  const named = new Map(items.map((item) => [asBag(item).name, item]));
  return named.size === items.length && !named.has(undefined) ? named : undefined;
}
