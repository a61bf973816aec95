/** Writes one program that uses every resource and function of both packages, from their declarations. */

import { packages } from "../../../src/cli/packages.ts";
import { tokenOf } from "../../../src/model/package.ts";
import { packageSchema } from "../../../src/model/schema.ts";
import { Code, expression, keywordArguments, objectExpression, python, typescript } from "../../../src/model/syntax.ts";
import { type Bag, isBag, mapValues } from "../../../src/model/value.ts";
import type { Agent } from "../../support/agents.ts";

export type Variant = "required" | "example";
export type Server = Pick<Agent, "address" | "token">;

/** An output of another member, as in `new Output("nomad.AclRole", "id")`. */
export class Output {
  readonly member: string;
  readonly path: string;

  constructor(member: string, path: string) {
    this.member = member;
    this.path = path;
  }
}

/** What a member's example needs, to run here and beside all the others. */
export interface Needs {
  /** Another server than the package's usual one. */
  on?: Server;
  /** Stands in for the example's inputs of the same names. */
  set?: Bag;
  /** Inputs that are not declared as required, and that it cannot do without all the same. */
  keeps?: string[];
  /** Members that must exist first, though it uses no output of theirs. */
  after?: string[];
}

export const members = Object.values(packages).flatMap((pkg) => {
  const { resources, functions } = packageSchema(pkg);
  return [...pkg.resources, ...pkg.functions].map((member) => {
    const token = tokenOf(pkg, member.name);
    const promised: string[] = resources[token]?.required ?? functions[token].outputs.required;
    const schema = resources[token] ?? functions[token];
    return {
      ...member,
      schema,
      pkg: pkg.name,
      key: `${pkg.name}.${member.name}`,
      isFunction: "call" in member,
      promised,
    };
  });
});

type Member = (typeof members)[number];

function inputsOf({ example, inputs }: Member, { set, keeps = [] }: Needs, variant: Variant): Bag {
  const isGiven = (key: string) => variant === "example" || inputs[key].traits.required || keeps.includes(key);
  return mapValues({ ...example, ...set }, (value, key) => (isGiven(key) ? value : undefined));
}

const variableOf = (key: string) => key.replace(".", "_");

/** How one language spells the parts of the program. A part is a line of code, or in YAML a piece of the document. */
export interface Language {
  path(variable: string, member: Member, path: string): string;
  provider(variable: string, pkg: string, settings: Bag): unknown;
  member(variable: string, member: Member, given: Bag, provider: string, after: string[]): unknown;
  whole(parts: unknown[], results: { key: string; variable: string; outputs: string[] }[]): string;
}

export const inPython: Language = {
  path: (variable, _, path) => `${variable}.${python.name(path)}`,
  provider: (name, pkg, settings) =>
    `${name} = ${pkg}.Provider("${name}", ${keywordArguments(settings, {}).join(", ")})`,
  member(variable, { pkg, name, inputs, isFunction }, given, provider, after) {
    const options = `opts=pulumi.${isFunction ? "InvokeOutput" : "Resource"}Options(provider=${provider}, depends_on=[${after}])`;
    const args = [...keywordArguments(given, inputs), options].join(", ");
    return `${variable} = ${pkg}.${isFunction ? `${python.name(name)}_output(` : `${name}("member", `}${args})`;
  },
  whole: (lines, results) =>
    ["import pulumi", "import pulumi_consul as consul", "import pulumi_nomad as nomad", ...lines]
      .concat(
        results.map(
          ({ key, outputs }) =>
            `pulumi.export("${key}", pulumi.Output.all(${outputs}).apply(lambda values: [value is not None for value in values]))`,
        ),
      )
      .join("\n"),
};

export const inTypeScript: Language = {
  path: (variable, _, path) => `${variable}.${path}`,
  provider: (name, pkg, settings) =>
    `const ${name} = new ${pkg}.Provider("${name}", ${expression(settings, undefined, typescript)});`,
  member(variable, { pkg, name, inputs, isFunction }, given, provider, after) {
    const takesNothing = isFunction && Object.keys(inputs).length === 0;
    const args = [
      ...(takesNothing ? [] : [objectExpression(given, inputs, typescript)]),
      `{ provider: ${provider}, dependsOn: [${after}] }`,
    ];
    return `const ${variable} = ${isFunction ? `${pkg}.${name}Output(` : `new ${pkg}.${name}("member", `}${args.join(", ")});`;
  },
  whole: (lines, results) =>
    ["pulumi", "nomad", "consul"]
      .map((name) => `import * as ${name} from "@pulumi/${name}";`)
      .concat("export function program() {", lines, "return {")
      .concat(
        results.map(
          ({ key, outputs }) =>
            `"${key}": pulumi.all<unknown>([${outputs}]).apply((values) => values.map((value) => value != null)),`,
        ),
      )
      .concat("};", "}")
      .join("\n"),
};

/** The program exports, for each member, whether each output that its schema promises is there. */
export function programOf(language: Language, variant: Variant, needsOf: (member: Member) => Needs & { on: Server }) {
  const { path, provider, member: declare, whole } = language;
  const memberOf = (key: string) => members.find((each) => each.key === key);
  const [lines, written, providers] = [[], new Set<string>(), new Map<Server, string>()];

  function providerFor(pkg: string, server: Server): string {
    if (!providers.has(server)) {
      providers.set(server, `provider${providers.size}`);
      const token = server.token ? { [pkg === "nomad" ? "secretId" : "token"]: server.token } : {};
      lines.push(provider(providers.get(server), pkg, { address: server.address, ...token }));
    }
    return providers.get(server);
  }

  const asCode = (value: unknown): unknown => {
    if (value instanceof Output) return new Code(path(write(value.member), memberOf(value.member), value.path));
    if (Array.isArray(value)) return value.map(asCode);
    return isBag(value) ? mapValues(value, asCode) : value;
  };

  /** Writes a member after those that it needs, and gives its variable. */
  function write(key: string): string {
    if (!written.has(key)) {
      written.add(key);
      const member = memberOf(key);
      const needs = needsOf(member);
      const given = mapValues(inputsOf(member, needs, variant), asCode);
      lines.push(
        declare(variableOf(key), member, given, providerFor(member.pkg, needs.on), (needs.after ?? []).map(write)),
      );
    }
    return variableOf(key);
  }

  const results = members.map((member) => {
    const variable = write(member.key);
    return { key: member.key, variable, outputs: member.promised.map((name) => path(variable, member, name)) };
  });
  return whole(lines, results);
}
