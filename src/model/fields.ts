/** The kinds of field, imported as `f`. Each takes its description first. */

import { formatDuration, parseDuration } from "./duration.ts";
import { Field, type Fields, type Shape, type Values } from "./field.ts";
import { canonicalJson, jsonInteger, jsonObjectProblem, parseJson } from "./json.ts";
import { formatSize, parseSize } from "./size.ts";
import { withoutBom } from "./text.ts";

const field = <T>(description: string, shape: Shape) => new Field<T, "optional">({ shape, description });

export const string = (description = "") => field<string>(description, { kind: "string" });
export const boolean = (description = "") => field<boolean>(description, { kind: "boolean" });
export const integer = (description = "") => field<number>(description, { kind: "integer" });
export const number = (description = "") => field<number>(description, { kind: "number" });

/** Free-form data, passed on as it is. */
export const any = (description = "") => field<unknown>(description, { kind: "any" });

export const object = <F extends Fields>(description: string, fields: F) =>
  field<Values<F>>(description, { kind: "object", fields });

/** A list whose order matters. */
export const list = <T>(description: string, item: Field<T>) =>
  field<T[]>(description, { kind: "list", item, form: "ordered" });

/** A list in which order and repeats mean nothing. */
export const set = <T>(description: string, item: Field<T>) =>
  field<T[]>(description, { kind: "list", item, form: "set" });

/** One object in the API, which the published SDKs give as a list of at most one. */
export const single = <F extends Fields>(description: string, fields: F) =>
  field<Values<F>[]>(description, { kind: "list", item: object(description, fields), form: "single" });

export const map = <T>(description: string, item: Field<T>) =>
  field<Record<string, T>>(description, { kind: "map", item });

export const objectList = <F extends Fields>(description: string, fields: F) =>
  list(description, object(description, fields));
export const objectSet = <F extends Fields>(description: string, fields: F) =>
  set(description, object(description, fields));
export const stringList = (description: string) => list(description, string());
export const stringSet = (description: string) => set(description, string());
export const stringMap = (description: string) => map(description, string());

/** A `name` that is generated from the Pulumi resource's name when the program gives none. */
export const name = (description: string) =>
  new Field<string, "defaulted">({ shape: { kind: "string" }, description, autoNamed: true });

/** A closed set that is an enum in the SDKs. A published `string` property takes `oneOf` instead. */
export const enumeration = <const C extends string>(description: string, choices: C[]) =>
  new Field<C, "optional">({ shape: { kind: "string" }, description, choices, enumerated: true });

/** Text that stands for a quantity, and is equal to any other spelling of it. */
const quantity = (description: string, parse: (text: string) => bigint | undefined, expected: string) =>
  string(description)
    .validate((text) => (text === "" || parse(text) !== undefined ? undefined : `must be ${expected}`))
    .meaning((text) => `${parse(text || "0") ?? text}`);

/** A duration that the API takes as text. */
export const duration = (description: string) =>
  quantity(description, parseDuration, 'a duration such as "90s" or "1h30m"').convert<string | number | bigint>({
    fromApi: (value) => (typeof value === "string" ? value : formatDuration(value)),
  });

/** A duration that the API takes as nanoseconds. */
export const nanoseconds = (description: string) =>
  duration(description).convert({ toApi: (text) => jsonInteger(parseDuration(text) ?? 0n) });

/** A size that the API takes as bytes. */
export const size = (description: string) =>
  quantity(description, parseSize, 'a size such as "10GiB" or "500MB"').convert({
    toApi: (text) => jsonInteger(parseSize(text) ?? 0n),
    fromApi: (bytes) => (bytes ? formatSize(bytes) : ""),
  });

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** An RFC 3339 time. It is compared to the second, since the bridged providers stored no fractions. */
export const instant = (description: string) =>
  string(description)
    .validate((text) =>
      text === "" || (RFC_3339.test(text) && !Number.isNaN(Date.parse(text)))
        ? undefined
        : 'must be an RFC 3339 time such as "2030-01-02T15:04:05Z"',
    )
    .meaning((text) => text && Math.floor(Date.parse(text) / 1000));

/** The text of a JSON object. The API takes the object itself. */
export const json = (description: string) =>
  string(description)
    .validate((text) => (text === "" ? undefined : jsonObjectProblem(text)))
    .meaning((text) => (jsonObjectProblem(text) ? text || "{}" : canonicalJson(parseJson(text))))
    .convert({ toApi: (text) => parseJson(text || "{}"), fromApi: canonicalJson });

/** Source text such as a policy, for which a BOM, line endings and outer white space mean nothing. */
export const source = (description: string) =>
  string(description)
    .meaning((text) => text.replaceAll("\r\n", "\n").trim())
    .convert({ toApi: (text) => withoutBom(text).replaceAll("\r\n", "\n") });
