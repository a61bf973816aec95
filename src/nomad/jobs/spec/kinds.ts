/** Kinds of field that recur throughout the job specification. */
import { fromApi } from "../../../model/api.ts";
import { formatDuration } from "../../../model/duration.ts";
import type { Field } from "../../../model/field.ts";
import * as f from "../../../model/fields.ts";
import { asBag, type Bag } from "../../../model/value.ts";

/** A duration that is read back as people write it: `1h30m` rather than `1h30m0s`. */
export const duration = (description: string) =>
  f.nanoseconds(description).convert<number | bigint>({
    fromApi: (value) =>
      value
        ? formatDuration(value)
            .replace(/(?<=m)0s$/, "")
            .replace(/(?<=h)0m$/, "")
        : "",
  });

/** A duration for which `0s` is not the same as leaving it out. */
export const exactDuration = (description: string) => {
  const field = duration(description);
  return field.keepsZero().convert({ fromApi: (value) => String(field.traits.fromApi?.(value) || "0s") });
};

/** What stands between the quotes after a block's keyword in HCL. */
export const label = (description: string) =>
  f
    .string(description)
    .required()
    .validate((name) => (name === "" ? "must not be empty" : undefined));

/** Repeated blocks that their names tell apart. */
export const named = <T extends { name?: string }>(description: string, item: Field<T>) =>
  f.list(description, item).validate((items) => {
    const firstUse = new Map<string | undefined, number>();
    const clashes = items.flatMap(({ name }, index) => {
      if (!firstUse.has(name)) firstUse.set(name, index);
      return firstUse.get(name) === index ? [] : [`[${index}] has the name of [${firstUse.get(name)}]`];
    });
    return clashes.length > 0 ? `must have different names, but ${clashes.join(" and ")}` : undefined;
  });

/** Repeated blocks that the API keeps in a map, by name. */
export const keyed = <T extends { name: string }>(description: string, item: Field<T>) =>
  named(description, item).convert<Bag>({
    toApi: (items) => Object.fromEntries(items.map((value) => [value.name, encode(item, value)])),
    fromApi: (map) =>
      Object.keys(map)
        .sort()
        .map((Name) => decode(item, { ...asBag(map[Name]), Name })),
  });

export const encode = <T>(block: Field<T>, value: T): Bag => asBag(block.traits.toApi?.(value));
export const decode = <T>(block: Field<T>, object: object): T =>
  fromApi({ block: block.required().api("Block") }, { Block: object }).block;
