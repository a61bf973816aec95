/** Ownership depends on the order in which the engine calls, so this goes through the real one. */
import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { declareResource, inline, useStack } from "../../support/pulumi.ts";
import { valuesUnder } from "./store.ts";

const consul = await useConsul();
const { stack } = await useStack({ consul });
const KEY_PREFIX = "consul:index/keyPrefix:KeyPrefix";

const program = (name: string, inward: string, outward: string) =>
  inline(() => {
    const subkeys = { a: "1" };
    declareResource(KEY_PREFIX, "inward", { pathPrefix: inward, subkeys });
    declareResource(KEY_PREFIX, "outward", { pathPrefix: outward, subkeys });
    declareResource(KEY_PREFIX, "forced", { pathPrefix: "forced/", subkeys });
    declareResource(KEY_PREFIX, name, { pathPrefix: "renamed/", subkeys });
    declareResource("consul:index/keys:Keys", name, { keys: [{ path: "single", value: "", delete: true }] });
  });

test("moved prefixes, renames and a forced replacement in one update lose nothing", async () => {
  await stack.up({ program: program("before", "in/", "out/v2/") });
  await stack.setConfig("consul:adopt", { value: "true" });
  const { summary } = await stack.up({
    program: program("after", "in/v2/", "out/"),
    refresh: true,
    replace: [`**${KEY_PREFIX}::forced`],
  });
  expect(summary.resourceChanges).toMatchObject({ replace: 3, create: 2, delete: 2 });
  const expected = { "in/v2/a": "1", "out/a": "1", "forced/a": "1", "renamed/a": "1", single: "" };
  expect(await valuesUnder(consul, "")).toEqual(expected);
  await stack.destroy({ refresh: true });
  expect(await valuesUnder(consul, "")).toEqual({});
});
