import { type Field, type Fields, fieldAt, itemOf } from "../model/field.ts";
import type { Path } from "../model/path.ts";
import { asBag, type Bag, contains, isBag, isZero, mapValues, own } from "../model/value.ts";

export class Secret {
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }
}

export const containsSecret = (value: unknown): boolean => contains(value, (item) => item instanceof Secret);

/** The plain value, with the secret marks taken off at any depth. */
export function reveal(value: Bag): Bag;
export function reveal(value: unknown): unknown;
export function reveal(value: unknown): unknown {
  if (value instanceof Secret) return reveal(value.value);
  if (Array.isArray(value)) return value.map((item) => reveal(item));
  return isBag(value) && containsSecret(value) ? mapValues(value, (item) => reveal(item)) : value;
}

const child = (parent: unknown, step: string | number): unknown =>
  Array.isArray(parent) ? parent[Number(step)] : own(asBag(parent), String(step));

export function isSecretAt(marked: unknown, [step, ...rest]: Path): boolean {
  if (step === undefined) return containsSecret(marked);
  return marked instanceof Secret || isSecretAt(child(marked, step), rest);
}

/** Whether `stored` has in plaintext what the program marks as secret in `given`. */
export function isExposed(field: Field | undefined, given: unknown, stored: unknown): boolean {
  // Steppe, not the program, marks a declared secret, and state from the bridged providers may lack that mark.
  if (field?.traits.secret || stored instanceof Secret || isZero(stored)) return false;
  if (given instanceof Secret) return contains(stored, (item) => typeof item !== "object" && !isZero(item));
  if (!Array.isArray(given) && !isBag(given)) return false;
  return Object.entries(given).some(([key, item]) => isExposed(fieldAt(field, key), item, child(stored, key)));
}

export interface Concealment {
  /** Earlier forms of the same value, with their secret marks. Whatever is secret in one of them stays secret. */
  like: unknown[];
  /** The secrets that a text from the server may quote. */
  taint?: { isEmpty: boolean; isIn(text: string): boolean };
}

/** Marks as secret what is declared so, what was so before, and what derives from or quotes a secret. */
export function conceal(fields: Fields, bag: Bag, concealment: Concealment): Bag {
  const hasSecrets = concealment.taint?.isEmpty === false || containsSecret(concealment.like);
  return concealObject(fields, bag, hasSecrets ? concealment : NO_SECRETS);
}

/** The usual case, in which only the declared secrets need to be looked for. */
const NO_SECRETS: Concealment = { like: [] };

function concealObject(fields: Fields, bag: Bag, concealment: Concealment): Bag {
  return mapValues(bag, (value, key) => {
    const field = own(fields, key);
    const sources = field?.traits.derivedFrom ?? [];
    const isDerived = sources.some((source) => concealment.like.some((form) => isSecretAt(form, [source])));
    if (isDerived) return new Secret(value);
    return field ? concealValue(field, value, narrow(concealment, key)) : value;
  });
}

function narrow(concealment: Concealment, step: string | number): Concealment {
  if (concealment === NO_SECRETS) return concealment;
  return { ...concealment, like: concealment.like.map((form) => (form instanceof Secret ? form : child(form, step))) };
}

function concealValue(field: Field | undefined, value: unknown, concealment: Concealment): unknown {
  const { like, taint } = concealment;
  const shape = field?.traits.shape;
  if (value === null || value === undefined || (concealment === NO_SECRETS && !field?.declaresSecret)) return value;
  if (field?.traits.secret || like.some((form) => form instanceof Secret)) return new Secret(value);
  if (typeof value === "string") return !like.includes(value) && taint?.isIn(value) ? new Secret(value) : value;
  const item = itemOf(field);
  if (Array.isArray(value)) {
    // Once items come or go, their positions no longer tell which was the secret one.
    const hasShifted = like.some((form) => Array.isArray(form) && form.length !== value.length && containsSecret(form));
    return hasShifted
      ? new Secret(value)
      : value.map((each, index) => concealValue(item, each, narrow(concealment, index)));
  }
  if (!isBag(value)) return value;
  if (shape?.kind === "object") return concealObject(shape.fields, value, concealment);
  return mapValues(value, (each, key) => concealValue(item, each, narrow(concealment, key)));
}
