import { own } from "./value.ts";

/** `defaulted` is optional for the program, and always present for handlers. */
export type Presence = "optional" | "required" | "defaulted";

export type Shape =
  | { kind: "string" | "boolean" | "integer" | "number" | "any" }
  | { kind: "list"; item: Field; form: "ordered" | "set" | "single" }
  | { kind: "map"; item: Field }
  | { kind: "object"; fields: Fields };

/** What a declaration says. The method of {@link Field} with the same name explains each trait. */
export interface Traits {
  shape: Shape;
  description: string;
  required?: boolean;
  default?: unknown;
  assumed?: unknown;
  secret?: true;
  replaces?: true;
  computed?: true;
  whenGiven?: true;
  inherited?: true;
  unreadable?: true;
  local?: true;
  writeOnly?: true;
  keepsZero?: true;
  stable?: true;
  internal?: true;
  autoNamed?: true;
  derivedFrom?: string[];
  deprecated?: string;
  legacy?: string;
  addition?: true;
  secretIfUndeclared?: true;
  since?: string;
  env?: string[];
  refersTo?: { type: string; outputs: string[] };
  fileEnding?: string;
  api?: string;
  typeName?: string;
  sharedTypeName?: string;
  csharpName?: string;
  choices?: readonly string[];
  /** The choices become an enum type in the SDKs. */
  enumerated?: true;
  validate?(value: unknown): string | undefined;
  meaning?(value: unknown): unknown;
  keyedBy?(item: unknown): string;
  toApi?(value: unknown): unknown;
  fromApi?(value: unknown): unknown;
}

export type Fields = Record<string, Field>;

type Present<F extends Fields> = { [K in keyof F]: F[K] extends Field<unknown, "optional"> ? never : K }[keyof F];
export type ValueOf<F> = F extends Field<infer T> ? T : never;

/** The plain object that handlers see for a set of fields. */
export type Values<F extends Fields> = { [K in Present<F>]: ValueOf<F[K]> } & {
  [K in Exclude<keyof F, Present<F>>]?: ValueOf<F[K]>;
};

/** One property, declared once. The schema, Check, Diff, the API mapping and the handler types all follow from it. */
export class Field<out T = unknown, out P extends Presence = Presence> {
  declare readonly types: { value: T; presence: P };
  readonly traits: Traits;
  #declaresSecret: boolean | undefined;

  constructor(traits: Traits) {
    this.traits = traits;
  }

  /** Whether the field, or a field inside it, is declared secret. */
  get declaresSecret(): boolean {
    const { secret, shape } = this.traits;
    this.#declaresSecret ??= secret ?? fieldsIn(shape).some((field) => field.declaresSecret);
    return this.#declaresSecret;
  }

  private with<U = T, Q extends Presence = P>(traits: Partial<Traits>): Field<U, Q> {
    return new Field({ ...this.traits, ...traits });
  }

  describe(description: string) {
    return this.with({ description });
  }

  required() {
    return this.with<T, "required">({ required: true });
  }

  /** This is only needed inside a function's result, where fields are otherwise promised to be present. */
  optional() {
    return this.with<T, "optional">({ required: false });
  }

  default(value: T) {
    return this.with<T, "defaulted">({ default: value });
  }

  /** The server's value when the field is left out. Unlike a default, it is only documented, and never sent. */
  assumed(value: T) {
    return this.with({ assumed: value, keepsZero: true });
  }

  secret() {
    return this.with({ secret: true });
  }

  /** For a map: an entry that only a refresh found may be anybody's secret, and is recorded as one. */
  secretIfUndeclared() {
    return this.with({ secretIfUndeclared: true });
  }

  /** A change to the field, or to anything inside it, replaces the resource. */
  replaces() {
    return this.with({ replaces: true });
  }

  /** The server chooses the value when the program does not. Leaving the field out is never a change. */
  computed() {
    return this.with({ computed: true });
  }

  /** The field is managed only while the program gives it: removing it is a change, but never giving it is not. */
  whenGiven() {
    return this.with({ whenGiven: true });
  }

  /** If the field is left out, a new object takes the provider's setting of that name, and keeps it for life. */
  inherited() {
    return this.with({ inherited: true, whenGiven: true });
  }

  /** The server never returns the field. Its value is kept from the inputs, and adopted after an import. */
  unreadable() {
    return this.with({ unreadable: true });
  }

  /** The field is an option for the provider or a part of the URL, not of the body. It is kept from the inputs. */
  local() {
    return this.with({ local: true });
  }

  /** The field is passed to writes, but never compared and never put among the outputs. */
  writeOnly() {
    return this.with({ writeOnly: true });
  }

  /** `0`, `false`, `""`, `[]` or `{}` differs from leaving the field out. */
  keepsZero() {
    return this.with({ keepsZero: true });
  }

  /** An output that no update changes, so previews keep it known. */
  stable() {
    return this.with({ stable: true });
  }

  /** An output that is kept in the state but left out of the schema. Start its name with `__` to hide it in the CLI. */
  internal() {
    return this.with({ internal: true });
  }

  /** An output that is secret whenever one of these inputs holds a secret. */
  derivedFrom(...inputs: string[]) {
    return this.with({ derivedFrom: inputs });
  }

  deprecated(advice: string) {
    return this.with({ deprecated: advice });
  }

  /** Only older SDKs send the field. It is accepted with this warning, and otherwise ignored. */
  legacy(warning: string) {
    return this.with({ legacy: warning, local: true });
  }

  /** An input or setting that the bridged providers lack, so a program that gives it needs Steppe. */
  addition() {
    return this.with({ addition: true });
  }

  /** The first server release that has the field: `1.17`, or `Enterprise 1.17`. */
  since(release: string) {
    return this.with({ since: release });
  }

  /** The environment variables that stand in for a provider setting; the first that is set wins. */
  env(...variables: string[]) {
    return this.with({ env: variables });
  }

  /** The field names a resource of this type by one of these outputs, so an imported program gives a reference. */
  refersTo(type: string, ...outputs: string[]) {
    return this.with({ refersTo: { type, outputs } });
  }

  /** People keep this text in a file with this ending, and so does an imported program. */
  fileEnding(ending: string) {
    return this.with({ fileEnding: ending });
  }

  /** The field's API name, where that is not the capitalised property name. Dots reach into nested objects. */
  api(name: string) {
    return this.with({ api: name });
  }

  /** The last part of its SDK type's name, where that is not the property name (in the singular, for a list). */
  typeName(name: string) {
    return this.with({ typeName: name });
  }

  /** The whole name of its SDK type, for one type that is used in several places. */
  sharedTypeName(name: string) {
    return this.with({ sharedTypeName: name });
  }

  /** The field's name in C#, where no member of a class can be named as the class is. */
  csharpName(name: string) {
    return this.with({ csharpName: name });
  }

  oneOf<const C extends string>(this: Field<string, P>, ...choices: C[]) {
    return this.with<C>({ choices });
  }

  /** Adds a rule. It returns what is wrong, worded to follow the property's path: "must be positive". */
  validate(rule: (value: T) => string | undefined): Field<T, P> {
    const earlier = this.traits.validate;
    return this.with({ validate: (value: T) => earlier?.(value) ?? rule(value) });
  }

  /** Two values are equal when this gives deeply equal JSON for them. An absent value comes as its default or zero. */
  meaning(meaning: (value: T) => unknown): Field<T, P> {
    return this.with({ meaning });
  }

  /** Pairs the items of a set by a key, so that a diff can point inside an item. */
  keyedBy<I>(this: Field<I[], P>, key: (item: I) => string) {
    return this.with({ keyedBy: key });
  }

  /** Replaces the derived API mapping of a present value, in either direction. `A` is its type in the API. */
  convert<A>(mapping: { toApi?(value: T): A; fromApi?(value: A): T | undefined }): Field<T, P> {
    return this.with(mapping);
  }
}

/** The field of a list's or a map's items. */
export const itemOf = (field: Field | undefined): Field | undefined =>
  field && "item" in field.traits.shape ? field.traits.shape.item : undefined;

/** The field of what an object, a list or a map holds under this key. */
export const fieldAt = (field: Field | undefined, key: string): Field | undefined =>
  field?.traits.shape.kind === "object" ? own(field.traits.shape.fields, key) : itemOf(field);

const fieldsIn = (shape: Shape): Field[] =>
  shape.kind === "object" ? Object.values(shape.fields) : "item" in shape ? [shape.item] : [];

/** Every field that passes the test, with its path. Dots lead into objects and lists. Its own fields are not searched. */
export function findFields(fields: Fields, test: (field: Field) => unknown): [path: string, field: Field][] {
  const inside = ({ traits: { shape } }: Field): Fields =>
    shape.kind === "object" ? shape.fields : "item" in shape ? inside(shape.item) : {};
  return Object.entries(fields).flatMap(([key, field]): [string, Field][] =>
    test(field) ? [[key, field]] : findFields(inside(field), test).map(([path, found]) => [`${key}.${path}`, found]),
  );
}

/** The value that the servers report for a field that was never set. Objects have none. */
export function zeroOf({ traits: { shape } }: Field): unknown {
  switch (shape.kind) {
    case "string":
      return "";
    case "boolean":
      return false;
    case "integer":
    case "number":
      return 0;
    case "list":
      return [];
    case "map":
      return {};
    default:
      return undefined;
  }
}

/** Whether the state keeps the program's value, because the server returns none. */
export const isKept = ({ traits }: Field): boolean => Boolean(traits.unreadable || traits.local);

/** Whether the field is a string that equals only itself. */
export const isPlainText = ({ traits }: Field): boolean => traits.shape.kind === "string" && !traits.meaning;

/** Inputs as a program writes them: anything with a default may be left out. */
export type Draft<T> = T extends (infer I)[] ? Draft<I>[] : T extends object ? { [K in keyof T]?: Draft<T[K]> } : T;
