import { messageOf } from "../model/errors.ts";
import { MAX_DEPTH, TOO_DEEP } from "../model/limits.ts";
import { spend, spendOnBytes } from "./budget.ts";
import { charactersOf, codePointOf, toBytes, toText } from "./bytes.ts";
import { type Delimiters, type Token, tokensOf } from "./lexer.ts";
import { isOtherNumber, parseFloatLiteral, parseInteger, unquote } from "./literals.ts";
import { type Source, SourceError } from "./source.ts";
import type { Branch, Command, Node, Operand, Pipeline, Template, TemplateFile, Term } from "./syntax.ts";

const KEYWORDS = new Set(["block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"]);

/** Parses Go's template language. As in Go, an unknown function is a parse error. */
export const parse = (source: Source, delimiters: Delimiters, isFunction: (name: string) => boolean): TemplateFile =>
  new Parser(source, delimiters, isFunction).file();

class Parser {
  readonly #source: Source;
  readonly #isFunction: (name: string) => boolean;
  readonly #tokens: Iterator<Token, void>;
  readonly #ahead: Token[] = [];
  readonly #defined = new Map<string, Template>();
  /** The variables that each open block has declared. */
  #scopes = [new Set(["$"])];
  #loops = 0;
  #depth = 0;
  #offset = 0;

  constructor(source: Source, delimiters: Delimiters, isFunction: (name: string) => boolean) {
    this.#source = source;
    this.#isFunction = isFunction;
    this.#tokens = tokensOf(source, delimiters);
  }

  file(): TemplateFile {
    try {
      spendOnBytes(this.#source.text.length);
      const { body, end } = this.#body();
      if (end.kind !== "end of file") this.#fail(end, `this ${end.text} belongs to no if, range, with or define`);
      return { source: this.#source, body, defined: this.#defined };
    } catch (error) {
      throw error instanceof SourceError ? error : new SourceError(this.#source, this.#offset, messageOf(error), error);
    }
  }

  /** The nodes up to the next `else`, `end` or the end of the file. */
  #body(): { body: Node[]; end: Token } {
    const body: Node[] = [];
    for (;;) {
      const token = this.#next();
      if (token.kind === "end of file") return { body, end: token };
      if (token.kind === "text") body.push({ kind: "text", at: token.at, bytes: toBytes(token.text) });
      else if (["else", "end"].includes(this.#peek().text)) return { body, end: this.#next() };
      else body.push(...this.#action());
    }
  }

  #action(): Node[] {
    const { at, text } = this.#peek();
    if (!KEYWORDS.has(text)) return [{ kind: "action", at, pipeline: this.#pipeline() }];
    const keyword = this.#next();
    if (text === "if" || text === "with") return [this.#nested(() => this.#conditional(keyword, text))];
    if (text === "range") return [this.#nested(() => this.#range(keyword))];
    if (text === "break" || text === "continue") {
      if (this.#loops === 0) this.#fail(keyword, `${text} is outside any range`);
      this.#close();
      return [{ kind: text, at }];
    }

    const quoted = this.#next();
    if (quoted.kind !== "string") this.#fail(quoted, `${text} needs a name in quotes`);
    const name = toText(unquote(quoted.text));
    if (text === "define" && this.#depth > 0) this.#fail(keyword, "define cannot stand inside another block");
    const hasPipeline = text === "block" || (text === "template" && this.#peek().kind !== "close");
    const pipeline = hasPipeline ? this.#pipeline() : this.#close();
    if (text !== "template") this.#nested(() => this.#define(keyword, name));
    return text === "define" ? [] : [{ kind: "template", at, name, pipeline }];
  }

  #conditional(keyword: Token, kind: "if" | "with"): Node {
    const branches: Branch[] = [];
    for (;;) {
      const pipeline = this.#pipeline();
      const { body, end } = this.#body();
      branches.push({ pipeline, body });
      if (end.text !== "else" || !this.#accept(kind)) {
        return { kind, at: keyword.at, branches, otherwise: this.#otherwise(keyword, end) };
      }
    }
  }

  #range(keyword: Token): Node {
    const pipeline = this.#pipeline({ isRange: true });
    this.#loops++;
    const { body, end } = this.#body();
    this.#loops--;
    return { kind: "range", at: keyword.at, pipeline, body, otherwise: this.#otherwise(keyword, end) };
  }

  #otherwise(keyword: Token, token: Token): Node[] {
    if (token.text === "else") this.#close();
    const { body, end } = token.text === "else" ? this.#body() : { body: [], end: token };
    this.#end(keyword, end);
    return body;
  }

  #end(keyword: Token, token: Token): void {
    if (token.kind === "end of file") this.#fail(keyword, `this ${keyword.text} has no end`);
    if (token.text !== "end") this.#unexpected(token);
    this.#close();
  }

  #define(keyword: Token, name: string): void {
    const [scopes, loops] = [this.#scopes, this.#loops];
    [this.#scopes, this.#loops] = [[new Set(["$"])], 0];
    const { body, end } = this.#body();
    [this.#scopes, this.#loops] = [scopes, loops];
    this.#end(keyword, end);

    const isBlank = (nodes: Node[]) => nodes.every((node) => node.kind === "text" && node.bytes.trim() === "");
    if (isBlank(this.#defined.get(name)?.body ?? [])) this.#defined.set(name, { source: this.#source, body });
    else if (!isBlank(body)) this.#fail(keyword, `the template "${name}" is defined twice`);
  }

  /** A pipeline, and the closing delimiter or `)` after it. */
  #pipeline({ isRange = false, inParentheses = false } = {}): Pipeline {
    const pipeline: Pipeline = { variables: [], assigns: false, commands: [] };
    if (this.#peek().kind === "variable" && [":=", "=", ","].includes(this.#peek(1).text)) {
      pipeline.variables.push(this.#next().text);
      if (isRange && this.#peek(1).kind === "variable" && this.#accept(",")) pipeline.variables.push(this.#next().text);
      pipeline.assigns = this.#accept("=");
      if (!pipeline.assigns && !this.#accept(":=")) this.#unexpected(this.#next());
      for (const name of pipeline.variables) this.#scopes.at(-1)?.add(name);
    }
    do pipeline.commands.push(this.#command());
    while (this.#accept("|") && !this.#isAtEnd());
    for (const { head } of pipeline.commands.slice(1)) {
      const isValue = ["literal", "nil", "dot"].includes(head.kind) && head.fields.length === 0;
      if (isValue) this.#fail(head, 'a function must follow "|"');
    }
    if (!inParentheses) this.#close();
    else if (!this.#accept(")")) this.#fail(this.#peek(), '")" is missing');
    return pipeline;
  }

  #command(): Command {
    const head = this.#operand();
    const args: Operand[] = [];
    while (!this.#isAtEnd() && this.#peek().text !== "|") {
      if (!this.#peek().isSpaced) this.#unexpected(this.#peek());
      args.push(this.#operand());
    }
    return { head, args };
  }

  #operand(): Operand {
    const token = this.#next();
    const term = this.#term(token);
    const fields = token.kind === "field" && token.text !== "." ? [token.text] : [];
    const takesFields = fields.length > 0 || !["literal", "nil", "dot"].includes(term.kind);
    const isAttached = ({ kind, text, isSpaced }: Token) => kind === "field" && text !== "." && !isSpaced;
    while (takesFields && isAttached(this.#peek())) fields.push(this.#next().text);
    return { ...term, at: token.at, fields: fields.map((field) => toBytes(field.slice(1))) };
  }

  #term(token: Token): Term {
    const { kind, text } = token;
    if (kind === "field") return { kind: "dot" };
    if (kind === "string") return { kind: "literal", value: unquote(text) };
    if (kind === "number" || kind === "character") {
      const value = numberOf(token);
      if (value === undefined && !isOtherNumber(text)) this.#fail(token, `${text} is not a valid ${kind}`);
      return { kind: "literal", value };
    }
    if (kind === "variable") {
      if (!this.#scopes.some((scope) => scope.has(text))) this.#fail(token, `the variable ${text} is not declared`);
      return { kind, name: text };
    }
    if (text === "(") {
      return { kind: "parentheses", pipeline: this.#nested(() => this.#pipeline({ inParentheses: true }), false) };
    }
    if (kind !== "word" || KEYWORDS.has(text)) this.#unexpected(token);
    if (text === "true" || text === "false") return { kind: "literal", value: text === "true" };
    if (text === "nil") return { kind: "nil" };
    if (!this.#isFunction(text)) this.#fail(token, `there is no function "${text}"`);
    return { kind: "function", name: text };
  }

  #nested<T>(read: () => T, hasScope = true): T {
    if (++this.#depth > MAX_DEPTH) throw new Error(`the template ${TOO_DEEP}`);
    if (hasScope) this.#scopes.push(new Set());
    const result = read();
    if (hasScope) this.#scopes.pop();
    this.#depth--;
    return result;
  }

  #peek(distance = 0): Token {
    while (this.#ahead.length <= distance) {
      spend(2);
      this.#ahead.push(this.#tokens.next().value ?? { kind: "end of file", text: "", at: this.#source.text.length });
    }
    return this.#ahead[distance] as Token;
  }

  #next(): Token {
    const token = this.#peek();
    this.#ahead.shift();
    this.#offset = token.at;
    return token;
  }

  #accept(text: string): boolean {
    return this.#peek().text === text && Boolean(this.#next());
  }

  #isAtEnd(): boolean {
    return this.#peek().kind === "close" || this.#peek().text === ")";
  }

  #close(): undefined {
    const token = this.#next();
    if (token.kind !== "close") this.#unexpected(token);
  }

  #unexpected(token: Token): never {
    // A long token is not quoted in part, because the mask would not recognise a truncated secret.
    const shown = token.text.length > 40 ? token.kind : token.text;
    this.#fail(token, token.kind === "close" ? "a value is missing" : `unexpected ${shown}`);
  }

  #fail({ at }: { at: number }, message: string): never {
    throw new SourceError(this.#source, at, message);
  }
}

function numberOf({ kind, text }: Token): bigint | number | undefined {
  if (kind === "number") return parseInteger(text) ?? (/[.ep]/i.test(text) ? parseFloatLiteral(text) : undefined);
  const [only, ...more] = charactersOf(unquote(text));
  if (!only || more.length > 0) return undefined;
  return BigInt(only.length === 1 ? only.charCodeAt(0) : codePointOf(only));
}
