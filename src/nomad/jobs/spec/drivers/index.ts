/** The typed properties that stand for a task's `driver` and `config`. */
import { check } from "../../../../model/check.ts";
import type { Field, Values } from "../../../../model/field.ts";
import { canonicalJson } from "../../../../model/json.ts";
import { asBag, asList, type Bag, isBag, mapValues, withoutUnset } from "../../../../model/value.ts";
import { docker } from "./docker.ts";
import { exec, java, qemu, rawExec } from "./processes.ts";
import { configName } from "./settings.ts";

export const drivers = { docker, exec, rawExec, java, qemu };

type Driven = Values<typeof drivers> & { driver?: string; config?: Bag };

const TYPED = Object.entries<Field>(drivers).map(([key, field]) => ({ key, field, name: configName(key, field) }));

export const DRIVER_NAMES = TYPED.map(({ name }) => name);

/** The typed property for a driver of this name, and its settings. */
export const typedDriver = (driver: unknown) => TYPED.find(({ name }) => name === driver);

/** The typed property that a task gives, if any. */
export const typedDriverIn = (task: object) => TYPED.find(({ key }) => asBag(task)[key]);

export function driverProblem(task: Driven): string | undefined {
  const given = ["driver", ...Object.keys(drivers)].filter((key) => asBag(task)[key] !== undefined);
  if (given.length === 0) return `needs driver, or one of ${Object.keys(drivers).join(", ")}`;
  if (given.length > 1) return `cannot have both ${given[0]} and ${given[1]}`;
  return task.config && !task.driver ? `cannot have both ${given[0]} and config; use driver with config` : undefined;
}

/** The task with `driver` and `config` in place of a typed property. */
export function withConfig<T extends Driven>(task: T): T {
  const typed = typedDriverIn(task);
  if (!typed) return task;
  const config = toConfig(typed.field, asBag(task)[typed.key]);
  return withoutUnset({ ...task, [typed.key]: undefined, driver: typed.name, config }) as T;
}

/** The task with a typed property, if that says exactly what its `config` does. `mayLose` drops what does not fit. */
export function withTypedDriver<T extends Driven>(task: T, { mayLose = false } = {}): T {
  const typed = typedDriver(task.driver);
  if (!typed) return task;
  const { key, field } = typed;
  const value = fromConfig(field, task.config ?? {});
  const isExact = () =>
    canonicalJson(toConfig(field, value)) === canonicalJson(task.config) &&
    check({ value: field }, { value }).problems.length === 0;
  return mayLose || isExact()
    ? (withoutUnset({ ...task, driver: undefined, config: undefined, [key]: value }) as T)
    : task;
}

/** Gives a value as `config` has it, where a block that stands alone is an object and not a list of one. */
function toConfig({ traits: { shape } }: Field, value: unknown): unknown {
  if (shape.kind === "list") {
    const items = asList(value).map((item) => toConfig(shape.item, item));
    return items.length === 1 && isBag(items[0]) ? items[0] : items;
  }
  if (shape.kind !== "object") return value;
  const given = Object.entries(shape.fields).filter(([key]) => asBag(value)[key] !== undefined);
  return Object.fromEntries(given.map(([key, field]) => [configName(key, field), toConfig(field, asBag(value)[key])]));
}

const TYPES = { string: "string", boolean: "boolean", integer: "number", number: "number", any: "" };

/** Leaves out any value that is not exactly of its field's type, since Check would convert it. */
function fromConfig({ traits: { shape } }: Field, value: unknown): unknown {
  if (shape.kind === "list") {
    if (!isBag(value) && !Array.isArray(value)) return undefined;
    return [value].flat().flatMap((item) => fromConfig(shape.item, item) ?? []);
  }
  if (shape.kind === "map") return isBag(value) ? mapValues(value, (item) => fromConfig(shape.item, item)) : undefined;
  if (shape.kind !== "object") return typeof value === TYPES[shape.kind] ? value : undefined;
  if (!isBag(value)) return undefined;
  return mapValues(shape.fields, (field, key) => fromConfig(field, value[configName(key, field)]));
}
