/** Stands for a value that the engine does not know yet. Resource handlers never see one. */
export const UNKNOWN = Symbol("unknown");

export type Bag = Record<string, unknown>;

export function isBag(value: unknown): value is Bag {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

export const asBag = (value: unknown): Bag => (isBag(value) ? value : {});

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Reads a key that users choose, so that `constructor` finds nothing inherited. */
export const own = <T>(bag: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(bag, key) ? bag[key] : undefined;

/** Writes a key that users choose, so that `__proto__` is a key like any other. */
export function setOwn<T>(bag: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") bag[key] = value;
  else Object.defineProperty(bag, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Maps each value, and leaves out the entries that map to `undefined`. */
export function mapValues<T, U>(
  bag: Record<string, T>,
  map: (value: T, key: string) => U | undefined,
): Record<string, U> {
  const result: Record<string, U> = {};
  for (const key in bag) {
    const mapped = map(bag[key] as T, key);
    if (mapped !== undefined) setOwn(result, key, mapped);
  }
  return result;
}

/** Whether the value, or anything inside it, passes the test. */
export function contains(value: unknown, test: (value: unknown) => boolean): boolean {
  if (test(value)) return true;
  if (typeof value !== "object") return false;
  return (isBag(value) ? Object.values(value) : asList(value)).some((item) => contains(item, test));
}

export const containsUnknown = (value: unknown): boolean => contains(value, (item) => item === UNKNOWN);

/** Absent, or what Go calls a zero value. The servers and the bridged providers do not tell them apart. */
export function isZero(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (!isBag(value)) return !value;
  for (const _ in value) return false;
  return true;
}

/** Leaves out the entries that are `undefined`. */
export const withoutUnset = <T>(bag: Record<string, T | undefined>): Record<string, T> =>
  mapValues(bag, (value) => value);

/** The first of the items that have each key, in their order. */
export const firstOfEach = <T>(items: readonly T[], keyOf: (item: T) => string): T[] =>
  [...Map.groupBy(items, keyOf).values()].flatMap((alike) => alike.slice(0, 1));
