import { expect, test } from "vitest";
import { toApi } from "../../src/model/api.ts";
import * as f from "../../src/model/fields.ts";
import { withUnmodelled } from "../../src/model/unmodelled.ts";

const item = { name: f.string(), port: f.integer() };
const fields = {
  note: f.string(),
  meta: f.stringMap(""),
  tags: f.stringList("").api("Service.Tags"),
  block: f.object("", item),
  only: f.single("", item),
  routes: f.objectList("", item),
  members: f.objectSet("", item),
  checks: f.objectSet("", item).keyedBy(({ name }) => name),
};
const [a, b] = [
  { Port: 1, New: "a" },
  { Port: 2, New: "b" },
];

test.each([
  ["an unknown field stays, even a false one", { New: false, Note: "x" }, {}, { New: false }],
  ["a known one goes in any spelling", { note: "x", META: { k: "v" } }, { meta: { j: "w" } }, { Meta: { j: "w" } }],
  ["the server's bookkeeping goes", { Hash: "x", ModifyIndex: 1, Owned: 1, Gone: null, Key: "redacted" }, {}, {}],
  ["beside a dotted name", { Service: { Tags: ["a"], New: 1 } }, { tags: ["b"] }, { Service: { Tags: ["b"], New: 1 } }],
  [
    "in an edited block",
    { Block: a, Only: b },
    { block: { port: 2 }, only: [{ port: 1 }] },
    { Block: { ...a, Port: 2 }, Only: { ...b, Port: 1 } },
  ],
  ["in a block that was never given", { Block: { Port: 0, New: 1 }, Only: { New: 0 } }, {}, { Block: { New: 1 } }],
  ["not in a removed block", { Block: a, Routes: [a] }, {}, {}],
  [
    "in items that moved",
    { Routes: [a, b] },
    { routes: [{ port: 3 }, { port: 2 }, { port: 1 }] },
    { Routes: [{ Port: 3 }, b, a] },
  ],
  [
    "in an item that was edited in place",
    { Routes: [a, b] },
    { routes: [{ port: 3 }] },
    { Routes: [{ ...a, Port: 3 }] },
  ],
  ["not in another of a different name", { Routes: [a] }, { routes: [{ name: "x" }] }, { Routes: [{ Name: "x" }] }],
  [
    "not in a set's other item",
    { Members: [a, b] },
    { members: [{ port: 3 }, { port: 2 }] },
    { Members: [{ Port: 3 }, b] },
  ],
  [
    "in an item with the same key",
    { Checks: [{ ...a, Name: "x" }] },
    { checks: [{ name: "x" }] },
    { Checks: [{ Name: "x", New: "a" }] },
  ],
])("%s", (_, live, values, body) => {
  expect(withUnmodelled(fields, toApi(fields, values), live, /^Owned$/)).toEqual(body);
});
