import { describe, expect, test } from "vitest";
import { consul } from "../../src/consul/index.ts";
import { fromApi, toApi } from "../../src/model/api.ts";
import { diff } from "../../src/model/diff.ts";
import { mapValues } from "../../src/model/value.ts";
import { nomad } from "../../src/nomad/index.ts";
import { inputsFor, unfilled, unread } from "./coverage.ts";
import { EVERYWHERE, lookedUp, managed } from "./objects.ts";
import { recode, sample } from "./oracle.ts";

/** The declared fields of `nomad.Namespace`, without those that the handlers map by hand. */
function fieldsOf(member: string, byHand: string[] = []) {
  const [pkg, name] = member.split(".");
  const { resources, functions } = { nomad, consul }[pkg];
  const { inputs, outputs = {} } = [...resources, ...functions].find((each) => each.name === name);
  const mapped = (fields) =>
    mapValues(fields, (field, key) => (byHand.includes(key) || field.traits.internal ? undefined : field));
  return { inputs: mapped(inputs), outputs: mapped(outputs) };
}

describe.each(managed)("$resource against $type", ({ resource, type, byHand = {}, kept = [], excepted = {} }) => {
  const { inputs, outputs } = fieldsOf(resource, Object.keys(byHand));
  const [fields, full] = [{ ...outputs, ...inputs }, sample(type)];

  test("models or keeps every field, or says why not", () => {
    const listed = [...Object.values(byHand), ...kept, ...Object.values(excepted)].flat();
    const found = unread(fields, full).filter((path) => !EVERYWHERE.test(path));
    expect(found.sort()).toEqual([...new Set(listed)].sort());
  });

  test("declares no field that the API lacks, and sends each with the API's type", () => {
    expect(unfilled(fields, fromApi(fields, full))).toEqual([]);
    const values = inputsFor(inputs, full);
    expect(diff(inputs, fromApi(inputs, recode(type, toApi(inputs, values))), values)).toEqual([]);
  });
});

test.each(lookedUp)("$result reads only fields that $type has", ({ result, type, byHand }) => {
  const [pkg, name, list] = result.split(".");
  const { outputs } = fieldsOf(`${pkg}.${name}`);
  const { shape } = list ? outputs[list].traits : { shape: { fields: outputs } };
  const fields = mapValues(shape.fields ?? shape.item.traits.shape.fields, (field, key) =>
    byHand?.includes(key) ? undefined : field,
  );
  expect(unfilled(fields, fromApi(fields, sample(type)))).toEqual([]);
});
