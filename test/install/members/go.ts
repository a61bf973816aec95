import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { capitalize } from "../../../src/model/api.ts";
import { Code } from "../../../src/model/syntax.ts";
import { isBag } from "../../../src/model/value.ts";
import type { Language } from "./program.ts";
import { namedType } from "./typed.ts";

const SCALARS = { string: "String", integer: "Int", number: "Float64", boolean: "Bool" };

/** The generator renames what would clash, so the names are looked up in the project's SDKs. */
export function go(directory: string): Language {
  const sourceOf = (pkg: string) =>
    globSync(join(directory, "sdks", pkg, "go", pkg, "*.go")).map((file) => readFileSync(file, "utf8"));
  const declared = new Set(
    ["nomad", "consul"].flatMap((pkg) =>
      [
        ...sourceOf(pkg)
          .join("")
          .matchAll(/^(?:type|func) (\w+)/gm),
      ].map(([, name]) => `${pkg}.${name}`),
    ),
  );
  const firstOf = (...names: string[]) => names.find((name) => declared.has(name));

  /** A type's name, less the ending that says which form of it is meant. */
  function stemOf(type, pkg: string): string {
    const named = namedType(type);
    if (named) return firstOf(`${pkg}.${named.name}TypeArgs`) ? `${pkg}.${named.name}Type` : `${pkg}.${named.name}`;
    if (type.items) return `${stemOf(type.items, pkg)}Array`;
    if (type.additionalProperties) return `${stemOf(type.additionalProperties, pkg)}Map`;
    return `pulumi.${SCALARS[type.type] ?? ""}`;
  }

  const fields = (bag, properties, pkg: string) =>
    Object.entries(bag).map(([key, value]) => `${capitalize(key)}: ${literal(value, properties[key], pkg)}`);

  function literal(value, type, pkg: string): string {
    if (value instanceof Code) return value.text;
    const [named, stem] = [namedType(type), stemOf(type, pkg).replace(/\.get/, ".Get")];
    if (named?.properties) return `${stem}Args{${fields(value, named.properties, pkg)}}`;
    if (type.items) return `${stem}{${value.map((item) => literal(item, type.items, pkg))}}`;
    if (!type.additionalProperties)
      return stem === "pulumi." ? `pulumi.Any(${plain(value)})` : `${stem}(${plain(value)})`;
    return `${stem}{${Object.entries(value).map(([key, item]) => `"${key}": ${literal(item, type.additionalProperties, pkg)}`)}}`;
  }

  return {
    path: (variable, { isFunction }, path) =>
      path === "id" && !isFunction
        ? `${variable}.ID().ToStringOutput()`
        : [variable, ...path.split(".").map((step) => capitalize(step).replace(/^\w+/, isFunction ? "$&()" : "$&"))]
            .join(".")
            .replace("[0]", ".Index(pulumi.Int(0))"),
    provider: (variable, pkg, settings) =>
      `${variable} := must(${pkg}.NewProvider(ctx, "${variable}", &${pkg}.ProviderArgs{${Object.entries(settings).map(([key, value]) => `${capitalize(key)}: pulumi.String("${value}")`)}}))`,
    member(variable, { pkg, name, isFunction, schema }, given, provider, after) {
      const options = `pulumi.Provider(${provider}), pulumi.DependsOn([]pulumi.Resource{${after}})`;
      if (!isFunction) {
        const args = `&${pkg}.${name}Args{${fields(given, schema.inputProperties, pkg)}}`;
        return `${variable} := must(${pkg}.New${name}(ctx, "member", ${args}, ${options}))`;
      }
      const called = firstOf(...["Lookup", "Get"].map((verb) => `${pkg}.${verb}${name.slice(3)}Output`));
      const args = schema.inputs ? `${called}Args{${fields(given, schema.inputs.properties, pkg)}}, ` : "";
      return `${variable} := ${called}(ctx, ${args}${options})`;
    },
    whole: (lines, results) => `package main

import (
"github.com/pulumi/pulumi-consul/sdk/v3/go/consul"
"github.com/pulumi/pulumi-nomad/sdk/v2/go/nomad"
"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func must[T any](value T, err error) T {
if err != nil {
panic(err)
}
return value
}

func present(_ any, outputs ...any) pulumi.Output {
return pulumi.All(outputs...).ApplyT(func(values []any) []bool {
found := []bool{}
for _, value := range values {
found = append(found, value != nil)
}
return found
})
}

func main() {
pulumi.Run(func(ctx *pulumi.Context) error {
${lines.join("\n")}
${results.map(({ key, variable, outputs }) => `ctx.Export("${key}", present(${[variable, ...outputs]}))`).join("\n")}
return nil
})
}
`,
  };
}

function plain(value: unknown): string {
  if (Array.isArray(value)) return `[]any{${value.map(plain)}}`;
  if (!isBag(value)) return JSON.stringify(value);
  return `map[string]any{${Object.entries(value).map(([key, item]) => `"${key}": ${plain(item)}`)}}`;
}
