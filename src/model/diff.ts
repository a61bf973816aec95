import { type Field, type Fields, zeroOf } from "./field.ts";
import { canonicalJson } from "./json.ts";
import type { Path } from "./path.ts";
import { asBag, asList, type Bag, containsUnknown, isZero, mapValues, own, UNKNOWN } from "./value.ts";

export interface Change {
  path: Path;
  kind: "add" | "update" | "delete";
  replaces: boolean;
}

/**
 * What differs in meaning between the recorded state and the wanted inputs, both normalized.
 * `declared` holds the inputs that the program gave before.
 */
export function diff(fields: Fields, recorded: Bag, wanted: Bag, declared: Bag = recorded): Change[] {
  const changes: Change[] = [];
  for (const [key, field] of Object.entries(fields)) {
    const { whenGiven, unreadable, replaces = false } = field.traits;
    if (whenGiven && wanted[key] === undefined && declared[key] === undefined) continue;
    // An import cannot learn an unreadable value, so its first appearance is adopted.
    const adopted = unreadable && isZero(recorded[key]);
    diffProperty(field, recorded[key], wanted[key], { path: [key], replaces: replaces && !adopted, changes });
  }
  return changes;
}

/** Whether the server's value satisfies the wanted one. */
export function isSame(field: Field, live: unknown, wanted: unknown): boolean {
  const changes: Change[] = [];
  diffProperty(field, live, wanted, { path: [], replaces: false, changes });
  return changes.length === 0;
}

interface Cursor {
  path: Path;
  replaces: boolean;
  changes: Change[];
}

const inside = ({ path, replaces, changes }: Cursor, step: string | number, field: Field): Cursor => ({
  path: [...path, step],
  replaces: replaces || Boolean(field.traits.replaces),
  changes,
});

function report({ path, replaces, changes }: Cursor, old: unknown, wanted: unknown): void {
  changes.push({ path, replaces, kind: old === undefined ? "add" : wanted === undefined ? "delete" : "update" });
}

/** Compares a declared property, for which being absent is the same as having its default or zero value. */
function diffProperty(field: Field, old: unknown, wanted: unknown, cursor: Cursor): void {
  const { computed, legacy, writeOnly, keepsZero } = field.traits;
  if (legacy || writeOnly || (old === undefined && wanted === undefined)) return;
  if (computed && (wanted === undefined || wanted === "")) return;
  if (old !== undefined && wanted !== undefined) {
    diffValue(field, old, wanted, cursor);
    return;
  }
  // A value that only one side has is one change, not a change for each thing inside it.
  const inner: Cursor = { ...cursor, changes: [] };
  diffValue(field, old ?? unsetValue(field), wanted ?? unsetValue(field), inner);
  if (!keepsZero && inner.changes.length === 0) return;
  report({ ...cursor, replaces: cursor.replaces || inner.changes.some((change) => change.replaces) }, old, wanted);
}

const unsetValue = (field: Field): unknown => field.traits.default ?? zeroOf(field);

/** Compares a list item or map entry, which counts even when it is empty. */
function diffEntry(field: Field, old: unknown, wanted: unknown, cursor: Cursor): void {
  if (old === undefined || wanted === undefined) report(cursor, old, wanted);
  else diffValue(field, old, wanted, cursor);
}

function diffValue(field: Field, old: unknown, wanted: unknown, cursor: Cursor): void {
  const { shape, meaning } = field.traits;
  if (old === wanted) return;
  if (wanted === UNKNOWN || ((meaning || shape.kind === "any") && containsUnknown(wanted))) {
    report(cursor, old, wanted);
  } else if (meaning || shape.kind === "any") {
    if (fingerprint(field, old) !== fingerprint(field, wanted)) report(cursor, old, wanted);
  } else if (shape.kind === "object") {
    for (const [key, child] of Object.entries(shape.fields)) {
      diffProperty(child, asBag(old)[key], asBag(wanted)[key], inside(cursor, key, child));
    }
  } else if (shape.kind === "map") {
    const [before, after] = [asBag(old), asBag(wanted)];
    const removed = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
    for (const key of Object.keys(after).concat(removed)) {
      const [was, is] = [own(before, key), own(after, key)];
      if (was !== is) diffEntry(shape.item, was, is, inside(cursor, key, shape.item));
    }
  } else if (shape.kind !== "list") {
    report(cursor, old, wanted);
  } else if (shape.form === "set") {
    diffSet(field, shape.item, asList(old), asList(wanted), cursor);
  } else {
    const [before, after] = [asList(old), asList(wanted)];
    const diffItem = shape.form === "single" ? diffProperty : diffEntry;
    for (let index = 0; index < Math.max(before.length, after.length); index++) {
      diffItem(shape.item, before[index], after[index], inside(cursor, index, shape.item));
    }
  }
}

function diffSet(field: Field, item: Field, old: unknown[], wanted: unknown[], cursor: Cursor): void {
  const { partners, strays } = pair(field, item, old, wanted);
  for (const [index, value] of wanted.entries()) {
    // An item that another has replaced in the same position is easiest to read as an edit.
    const partner = partners[index] ?? (strays.delete(index) ? old[index] : undefined);
    diffEntry(item, partner, value, inside(cursor, index, item));
  }
  for (const index of strays) report(inside(cursor, index, item), old[index], undefined);
}

/** Finds each wanted item's partner in a set, and the positions of the items that nothing wants. */
export function pair(field: Field, item: Field, live: unknown[], wanted: unknown[]) {
  const keyOf = field.traits.keyedBy ?? ((value: unknown) => fingerprint(item, value));
  const liveKeys = live.map(keyOf);
  const wantedKeys = wanted.map((value) => (containsUnknown(value) ? undefined : keyOf(value)));
  const byKey = new Map<string | undefined, unknown>(liveKeys.map((key, index) => [key, live[index]]));
  const isWanted = new Set(wantedKeys);
  return {
    partners: wantedKeys.map((key) => byKey.get(key)),
    strays: new Set(liveKeys.flatMap((key, index) => (isWanted.has(key) ? [] : [index]))),
  };
}

/** Returns the same text for values of the same meaning, without the computed fields inside an object. */
const fingerprint = (field: Field, value: unknown): string => canonicalJson(meaningOf(field, value));

function meaningOf(field: Field, given: unknown): unknown {
  const { shape, meaning, keepsZero } = field.traits;
  if (keepsZero && given === undefined) return null;
  const value = given ?? unsetValue(field);
  if (meaning) return meaning(value ?? {});
  if (shape.kind === "map") return mapValues(asBag(value), (item) => meaningOf(shape.item, item));
  if (shape.kind === "object") {
    return mapValues(shape.fields, (child, key) =>
      child.traits.computed ? null : meaningOf(child, asBag(value)[key]),
    );
  }
  if (shape.kind !== "list") return value;
  if (shape.form === "single") return meaningOf(shape.item, asList(value)[0]);
  const items = asList(value).map((item) => fingerprint(shape.item, item));
  return shape.form === "set" ? [...new Set(items)].sort() : items;
}
