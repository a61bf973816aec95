/** An update replaces a whole object, so it sends back what the server holds and no declared field describes. */
import { apiPath, fromApi, keyIn, toApi } from "./api.ts";
import { isSame, pair } from "./diff.ts";
import { Field, type Fields, type Values } from "./field.ts";
import { asBag, asList, type Bag, contains, isBag, isZero, mapValues } from "./value.ts";

/** Both servers maintain these fields themselves, at any depth. */
const BOOKKEEPING = /^((Create|Modify)(Index|Time)|(Content)?Hash)$/;

/** What the servers show in the place of a secret. */
const PLACEHOLDERS: unknown[] = ["redacted", "[REDACTED]", "<hidden>"];

/** Like `toApi`, for a write over the `live` object, if there is one. */
export const toApiOver = <F extends Fields>(
  fields: F,
  values: Partial<Values<F>>,
  live: object | undefined,
  serverSet?: RegExp,
): Bag => withUnmodelled(fields, toApi(fields, values), live, serverSet);

/**
 * The body of an update, with the fields of the live object that `fields` do not describe. `serverSet` matches further
 * keys that must not be sent back. A block or a list item that the update removes takes its unknown fields with it.
 */
export function withUnmodelled(fields: Fields, body: Bag, live: object | undefined, serverSet?: RegExp): Bag {
  const isServerSet = (key: string) => BOOKKEEPING.test(key) || serverSet?.test(key);

  function mergeObject(fields: Fields, sent: Bag, held: Bag): Bag {
    const declared = byApiName(fields);
    const merged = { ...sent };
    for (const [key, value] of Object.entries(held)) {
      const [sentKey, field] = [keyIn(sent, key) ?? key, declared.get(key.toLowerCase())];
      const unknown = value === null || PLACEHOLDERS.includes(value) || isServerSet(key) ? undefined : value;
      const kept = field ? mergeValue(field, sent[sentKey], value) : (sent[sentKey] ?? unknown);
      if (kept !== undefined) merged[sentKey] = kept;
    }
    return merged;
  }

  function mergeValue(field: Field, sent: unknown, held: unknown): unknown {
    const { shape, fromApi: isConverted, keyedBy } = field.traits;
    if (shape.kind === "list" && shape.form === "single") return mergeValue(shape.item, sent, held);
    if (shape.kind === "list" && keyedBy && isBag(sent)) {
      // The API holds this set as a map from each item's key.
      return mapValues(sent, (item, key) => mergeValue(shape.item, item, asBag(held)[key]));
    }
    if (isConverted) return sent;
    if (shape.kind === "list" && shape.item.traits.shape.kind === "object" && Array.isArray(sent)) {
      const partners = partnersOf(field, shape.item, sent, asList(held));
      return sent.map((item, index) => mergeValue(shape.item, item, partners[index]));
    }
    if (shape.kind !== "object" || !isBag(held)) return sent;
    if (sent !== undefined) return mergeObject(shape.fields, asBag(sent), held);
    const rest = isSame(field, read(field, held), undefined) ? mergeObject(shape.fields, {}, held) : {};
    return contains(rest, (value) => typeof value !== "object" && !isZero(value)) ? rest : undefined;
  }

  return mergeObject(fields, body, asBag(live));
}

/** The fields by their API names in lower case. A name that only leads to fields, as in `Service.Tags`, is a block. */
function byApiName(fields: Fields): Map<string, Field> {
  const declared = new Map<string, Field>();
  for (const [key, field] of Object.entries(fields)) {
    const [name = "", ...rest] = apiPath(key, field).map((step) => step.toLowerCase());
    if (field.traits.local) continue;
    const earlier = declared.get(name)?.traits.shape;
    const inside = { ...(earlier?.kind === "object" && earlier.fields), [key]: field.api(rest.join(".")) };
    declared.set(name, rest.length ? new Field({ description: "", shape: { kind: "object", fields: inside } }) : field);
  }
  return declared;
}

const read = (field: Field, value: unknown): unknown => fromApi({ value: field.api("Value") }, { Value: value }).value;

/** Finds the live item for each sent one: by its key, by being unchanged, or by its name or position in a list. */
function partnersOf(list: Field, item: Field, sent: unknown[], held: unknown[]): unknown[] {
  const [wanted = [], live = []] = [sent, held].map((items) => items.map((each) => asBag(read(item, each))));
  const heldAs = new Map<unknown, unknown>(live.map((value, index) => [value, held[index]]));
  const { partners, strays } = pair(list, item, live, wanted);
  const { shape } = list.traits;
  const isOrdered = shape.kind === "list" && shape.form === "ordered";
  const edited = new Map(Array.from(isOrdered ? strays : [], (index) => [live[index]?.name || index, held[index]]));
  return wanted.map(({ name }, index) => heldAs.get(partners[index]) ?? edited.get(name || index));
}
