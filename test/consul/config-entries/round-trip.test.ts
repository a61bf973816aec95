import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Bag } from "../../../src/model/value.ts";
import { useConsul } from "../../support/agents.ts";
import { useProvider } from "../../support/driver.ts";
import { holds } from "../../support/property.ts";
import { SERVICES, validEntries } from "./arbitraries.ts";
import { speakHttp } from "./support.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);
await speakHttp(agent, "web", ...SERVICES);

test.each(Object.entries(validEntries))("any valid %s comes back with no diff", async (type, entries) => {
  const roundTrip = async (inputs: Bag) => {
    const entry = await provider.create(type, inputs);
    expect((await entry.preview(inputs)).changes).toEqual({});
    expect(await entry.refresh()).toEqual([]);
    expect(entry.logged("warning")).toBe("");
    const imported = await provider.import(type, entry.id);
    expect((await imported.preview(inputs)).changes).toEqual({});
    expect((await entry.preview(imported.inputs)).changes).toEqual({});
    await provider.configure();
    await entry.destroy();
  };
  await holds(fc.asyncProperty(entries, roundTrip), 8);
});
