import { expect, test } from "vitest";
import { fromApi } from "../../src/model/api.ts";
import * as f from "../../src/model/fields.ts";

const fields = {
  jobId: f.string(),
  variables: f.object("", { name: f.string() }),
  port: f.integer().api("Address.Port"),
  meta: f.stringMap(""),
};

test("a reply's keys are read in any case, and a map's keys keep theirs", () => {
  const reply = { jobid: "a", VARIABLES: { name: "b" }, address: { port: 1 }, meta: { Key: "c", key: "d" } };
  expect(fromApi(fields, reply)).toEqual({ jobId: "a", variables: { name: "b" }, port: 1, meta: reply.meta });
});

test("the exact spelling wins", () => {
  expect(fromApi(fields, { jobid: "other", JobID: "exact" }).jobId).toBe("exact");
});
