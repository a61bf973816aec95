import { expect } from "vitest";
import type { Bag } from "../../src/model/value.ts";
import type { Agent } from "./agents.ts";
import type { Managed, Provider, Saved } from "./driver.ts";
import { eventually } from "./eventually.ts";

/** A resource's ID and plain outputs. */
export type Known = Bag & { id: string };

/** One resource's table of inputs, and the means to look at the server and to meddle with it directly. */
export interface Scenario {
  type: string;
  /** The first row is created, and each later one is an update, or a replacement if it says so. */
  rows: { inputs: Bag; stored: object; replaces?: true }[];
  /** The object as the server has it, or `undefined` when there is none. It must match the row's `stored`. */
  stored(known: Known): Promise<unknown>;
  /** Changes the object by hand after the last row. If nothing of it can be changed, it removes it. */
  drift(known: Known): Promise<unknown>;
  /** The default is the resource ID. */
  importId?(known: Known): string;
  /** The filters under which `list` finds it, or `false` for an object that is never listed. */
  listedBy?: Bag | false;
  /** Top-level inputs that an import cannot learn. */
  unreadable?: string[];
  /** For settings that cannot be deleted, and stay as they are. */
  outlivesDelete?: true;
  /** For a setting that a delete puts back: what the server then has. */
  resetsTo?: object;
  /** For something that happened, such as a run. The server may forget it, and a refresh never drops it. */
  isEvent?: true;
}

/** The default export of a file in a `scenarios` folder. Everything that it makes is named after `name`. */
export type ScenarioFactory = (agent: Agent, name: string) => Scenario | Promise<Scenario>;

export const known = (resource: Managed): Known => ({ ...resource.outputs, id: resource.id });

/** Reads an object straight from an agent. `absent` matches what it says instead of 404 about a missing one. */
export async function fetchStored(agent: Pick<Agent, "fetch">, path: string, absent?: RegExp) {
  const response = await agent.fetch("GET", path);
  const text = await response.text();
  if (response.status === 404 || absent?.test(text)) return undefined;
  if (!response.ok) throw new Error(`GET ${path} gave ${response.status}: ${text}`);
  return JSON.parse(text) ?? undefined;
}

/** Create, no diff, update, drift by hand, refresh, repair, import with no diff, delete, and delete again. */
export async function runLifecycle(provider: Provider, scenario: Scenario): Promise<void> {
  const { type, rows } = scenario;
  const resource = provider.resource(type);
  const expectSettled = async ({ inputs, stored }: Scenario["rows"][number]) => {
    expect(await scenario.stored(known(resource)), "on the server").toMatchObject(stored);
    expect((await resource.preview(inputs)).changes, "a preview").toEqual({});
    expect(await resource.refresh(), "a refresh").toEqual([]);
    expect((await resource.preview(inputs)).changes, "a preview after a refresh").toEqual({});
  };

  for (const [index, row] of rows.entries()) {
    const op = index === 0 ? "create" : row.replaces ? "replace" : "update";
    expect((await resource.preview(row.inputs)).op, `the preview of row ${index}`).toBe(op);
    if (index > 0)
      expect(await scenario.stored(known(resource)), "after a preview").toMatchObject(rows[index - 1].stored);
    expect((await resource.up(row.inputs)).op, `row ${index}`).toBe(op);
    await expectSettled(row);
  }

  const last = rows[rows.length - 1];
  if (!scenario.isEvent) {
    await scenario.drift(known(resource));
    expect(await resource.refresh(), "the drift").not.toEqual([]);
    expect((await resource.up(last.inputs)).op, "the repair").not.toBe("same");
    await expectSettled(last);
  }

  await expectImport(provider, scenario, known(resource));
  if (scenario.isEvent) {
    await scenario.drift(known(resource));
    expect(await resource.refresh(), "a refresh once it is forgotten").toEqual([]);
  }

  const [saved, before] = [resource.saved as Saved, known(resource)];
  // In the run that imported it, the object would be spared for the imported resource.
  await provider.configure();
  await resource.destroy();
  await resource.delete(saved);
  if (scenario.outlivesDelete || scenario.resetsTo) {
    expect(await scenario.stored(before), "after the delete").toMatchObject(scenario.resetsTo ?? last.stored);
  } else {
    await eventually(async () => expect(await scenario.stored(before), "after the delete").toBeUndefined());
    resource.saved = saved;
    expect(await resource.refresh(), "a refresh after the delete").toEqual(scenario.isEvent ? [] : "gone");
  }
}

async function expectImport(provider: Provider, scenario: Scenario, original: Known): Promise<void> {
  const { type, rows, listedBy, unreadable = [] } = scenario;
  const importId = scenario.importId?.(original) ?? original.id;
  if (listedBy !== false)
    expect(
      (await provider.list(type, listedBy)).map(({ id }) => id),
      "the list",
    ).toContain(importId);

  const imported = await provider.import(type, importId);
  const { inputs } = rows[rows.length - 1];
  const adopted = await imported.preview(inputs);
  const differing = Object.keys(adopted.changes).map((path) => path.split(/[.[]/)[0]);
  expect(
    differing.filter((key) => !unreadable.includes(key)),
    "the program after an import",
  ).toEqual([]);
  expect(adopted.op, "the program after an import").not.toBe("replace");
  if (unreadable.length === 0)
    expect((await imported.preview(imported.inputs)).changes, "the imported inputs").toEqual({});
  expect(await imported.refresh(), "a refresh after an import").toEqual([]);
}

/** The scenarios that a test file found with `import.meta.glob`, as rows for `test.each`. */
export const scenariosIn = (files: Record<string, () => Promise<unknown>>) =>
  Object.entries(files).map(([file, load]) => ({
    name: file.replace(/^.*\/|\.ts$/g, ""),
    load: async () => ((await load()) as { default: ScenarioFactory }).default,
  }));
