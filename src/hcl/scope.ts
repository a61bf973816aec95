import type { Node } from "web-tree-sitter";
import { messageOf } from "../model/errors.ts";
import type { Bag } from "../model/value.ts";
import { spend } from "../template/budget.ts";
import { type Source, SourceError } from "../template/source.ts";
import { childrenOf } from "./syntax.ts";
import { entriesOf } from "./values.ts";

export type HclFunction = (...args: unknown[]) => unknown;

export interface Scope {
  readonly variables: Bag;
  readonly functions: Record<string, HclFunction>;
  /** These functions evaluate their arguments themselves. */
  readonly lazyFunctions?: Record<string, (args: Expression[], scope: Scope) => unknown>;
}

export const NO_SCOPE: Scope = { variables: {}, functions: {} };

/** An expression that no longer needs its syntax tree. */
export type Expression = (scope: Scope) => unknown;

/** Gives the failures of an expression this place in the file. */
export const at =
  (source: Source, offset: number, expression: Expression): Expression =>
  (scope) => {
    try {
      spend(1);
      return expression(scope);
    } catch (error) {
      throw error instanceof SourceError ? error : new SourceError(source, offset, messageOf(error), error);
    }
  };

/** The scope of each round of `for key, item in collection`, where the key may be left out. */
export function rounds(intro: Node, collection: Expression): (scope: Scope) => Scope[] {
  const [itemName = "", keyName = ""] = childrenOf(intro, "identifier")
    .map(({ text }) => text)
    .reverse();
  return (scope) =>
    entriesOf(collection(scope)).map(([key, item]) => {
      spend(5);
      return { ...scope, variables: { ...scope.variables, [keyName]: key, [itemName]: item } };
    });
}
