import { describe, expect, test } from "vitest";
import { consul } from "../../src/consul/index.ts";
import { capitalize } from "../../src/model/api.ts";
import { check } from "../../src/model/check.ts";
import { packageSchema } from "../../src/model/schema.ts";
import { nomad } from "../../src/nomad/index.ts";

describe.each([nomad, consul])("the $name package", (pkg) => {
  const schema = packageSchema(pkg);

  test("has a valid example for each resource and function", () => {
    const members = [...pkg.resources, ...pkg.functions];
    const problems = members.flatMap(({ name, inputs, example }) =>
      check(inputs, example).problems.map((problem) => `${name}: ${problem}`),
    );
    expect(problems).toEqual([]);
  });

  test("gives each resource one way to write", () => {
    const unclear = pkg.resources.filter(({ write, create, update }) => (write ? create || update : !create));
    expect(unclear.map(({ name }) => name)).toEqual([]);
  });

  test("gives a generated Go SDK the import path of the published one", () => {
    expect(schema.language.go.importBasePath).toBe(
      {
        nomad: "github.com/pulumi/pulumi-nomad/sdk/v2/go/nomad",
        consul: "github.com/pulumi/pulumi-consul/sdk/v3/go/consul",
      }[pkg.name],
    );
  });

  test("names no property as its class, which C# would not compile", () => {
    const clashes = Object.entries(schema.resources).flatMap(([token, { properties }]) =>
      Object.entries(properties)
        .map(([key, { language }]) => language?.csharp.name ?? capitalize(key))
        .filter((member) => token.endsWith(`:${member}`)),
    );
    expect(clashes).toEqual([]);
  });

  test("describes every property", () => {
    const owners = Object.entries({ ...schema.resources, ...schema.types, provider: schema.provider });
    const results = Object.entries(schema.functions).map(([token, { outputs }]) => [token, outputs]);
    const bare = [...owners, ...results].flatMap(([token, { properties = {} }]) =>
      Object.keys(properties).flatMap((key) => (properties[key].description ? [] : `${token}.${key}`)),
    );
    expect(bare).toEqual([]);
  });
});
