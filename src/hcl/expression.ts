import type { Node } from "web-tree-sitter";
import { isBag, own } from "../model/value.ts";
import { fail } from "../template/function.ts";
import type { Source } from "../template/source.ts";
import { at, type Expression, rounds, type Scope } from "./scope.ts";
import { compileString } from "./strings.ts";
import { childOf, childrenOf, nameOf } from "./syntax.ts";
import { areEqual, asArray, asBool, asNumber, asString, kindOf } from "./values.ts";

type Operator = (left: unknown, right: () => unknown) => unknown;

export const asDouble = (value: unknown): number => Number(asNumber(value));

const onNumbers =
  (operate: (a: number, b: number) => unknown): Operator =>
  (left, right) =>
    operate(asDouble(left), asDouble(right()));

/** The binary operators, from the loosest to the tightest. */
const LEVELS: Record<string, Operator>[] = [
  { "||": (left, right) => asBool(left) || asBool(right()) },
  { "&&": (left, right) => asBool(left) && asBool(right()) },
  { "==": (left, right) => areEqual(left, right()), "!=": (left, right) => !areEqual(left, right()) },
  {
    "<": onNumbers((a, b) => a < b),
    "<=": onNumbers((a, b) => a <= b),
    ">": onNumbers((a, b) => a > b),
    ">=": onNumbers((a, b) => a >= b),
  },
  { "+": onNumbers((a, b) => a + b), "-": onNumbers((a, b) => a - b) },
  { "*": onNumbers((a, b) => a * b), "/": onNumbers((a, b) => a / b), "%": onNumbers((a, b) => a % b) },
];

const GROUPS = [
  "expression",
  "operation",
  "unary_operation",
  "binary_operation",
  "conditional",
  "splat",
  "full_splat",
  "attr_splat",
];

/** The operands and operators in a row. The grammar groups some differently from HCL: `a ? b : c ? d : e`. */
function partsOf(node: Node): Node[] {
  const children = node.children.filter(({ type }) => type !== "comment");
  return children.flatMap((child, index) =>
    GROUPS.includes(child.type) && children[index - 1]?.type !== "(" ? partsOf(child) : [child],
  );
}

export function compile(node: Node | undefined, source: Source): Expression {
  const parts = node ? partsOf(node) : [];
  let position = 0;
  const next = () => parts[position++] ?? fail("a value is missing");
  const accept = (type: string) => parts[position]?.type === type && ++position > 0;
  const inner = (child: Node | undefined) => compile(child, source);

  function conditional(): Expression {
    const condition = binary(0);
    if (!accept("?")) return condition;
    const yes = conditional();
    accept(":");
    const no = conditional();
    return (scope) => (asBool(condition(scope)) ? yes(scope) : no(scope));
  }

  function binary(level: number): Expression {
    const operators = LEVELS[level];
    if (!operators) return unary();
    const first = binary(level + 1);
    const steps: [Operator, Expression][] = [];
    for (;;) {
      const operator = own(operators, parts[position]?.type ?? "");
      if (!operator) break;
      position++;
      steps.push([operator, binary(level + 1)]);
    }
    if (steps.length === 0) return first;
    return (scope) => steps.reduce((left, [operate, right]) => operate(left, () => right(scope)), first(scope));
  }

  function unary(): Expression {
    const isNot = accept("!");
    if (isNot || accept("-")) {
      const operand = unary();
      return isNot ? (scope) => !asBool(operand(scope)) : (scope) => -asNumber(operand(scope));
    }
    const value = accept("(") ? inner(next()) : term(next(), source);
    accept(")");
    const follow = traversal();
    return (scope) => follow(value(scope), scope);
  }

  /** The attributes, indexes and splats after a term. */
  function traversal(): (value: unknown, scope: Scope) => unknown {
    if (accept("[*]") || accept(".*")) {
      const rest = traversal();
      return (value, scope) => (value === null ? [] : [value].flat()).map((item) => rest(item, scope));
    }
    if (!["get_attr", "index"].includes(parts[position]?.type ?? "")) return (value) => value;
    const step = next();
    const index = childOf(childOf(step, "new_index"), "expression");
    const name = nameOf(step) || step.text.replace(/\D/g, "");
    const key = index ? inner(index) : () => name;
    const rest = traversal();
    return (value, scope) => rest(memberOf(value, key(scope)), scope);
  }

  return at(source, node?.startIndex ?? 0, conditional());
}

export function memberOf(value: unknown, key: unknown): unknown {
  if (!isBag(value) && !Array.isArray(value)) fail(`${kindOf(value)} has no attributes or items`);
  const member = isBag(value) ? own(value, asString(key)) : value[asDouble(key)];
  return member === undefined ? fail("there is no such attribute or item") : member;
}

function term(node: Node, source: Source): Expression {
  const inner = (child: Node | undefined) => compile(child, source);
  const expressionsIn = (parent: Node | undefined) => childrenOf(parent, "expression").map(inner);
  switch (node.type) {
    case "literal_value":
    case "collection_value":
    case "template_expr":
    case "for_expr":
      return term(node.namedChildren.find(({ type }) => type !== "comment") ?? fail("a value is missing"), source);
    case "string_lit":
    case "quoted_template":
    case "heredoc_template":
      return compileString(node, source, inner);
    case "numeric_lit": {
      const text = source.text.slice(node.startIndex, node.endIndex);
      return () => asNumber(text);
    }
    case "bool_lit":
    case "null_lit": {
      const value: unknown = JSON.parse(node.text);
      return () => value;
    }
    case "tuple": {
      const items = expressionsIn(node);
      return (scope) => items.map((item) => item(scope));
    }
    case "object": {
      const members = childrenOf(node, "object_elem").map((member) => {
        const [key, value] = childrenOf(member, "expression");
        const name = key?.text ?? "";
        return [
          /^\p{ID_Start}[\p{ID_Continue}-]*$|^_[\w-]*$/u.test(name) ? () => name : inner(key),
          inner(value),
        ] as const;
      });
      return (scope) => Object.fromEntries(members.map(([key, value]) => [asString(key(scope)), value(scope)]));
    }
    case "variable_expr": {
      const name = nameOf(node);
      return ({ variables }) =>
        Object.hasOwn(variables, name) ? variables[name] : fail(`"${name}" means nothing here`);
    }
    case "function_call":
      return call(node, expressionsIn(childOf(node, "function_arguments")));
    case "for_tuple_expr":
    case "for_object_expr":
      return loop(node, expressionsIn);
    default:
      return fail(`unexpected ${node.type}`);
  }
}

function call(node: Node, args: Expression[]): Expression {
  const name = nameOf(node);
  const expands = childOf(childOf(node, "function_arguments"), "ellipsis") !== undefined;
  return (scope) => {
    const lazy = own(scope.lazyFunctions ?? {}, name);
    if (lazy) return lazy(args, scope);
    const callee = own(scope.functions, name) ?? fail(`there is no function "${name}" here`);
    const values = args.map((argument) => argument(scope));
    return callee(...(expands ? [...values.slice(0, -1), ...asArray(values.at(-1))] : values));
  };
}

function loop(node: Node, expressionsIn: (parent: Node | undefined) => Expression[]): Expression {
  const intro = childOf(node, "for_intro");
  const [[collection], [first, second]] = [expressionsIn(intro), expressionsIn(node)];
  const [condition = () => true] = expressionsIn(childOf(node, "for_cond"));
  if (!intro || !collection || !first) fail("this for is not complete");
  const scopesOf = rounds(intro, collection);
  const groups = childOf(node, "ellipsis") !== undefined;
  return (outer) => {
    const scopes = scopesOf(outer).filter((scope) => asBool(condition(scope)));
    if (!second) return scopes.map(first);
    const byKey = [...Map.groupBy(scopes, (scope) => asString(first(scope)))];
    if (!groups && byKey.length < scopes.length) fail("two items have the same key");
    return Object.fromEntries(byKey.map(([key, group]) => [key, groups ? group.map(second) : group.map(second)[0]]));
  };
}
