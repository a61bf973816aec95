/** How one block of the job specification is declared, and how it maps to and from Nomad's API. */
import { apiPath, fromApi, toApi } from "../../../model/api.ts";
import type { Field, Fields, ValueOf } from "../../../model/field.ts";
import * as f from "../../../model/fields.ts";
import { canonicalJson } from "../../../model/json.ts";
import { asBag, type Bag, isZero, mapValues } from "../../../model/value.ts";

/** Where the API's object is not simply the block's fields under other names. */
interface Layout {
  /** Rearranges the mapped fields as Nomad's HCL parser would. */
  write?(body: Bag): Bag;
  /** Undoes `write`. */
  read?(object: Bag): Bag;
  /** API fields that Nomad fills in itself. */
  serverSet?: string[];
  /** API fields that no jobspec sets any more. Their zero values mean nothing. */
  obsolete?: string[];
}

const extra = f.map(
  "Fields to send as they are, under their names in Nomad's API, for what this block lacks. They override its other properties.",
  f.any(),
);

/** A block whose SDK type is `JobSpec<name>`. */
export function block<F extends Fields>(name: string, description: string, fields: F, layout: Layout = {}) {
  const { write = (body) => body, read = (object) => object } = layout;
  const field = f.object(description, { ...fields, extra });
  return field.sharedTypeName(`JobSpec${name}`).convert<Bag>({
    toApi: (values) => ({ ...write(toApi<Fields>(fields, values)), ...asBag(asBag(values).extra) }),
    // `decode` leaves out only optional fields, which the compiler cannot follow through a loop over them.
    fromApi: (object) => decode(fields, read(object), layout) as ValueOf<typeof field>,
  });
}

function decode(fields: Fields, object: Bag, { serverSet = [], obsolete = [] }: Layout): Bag {
  const decoded = fromApi(fields, object);
  const understood = new Set(serverSet);
  const values = mapValues(fields, (field, key) => {
    const [name = ""] = apiPath(key, field);
    if (!canHold(field, decoded[key], object[name])) return placeholderFor(field, object[name]);
    understood.add(name);
    return isDefault(field, decoded[key]) ? undefined : decoded[key];
  });
  const unknown = mapValues(object, (value, name) => {
    // In a field that Steppe does not know, `false` and `0` may differ from unset.
    const isEmpty = isZero(value) && (obsolete.includes(name) || (value !== false && value !== 0));
    return understood.has(name) || isEmpty ? undefined : value;
  });
  return isZero(unknown) ? values : { ...values, extra: unknown };
}

/** Whether a property can hold this stored value. An unknown enum member or an odd `config` goes into `extra`. */
function canHold({ traits: { choices, shape, toApi: encode } }: Field, value: unknown, stored: unknown): boolean {
  if (isZero(stored)) return true;
  if (choices) return choices.includes(String(value));
  return shape.kind !== "map" || !encode || canonicalJson(encode(value)) === canonicalJson(stored);
}

/** A required enum needs some value beside the one in `extra` that overrides it. Nomad takes `HTTP` for `http`. */
const placeholderFor = ({ traits: { required, choices = [] } }: Field, stored: unknown) =>
  required ? (choices.find((choice) => choice === String(stored).toLowerCase()) ?? choices[0]) : undefined;

function isDefault({ traits: { assumed, keepsZero, required } }: Field, value: unknown): boolean {
  if (assumed !== undefined) return canonicalJson(value) === canonicalJson(assumed);
  return !keepsZero && !required && isZero(value);
}
