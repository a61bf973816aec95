import { expect, test } from "vitest";
import { consul } from "../../../src/consul/index.ts";
import { type Field, findFields } from "../../../src/model/field.ts";
import { asBag, asList, isZero } from "../../../src/model/value.ts";
import { stopAfterAll, useConsul } from "../../support/agents.ts";
import { useProvider } from "../../support/driver.ts";
import { scenariosIn } from "../../support/lifecycle.ts";
import { newerFields } from "./newer-fields.ts";
import { startStandIn } from "./stand-in.ts";

const [agent, standIn] = await Promise.all([useConsul(), stopAfterAll(startStandIn())]);
const [community, recent] = await Promise.all([useProvider("consul", agent), useProvider("consul", standIn)]);

test.each(newerFields)("$type sends its newer properties under their names", async ({ type, inputs, sent }) => {
  const resource = await recent.create(type, inputs);
  expect(JSON.parse(standIn.received.at(-1) ?? "")).toEqual(sent);
  expect(await resource.refresh()).toEqual([]);
  expect((await resource.preview(inputs)).changes).toEqual({});
  expect(resource.logged("warning")).toBe("");

  const [listed] = await recent.list(
    type,
    type === "ServiceIntention" ? { namespace: "works", partition: "south" } : {},
  );
  expect((await (await recent.import(type, listed.id)).preview(inputs)).changes).toEqual({});
});

test.each(newerFields)("$type says which Consul its newer properties need", async ({ type, inputs }) => {
  const failure = await community.create(type, inputs).then(() => "created", String);
  const { inputs: fields } = consul.resources.find(({ name }) => name === type);
  const given = JSON.stringify(inputs);
  const needs = findFields(fields, ({ traits }) => traits.since).filter(([path]) =>
    given.includes(`"${path.split(".").at(-1)}"`),
  );
  const [, release] = /needs Consul (Enterprise(?: [\d.]+\d)?|[\d.]+\d)/.exec(failure) ?? [];
  expect(
    needs.map(([, { traits }]) => traits.since),
    failure,
  ).toContain(release);
  expect(failure).not.toContain("Check the spelling");
});

/** The paths of the leaves that none of the values sets. */
function unset({ traits: { shape, since } }: Field, values: unknown[], path: string): string[] {
  // The oracle's tests cover these.
  if (since) return [];
  if (shape.kind === "list") return unset(shape.item, values.flatMap(asList), path);
  if (shape.kind !== "object") return values.every(isZero) ? [path] : [];
  return Object.entries(shape.fields).flatMap(([key, field]) =>
    unset(
      field,
      values.map((value) => asBag(value)[key]),
      `${path}.${key}`,
    ),
  );
}

test("no declared property is left out of both the scenarios and the newer fields", async () => {
  const files = scenariosIn(import.meta.glob(["./scenarios/config-entry-*.ts", "./scenarios/*intention.ts"]));
  const scenarios = await Promise.all(files.map(async ({ name, load }) => (await load())(agent, name)));
  const rows = [...scenarios.flatMap(({ type, rows }) => rows.map((row) => ({ type, ...row }))), ...newerFields];

  const typed = consul.resources.filter(({ name }) => scenarios.some(({ type }) => type === name));
  const missing = typed.flatMap(({ name, inputs: { namespace, partition, adopt, ...fields } }) => {
    const given = rows.filter(({ type }) => type === name).map(({ inputs }) => asBag(inputs));
    return Object.entries(fields).flatMap(([key, field]) =>
      unset(
        field,
        given.map((row) => row[key]),
        `${name}.${key}`,
      ),
    );
  });
  expect(typed).toHaveLength(12);
  expect(missing).toEqual([]);
});
