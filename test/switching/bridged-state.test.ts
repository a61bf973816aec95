/** Every row of every scenario, from state in the bridged providers' shape. */
import { describe, expect, test } from "vitest";
import { type PackageName, packageNames, packages } from "../../src/cli/packages.ts";
import { check } from "../../src/model/check.ts";
import { Provider, type Saved, settingsFor } from "../support/driver.ts";
import { bridged, isPublished, programOf, published, resourceOf } from "./bridged.ts";
import { IDS } from "./quirks.ts";
import type { Rows } from "./rows.ts";
import { useRealSuites, useStandInSuites } from "./suites.ts";

const real = await useRealSuites();
const suites = [...(await useStandInSuites(real)), ...real.suites];
const covered: Record<PackageName, Set<string>> = { nomad: new Set(), consul: new Set() };

async function switchAtEachRow(provider: Provider, name: PackageName, { type, rows }: Rows) {
  const { inputs: fields, outputs } = resourceOf(name, type);
  const resource = provider.resource(type);
  for (const [index, row] of rows.entries()) {
    // From the second row on, this is an update or a replacement that starts from bridged state.
    const inputs = published(name, type, row.inputs);
    await provider.configure();
    const { op } = await resource.up(inputs);
    // The bridged provider records no datacenter for a query, so naming one moves it, as it always did.
    const mayReplace = row.replaces || (type === "PreparedQuery" && inputs.datacenter);
    if (!mayReplace) expect(op, `row ${index}`).not.toBe("replace");
    const saved = resource.saved as Saved;
    if (index === 0 || op === "replace") {
      const id = IDS[name][type]?.(resource.outputs) ?? resource.outputs.name;
      expect(saved.id, "the ID").toEqual(id instanceof RegExp ? expect.stringMatching(id) : id);
    }

    const canBeGenerated = fields.name?.traits.autoNamed && inputs.name;
    for (const isNamed of canBeGenerated ? [false, true] : [true]) {
      const [program, about] = [programOf(inputs, isNamed), `row ${index}${isNamed ? "" : " with a generated name"}`];
      resource.saved = bridged(name, type, saved, isNamed);
      expect.soft((await resource.preview(program)).changes, about).toEqual({});
      expect.soft(await resource.refresh(), `a refresh of ${about}`).toEqual([]);
      expect.soft((await resource.preview(program)).changes, `${about} after a refresh`).toEqual({});

      const { id, ...written } = resource.outputs;
      expect([id, resource.id]).toEqual([saved.id, saved.id]);
      // The bridge panics at a delta that no longer fits the outputs.
      expect(Object.keys(written).filter((key) => /^__(meta|pulumi)/.test(key))).toEqual([]);
      const misshapen = check({ ...fields, ...outputs }, written).problems.filter((problem) =>
        /, not |not a known/.test(problem),
      );
      expect(misshapen, "the shape of the outputs").toEqual([]);
      if (!isNamed) expect(await resource.check(program)).toMatchObject({ name: inputs.name, __defaults: ["name"] });
    }
    resource.saved = bridged(name, type, saved, true);
  }
  await provider.configure();
  await resource.destroy();
}

describe.each(suites)("$title", ({ name, agent, members }) => {
  test.each(members)("bridged state of $file gives no change", async ({ prepare }) => {
    const scenario = await prepare();
    if (!isPublished(name, scenario.type)) return;
    await using provider = await Provider.start(name, settingsFor(name, agent));
    covered[name].add(scenario.type);
    await switchAtEachRow(provider, name, scenario);
  });
});

test.each(packageNames)("every published %s type was covered", (name) => {
  const types = packages[name].resources.map(({ name }) => name).filter((type) => isPublished(name, type));
  expect(types.filter((type) => !covered[name].has(type))).toEqual([]);
});
