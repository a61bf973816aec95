/** What others have set on an object, in places where the program has never given anything. */
import { isSame } from "./diff.ts";
import type { Field, Fields } from "./field.ts";
import type { Path } from "./path.ts";
import { asBag, asList, type Bag, isBag, own } from "./value.ts";

interface Versions<T> {
  /** The inputs as the program writes them, with no defaults. */
  given: T;
  wanted: T;
  recorded: T;
  live: T;
}

/** Other fields are never read back, or their handlers decide about them. */
export const mayBeSetByOthers = ({ traits }: Field): boolean =>
  !(traits.local || traits.secret || traits.unreadable || traits.writeOnly || traits.whenGiven || traits.replaces);

/** The paths that the program leaves out, that this update is not meant to change, and that the server has changed. */
export function undeclaredPaths(fields: Fields, versions: Versions<Bag>, at: Path = []): Path[] {
  return Object.entries(fields).flatMap(([key, field]) =>
    mayBeSetByOthers(field) ? inValue(field, step(versions, key), [...at, key]) : [],
  );
}

function inValue(field: Field, versions: Versions<unknown>, at: Path): Path[] {
  const { given, wanted, recorded, live } = versions;
  const { shape, meaning } = field.traits;
  if (given === undefined || given === null) {
    return isSame(field, recorded, wanted) && live !== undefined && !isSame(field, live, recorded) ? [at] : [];
  }
  if (shape.kind === "list" && shape.form === "single") return inValue(shape.item, step(versions, 0), [...at, 0]);
  if (meaning || !isBag(live)) return [];
  if (shape.kind === "object") return undeclaredPaths(shape.fields, each(versions, asBag), at);
  const isUndeclared = (key: string) =>
    key !== "*" && [given, recorded].every((map) => !Object.hasOwn(asBag(map), key));
  return shape.kind === "map" ? Object.keys(live).flatMap((key) => (isUndeclared(key) ? [[...at, key]] : [])) : [];
}

const each = <T>({ given, wanted, recorded, live }: Versions<unknown>, map: (value: unknown) => T): Versions<T> => ({
  given: map(given),
  wanted: map(wanted),
  recorded: map(recorded),
  live: map(live),
});

const step = (versions: Versions<unknown>, key: string | number) =>
  each(versions, (value) => (typeof key === "number" ? asList(value)[key] : own(asBag(value), key)));
