/** State as each release wrote it, for every type that it had. The files are its output, but for keys and paths. */
import { expect, test } from "vitest";
import { packages } from "../../src/cli/packages.ts";
import { isBag, mapValues } from "../../src/model/value.ts";
import { Provider, type Saved, Secret, settingsFor } from "../support/driver.ts";
import first from "./format-1.json" with { type: "json" };
import second from "./format-2.json" with { type: "json" };
import { fromState } from "./state.ts";
import { useRealSuites, useStandInSuites } from "./suites.ts";

/** The scenarios use the same names in each format, so each has agents of its own. */
async function useAgents() {
  const real = await useRealSuites();
  return { real, suites: [...(await useStandInSuites(real)), ...real.suites] };
}
const agents = await Promise.all([useAgents(), useAgents()]);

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

const formats = [
  { format: 1, count: 61, saved: first },
  { format: 2, count: 74, saved: second },
];

test.each(formats)("there is state of format $format for each of its $count types", ({ count, saved }) => {
  const types = new Set(saved.map(({ name, type }) => `${name}.${type}`));
  expect(types.size).toBe(count);
  for (const { name, type } of saved) expect(packages[name].resources.map((each) => each.name)).toContain(type);
});

const entries = formats.flatMap(({ format, saved }) => saved.map((entry) => ({ ...entry, format })));

test.each(entries)(
  "$name $file of format $format opens with no diff",
  async ({ suite: title, name, file, type, state, ...entry }) => {
    const program = fromState(entry.program);
    const { real, suites } = agents[entry.format - 1];
    const suite = suites.find((each) => each.title === title);
    await using provider = await Provider.start(name, settingsFor(name, suite?.agent ?? real[name]));
    const resource = provider.resource(type, file);
    // The servers and the objects are new ones, in the places of those that the state records.
    const peers = await real[name].api<string[]>("GET", "/v1/status/peers");
    const { __servers, __createIndexes } = state.outputs;
    const identities = () => ({
      __servers: __servers && peers.join(" "),
      __createIndexes: __createIndexes && resource.saved && resource.record.createIndexes,
    });
    // Events, such as a bootstrap or a dispatch, cannot be made again as they were. So they are only compared.
    if (!suite) {
      resource.saved = fromState({ ...state, outputs: { ...state.outputs, ...identities() } }) as Saved;
      return expect((await resource.preview(program)).op).toBe("same");
    }

    const rows = (await suite.members.find((member) => member.file === file)?.prepare())?.rows;
    const pairs = generated(program, rows?.[Math.min(1, rows.length - 1)].inputs);
    const inputs = replacing(program, pairs);
    await resource.up(inputs);
    // The server chooses these anew.
    const ids = generated(state.outputs, resource.outputs).filter(([then]) => /^[\da-f-]{36}$/.test(then));
    resource.saved = replacing(fromState({ ...state, outputs: { ...state.outputs, ...identities() } }), [
      ...pairs,
      ...ids,
    ]);
    const before = resource.outputs;

    await provider.configure();
    expect((await resource.preview(inputs)).op).toBe("same");
    expect(await resource.refresh()).toEqual([]);
    expect((await resource.preview(inputs)).op, "after a refresh").toBe("same");
    const lost = Object.keys(before).filter((key) => !key.startsWith("__") && !(key in resource.outputs));
    expect(lost, "outputs that are gone").toEqual([]);
    expect(resource.record.place, "what the refresh learned").toBeDefined();
    await resource.destroy();
  },
);
