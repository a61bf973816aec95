/** State as release 0.1.0 wrote it, for every type that it had. `format-1.json` is its output, but for a key and a path. */
import { expect, test } from "vitest";
import { packages } from "../../src/cli/packages.ts";
import { isBag, mapValues } from "../../src/model/value.ts";
import { Provider, type Saved, Secret, settingsFor } from "../support/driver.ts";
import saved from "./format-1.json" with { type: "json" };
import { fromState } from "./state.ts";
import { useRealSuites, useStandInSuites } from "./suites.ts";

const real = await useRealSuites();
const suites = [...(await useStandInSuites(real)), ...real.suites];

/** Pairs the IDs, paths and keys that were generated then with those that are generated now. */
function generated(then: unknown, now: unknown): [string, string][] {
  if (typeof then === "string") return then.length > 20 && typeof now === "string" ? [[then, now]] : [];
  return Object.entries(then ?? {}).flatMap(([key, value]) => generated(value, now?.[key]));
}

function replacing(value: unknown, pairs: [string, string][]) {
  if (typeof value === "string") return pairs.reduce((text, [then, now]) => text.replaceAll(then, () => now), value);
  if (value instanceof Secret) return new Secret(replacing(value.value, pairs));
  if (Array.isArray(value)) return value.map((item) => replacing(item, pairs));
  return isBag(value) ? mapValues(value, (item) => replacing(item, pairs)) : value;
}

test("there is state for each of the release's 61 types", () => {
  const types = new Set(saved.map(({ name, type }) => `${name}.${type}`));
  expect(types.size).toBe(61);
  for (const { name, type } of saved) expect(packages[name].resources.map((each) => each.name)).toContain(type);
});

test.each(saved)("$name $file opens with no diff", async ({ suite: title, name, file, type, program, state }) => {
  const suite = suites.find((each) => each.title === title);
  await using provider = await Provider.start(name, settingsFor(name, suite?.agent ?? real[name]));
  const resource = provider.resource(type, file);
  // A bootstrap and a dispatch cannot be made again as they were, so they are only compared.
  if (!suite) {
    resource.saved = fromState(state) as Saved;
    return expect((await resource.preview(program)).op).toBe("same");
  }

  const rows = (await suite.members.find((member) => member.file === file)?.prepare())?.rows;
  const pairs = generated(program, rows?.[Math.min(1, rows.length - 1)].inputs);
  const inputs = replacing(program, pairs);
  await resource.up(inputs);
  // The server chooses these anew.
  const ids = generated(state.outputs, resource.outputs).filter(([then]) => /^[\da-f-]{36}$/.test(then));
  resource.saved = replacing(fromState(state), [...pairs, ...ids]);
  const before = resource.outputs;

  await provider.configure();
  expect((await resource.preview(inputs)).op).toBe("same");
  expect(await resource.refresh()).toEqual([]);
  expect((await resource.preview(inputs)).op, "after a refresh").toBe("same");
  const lost = Object.keys(before).filter((key) => !key.startsWith("__") && !(key in resource.outputs));
  expect(lost, "outputs that are gone").toEqual([]);
  expect(resource.record.place, "what the refresh learned").toBeDefined();
  await resource.destroy();
});
