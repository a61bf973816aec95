/** Writes values as TypeScript and Python source. Any text survives unchanged. */
import { type Field, type Fields, itemOf } from "./field.ts";
import { type Bag, isBag, own } from "./value.ts";

/** Source that stands where a value would, such as a reference to a variable. */
export class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export interface Syntax {
  indent: string;
  /** What goes inside the braces of an object on one line. */
  padding: string;
  /** A declared property, or a variable, as the language spells it. */
  name(name: string): string;
  key(name: string): string;
  text(text: string): string;
  constant(value: unknown): string;
}

const WIDTH = 80;

/** What a reader cannot see, or an editor or Git may change: control characters, and blanks at the end of a line. */
const FRAGILE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]|[ \t](?=\n)/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Gives the function that puts text between quotes. `special` finds what needs a backslash between those. */
const quoting = (astral: (hex: string) => string) => (text: string, quote: string, special: RegExp) => {
  const escaped = (character: string) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16);
    return SHORT_ESCAPES[character] ?? (hex.length > 4 ? astral(hex) : `\\u${hex.padStart(4, "0")}`);
  };
  const backslashed = text.replace(special, (found) => SHORT_ESCAPES[found] ?? `\\${found}`);
  return quote + backslashed.replace(FRAGILE, escaped) + quote;
};

const quoteTypeScript = quoting((hex) => `\\u{${hex}}`);
const quotePython = quoting((hex) => `\\U${hex.padStart(8, "0")}`);
const IN_DOUBLE_QUOTES = /["\\\n\t]/g;

export const typescript: Syntax = {
  indent: "  ",
  padding: " ",
  name: (name) => name,
  key(name) {
    // In any other form, this key would set the object's prototype.
    if (name === "__proto__") return '["__proto__"]';
    return /^[A-Za-z_]\w*$/.test(name) ? name : quoteTypeScript(name, '"', IN_DOUBLE_QUOTES);
  },
  text: (text) =>
    /["\n]/.test(text) ? quoteTypeScript(text, "`", /[`\\]|\$(?=\{)/g) : quoteTypeScript(text, '"', IN_DOUBLE_QUOTES),
  constant: String,
};

/** The Python SDK puts an underscore after these names. Two of them are keywords only in Python 2. */
const PYTHON_KEYWORDS = new Set(
  `and as assert async await break class continue def del elif else except exec finally for from global if import in is
  lambda nonlocal not or pass print raise return try while with yield`.split(/\s+/),
);
/** A run of capitals is one word, except that its last letter may start another. A plural's "s" starts no word. */
const WORD_START = /(?<=[a-z\d])[A-Z]|(?<=[A-Z])[A-Z](?=[a-rt-z])/g;
const PYTHON_CONSTANTS: Record<string, string> = { true: "True", false: "False", null: "None" };

export const python: Syntax = {
  indent: "    ",
  padding: "",
  name: (name) => name.replace(WORD_START, "_$&").toLowerCase() + (PYTHON_KEYWORDS.has(name) ? "_" : ""),
  key: (name) => quotePython(name, '"', IN_DOUBLE_QUOTES),
  text(text) {
    if (text.includes("\n")) return quotePython(text, "'''", /\\|'(?=''|$)/g);
    return text.includes('"') ? quotePython(text, "'", /['\\\t]/g) : quotePython(text, '"', IN_DOUBLE_QUOTES);
  },
  constant: (value) => PYTHON_CONSTANTS[String(value)] ?? String(value),
};

/** The parts between a pair of brackets, each on a line of its own. */
export function unfolded([open, close]: string, parts: string[], { indent }: Syntax, depth = 0): string {
  const lines = parts.map((part) => `${indent.repeat(depth + 1)}${part},\n`);
  return `${open}\n${lines.join("")}${indent.repeat(depth)}${close}`;
}

/** Like `unfolded`, but on one line if the parts fit. */
export function enclose(brackets: string, parts: string[], syntax: Syntax, depth = 0, padding = ""): string {
  const line = parts.join(", ");
  if (parts.length === 0) return brackets;
  const fits = line.length + syntax.indent.length * depth < WIDTH && !line.includes("\n");
  return fits ? brackets[0] + padding + line + padding + brackets[1] : unfolded(brackets, parts, syntax, depth);
}

export function expression(value: unknown, field: Field | undefined, syntax: Syntax, depth = 0): string {
  if (value instanceof Code) return value.text;
  if (typeof value === "string") return syntax.text(value);
  const shape = field?.traits.shape;
  const item = itemOf(field);
  if (Array.isArray(value)) {
    const items = value.map((each) => expression(each, item, syntax, depth + 1));
    return enclose("[]", items, syntax, depth);
  }
  if (!isBag(value)) return syntax.constant(value);
  if (shape?.kind === "object") return objectExpression(value, shape.fields, syntax, depth);
  // The keys of a map are the user's own, and keep their spelling.
  const entries = Object.entries(value).map(
    ([key, each]) => `${syntax.key(key)}: ${expression(each, item, syntax, depth + 1)}`,
  );
  return enclose("{}", entries, syntax, depth, syntax.padding);
}

export const properties = (bag: Bag, fields: Fields, syntax: Syntax, depth = 0): string[] =>
  Object.entries(bag).map(
    ([key, value]) => `${syntax.key(syntax.name(key))}: ${expression(value, own(fields, key), syntax, depth + 1)}`,
  );

export const objectExpression = (bag: Bag, fields: Fields, syntax: Syntax, depth = 0): string =>
  enclose("{}", properties(bag, fields, syntax, depth), syntax, depth, syntax.padding);

/** Inputs as the keyword arguments of a call in Python. */
export const keywordArguments = (bag: Bag, fields: Fields): string[] =>
  Object.entries(bag).map(([key, value]) => `${python.name(key)}=${expression(value, own(fields, key), python, 1)}`);
