import { capitalize } from "../../../src/model/api.ts";
import { Code } from "../../../src/model/syntax.ts";
import { isBag } from "../../../src/model/value.ts";
import type { Language } from "./program.ts";
import { namedType } from "./typed.ts";

const method = (name: string) => (/^(default|static|class|interface|native|final|var)$/.test(name) ? `${name}_` : name);

const mapOf = (bag, write: (item: unknown) => string) =>
  `Map.ofEntries(${Object.entries(bag).map(([key, item]) => `Map.entry("${key}", ${write(item)})`)})`;

function plain(value: unknown): string {
  if (Array.isArray(value)) return `List.of(${value.map(plain)})`;
  return isBag(value) ? mapOf(value, plain) : JSON.stringify(value);
}

const built = (type: string, bag, properties, pkg: string) =>
  `com.pulumi.${pkg}.${type}Args.builder()${Object.entries(bag)
    .map(([key, value]) => `.${method(key)}(${literal(value, properties[key], pkg)})`)
    .join("")}.build()`;

function literal(value, type, pkg: string): string {
  if (value instanceof Code) return value.text;
  const named = namedType(type);
  if (named?.enum)
    return `com.pulumi.${pkg}.enums.${named.name}.${named.enum.find((each) => each.value === value).name}`;
  if (named) return built(`inputs.${capitalize(named.name)}`, value, named.properties, pkg);
  if (type.additionalProperties) return mapOf(value, (item) => literal(item, type.additionalProperties, pkg));
  if (!type.items) return type.type === "number" ? `${value}d` : plain(value);
  const items = value.map((item) => literal(item, type.items, pkg));
  return value.some((item) => item instanceof Code) ? `Output.all(${items})` : `List.of(${items})`;
}

export const java: Language = {
  path(variable, { isFunction, promised }, path) {
    const steps = path.replace(/[a-z]\w*/gi, (name) => `${method(name)}()`).replace("[0]", ".get(0)");
    if (isFunction) return `${variable}.applyValue(result -> result.${steps})`;
    return `${variable}.${steps}${path === "id" || promised.includes(path) ? "" : ".applyValue(Optional::get)"}`;
  },
  provider: (variable, pkg, settings) =>
    `var ${variable} = new com.pulumi.${pkg}.Provider("${variable}", ${built("Provider", settings, { address: {}, token: {}, secretId: {} }, pkg)});`,
  member(variable, { pkg, name, isFunction, schema }, given, provider, after) {
    if (!isFunction) {
      const options = `CustomResourceOptions.builder().provider(${provider}).dependsOn(List.<Resource>of(${after})).build()`;
      return `var ${variable} = new com.pulumi.${pkg}.${name}("member", ${built(name, given, schema.inputProperties, pkg)}, ${options});`;
    }
    const args = schema.inputs
      ? built(`inputs.${capitalize(name)}`, given, schema.inputs.properties, pkg)
      : "InvokeArgs.Empty";
    const options = `new InvokeOutputOptions(null, ${provider}, null, List.<Resource>of(${after}))`;
    return `var ${variable} = com.pulumi.${pkg}.${capitalize(pkg)}Functions.${name}(${args}, ${options});`;
  },
  whole: (lines, results) => `package example;

import com.pulumi.core.Output;
import com.pulumi.deployment.InvokeOutputOptions;
import com.pulumi.resources.*;
import java.util.*;
import java.util.stream.*;

public class App {
static Output<List<Boolean>> present(Output<?>... outputs) {
return Output.all(Stream.of(outputs).map(output -> output.applyValue(value -> value != null)).collect(Collectors.toList()));
}

public static void main(String[] args) {
com.pulumi.Pulumi.run(ctx -> {
${lines.join("\n")}
${results.map(({ key, outputs }) => `ctx.export("${key}", present(${outputs}));`).join("\n")}
});
}
}
`,
};
