import { describe, expect, test } from "vitest";
import { capitalize } from "../../../../src/model/api.ts";
import { check } from "../../../../src/model/check.ts";
import type { Field } from "../../../../src/model/field.ts";
import { UNKNOWN } from "../../../../src/model/value.ts";
import { type JobSpec, jobToSpec, specField, specToJob } from "../../../../src/nomad/jobs/spec/index.ts";

const task = { name: "main", driver: "exec" };
const withTask = (more: object) => ({ id: "shop", groups: [{ name: "web", tasks: [{ ...task, ...more }] }] });
const problems = (spec: object) => check({ spec: specField }, { spec }).problems;

describe("a mistake is reported by its path", () => {
  const at = "spec.groups[0].tasks[0]";

  test.each([
    [{ kill_timeout: "7s" }, `${at}.kill_timeout is not a known property; did you mean killTimeout?`],
    [{ killTimeout: "7 seconds" }, `${at}.killTimeout must be a duration such as "90s" or "1h30m"`],
    [{ resources: { cpu: 0.5 } }, `${at}.resources.cpu must be a whole number, not a fraction`],
    [{ restart: { mode: "never" } }, `${at}.restart.mode must be one of "fail", "delay"`],
    [{ templates: [{ data: "a" }] }, `${at}.templates[0].destination is required`],
    [{ name: "" }, `${at}.name must not be empty`],
    [
      { constraints: [{ operator: ">", distinctHosts: true }] },
      `${at}.constraints[0] takes only one of operator, distinctHosts and distinctProperty`,
    ],
    [
      { identities: [{ env: true }, { name: "default" }] },
      `${at}.identities may have only one identity that has no name or is named "default"`,
    ],
  ])("%j", (mistake, message) => expect(problems(withTask(mistake))).toEqual([message]));

  test("a job needs an ID and a group", () => {
    expect(problems({ groups: [] })).toEqual(["spec.id is required", "spec.groups must not be empty"]);
  });

  test("names may not repeat", () => {
    const web = { name: "web", tasks: [task] };
    expect(problems({ id: "shop", groups: [web, { ...web, name: "db" }, web] })).toEqual([
      "spec.groups must have different names, but [2] has the name of [0]",
    ]);
    const volume = { name: "data", source: "a" };
    expect(problems({ id: "shop", groups: [{ name: "web", tasks: [task, task], volumes: [volume, volume] }] })).toEqual(
      [
        "spec.groups[0].tasks must have different names, but [1] has the name of [0]",
        "spec.groups[0].volumes must have different names, but [1] has the name of [0]",
      ],
    );
  });

  test("a value that is not known yet is no mistake", () => {
    expect(problems(withTask({ name: UNKNOWN, killTimeout: UNKNOWN, config: { image: UNKNOWN } }))).toEqual([]);
  });
});

describe("what the spec has no property for", () => {
  const jobWith = (more: object) => ({
    ID: "shop",
    Type: "batch",
    TaskGroups: [{ Name: "web", Tasks: [{ Name: "main", Driver: "exec", ...more }] }],
  });
  const taskOf = (spec: JobSpec) => spec.groups[0]?.tasks?.[0];

  test.each([
    ["a new field", { Turbo: { Level: 2 }, Cautious: false }, { extra: { Turbo: { Level: 2 }, Cautious: false } }],
    ["a new field of an inner block", { Resources: { Gpus: 0 } }, { resources: { extra: { Gpus: 0 } } }],
    ["a new member of an enum", { RestartPolicy: { Mode: "sulk" } }, { restart: { extra: { Mode: "sulk" } } }],
    [
      "another spelling in a required enum",
      { Services: [{ Checks: [{ Type: "TCP" }] }] },
      { services: [{ checks: [{ type: "tcp", extra: { Type: "TCP" } }] }] },
    ],
    [
      "a config with a bare object",
      { Config: { auth: { user: "a" } } },
      { extra: { Config: { auth: { user: "a" } } } },
    ],
  ])("%s is carried in extra, both ways", (_, api, typed) => {
    const spec = jobToSpec(jobWith(api));
    expect(taskOf(spec)).toStrictEqual({ ...task, ...typed });
    expect(problems(spec)).toEqual([]);
    expect(specToJob(spec)).toMatchObject(jobWith(api));
  });

  test("a job and a group have it too", () => {
    const job = { ID: "shop", Type: "batch", Mood: "calm", TaskGroups: [{ Name: "web", Shape: ["round"] }] };
    const spec = jobToSpec(job);
    expect(spec).toMatchObject({ extra: { Mood: "calm" }, groups: [{ extra: { Shape: ["round"] } }] });
    expect(specToJob(spec)).toMatchObject(job);
  });
});

test("every field is described, and no two SDK types have one name", () => {
  const types = new Map<string, unknown>();
  const visit = ({ traits: { shape, choices, sharedTypeName } }: Field, derivedName: string) => {
    if (shape.kind === "list") visit(shape.item, derivedName);
    const name = sharedTypeName ?? derivedName;
    const type = shape.kind === "object" ? shape.fields : choices;
    if (type) expect(types.get(name) ?? type, name).toBe(type);
    if (type) types.set(name, type);
    for (const [key, field] of Object.entries(shape.kind === "object" ? shape.fields : {})) {
      expect(field.traits.description, `${name}.${key}`).toMatch(/\.$/);
      visit(field, name + capitalize(key));
    }
  };
  visit(specField, "");
  expect([...types.keys()].filter((name) => !name.startsWith("JobSpec"))).toEqual([]);
});
