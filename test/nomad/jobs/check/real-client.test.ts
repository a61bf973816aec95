/** Holds the checks against a real Nomad client. `STEPPE_TASKS` and `STEPPE_SEED` give more and other random tasks. */
import { expect, test } from "vitest";
import { groupAround, refusalsOf } from "../../../../scripts/jobspecs/judge.ts";
import type { Field } from "../../../../src/model/field.ts";
import { asBag, asList, type Bag } from "../../../../src/model/value.ts";
import { findMistakes } from "../../../../src/nomad/jobs/check/index.ts";
import { Part } from "../../../../src/nomad/jobs/check/part.ts";
import { typedDriver } from "../../../../src/nomad/jobs/spec/drivers/index.ts";
import { sprigNames, TASK_FUNCTIONS } from "../../../../src/template/task/functions.ts";
import { startNomadWithDrivers, stopAfterAll } from "../../../support/agents.ts";
import { ifFull } from "../../../support/full.ts";
import { everySetting, randomTasks, randomTemplates, SOUND, withTemplate } from "./random.ts";

const count = Number(process.env.STEPPE_TASKS ?? 150);
const seed = Number(process.env.STEPPE_SEED ?? 4646);
// These two need root.
const drivers = ["docker", "raw_exec", "qemu", ...ifFull("exec", "java")];
const nomad = await stopAfterAll(startNomadWithDrivers(drivers, { acl: "off" }));

/** A warning about a name that a newer client may have is a refusal on this one. */
async function objectionTo(task: Bag): Promise<string | undefined> {
  const findings = await findMistakes(new Part({ TaskGroups: [groupAround(task)] }));
  return findings.find(({ severity, advice }) => severity === "error" || advice?.includes("newer"))?.message;
}

/** Gives how many of the tasks the client refused. */
async function expectSameVerdicts(tasks: Bag[]): Promise<number> {
  const [refusals, objections] = await Promise.all([refusalsOf(nomad, tasks), Promise.all(tasks.map(objectionTo))]);
  const verdicts = tasks.map((task, index) => ({ task, nomad: refusals[index], steppe: objections[index] }));
  const different = verdicts.filter((verdict) => !verdict.nomad !== !verdict.steppe);
  expect(different.map((verdict) => JSON.stringify(verdict))).toEqual([]);
  return refusals.filter(Boolean).length;
}

test.each(drivers)("the %s driver judges random settings as Steppe does", async (driver) => {
  const tasks = await randomTasks(driver, driver === "docker" ? count : count / 5, seed);
  const refused = await expectSameVerdicts(tasks);
  expect(refused).toBeGreaterThan(tasks.length / 10);
  expect(refused).toBeLessThan(tasks.length * 0.9);
});

test("each driver has every setting that is declared for it, and needs those that are required", async () => {
  const complete = drivers.map((Driver) => {
    const [all] = asList(everySetting(typedDriver(Driver)?.field as Field));
    const fixes = { docker: { ports: ["http"] }, raw_exec: { cgroup_v1_override: [], cgroup_v2_override: "" } }[Driver];
    return { Driver, Config: { ...asBag(all), ...SOUND[Driver], ...fixes } };
  });
  expect(await expectSameVerdicts(complete)).toBe(0);
  const bare = drivers.flatMap((Driver) => [{ Driver }, { Driver, Config: { args: ["a"] } }]);
  expect(await expectSameVerdicts(bare)).toBe(bare.length);
});

test("the client fills in config as Steppe expects", async () => {
  const network = { Resources: { CPU: 1, MemoryMB: 10, Networks: [{ DynamicPorts: [{ Label: "my-db" }] }] } };
  const task = (text: string) => ({
    Driver: "docker",
    Config: { ...SOUND.docker, args: [text] },
    Env: { A: "1" },
    ...network,
  });
  const sound = ["${A}", "$B $${B} %%{x}", "${NOMAD_HOST_ADDR_http} ${NOMAD_ALLOC_PORT_http}", "${NOMAD_PORT_my_db}"];
  sound.push("${node.unique.name}", '${true ? "a" : B}', '%{ for b in ["c"] }${b}%{ endfor }', "${NOMAD_TASK_DIR}");
  const broken = [
    "${B}",
    "${HOME}",
    "${A:-b}",
    "${A##*/}",
    "%{http_code}",
    "${NOMAD_PORT_my-db}",
    "${NOMAD_ADDR_HTTP}",
  ];
  expect(await expectSameVerdicts(sound.map(task))).toBe(0);
  expect(await expectSameVerdicts(broken.map(task))).toBe(broken.length);
});

test("the client judges random templates as Steppe does", async () => {
  const tasks = await randomTemplates(count, seed);
  const refused = await expectSameVerdicts(tasks);
  expect(refused).toBeGreaterThan(tasks.length / 10);
  expect(refused).toBeLessThan(tasks.length * 0.9);
});

test("the client has each function, with that many arguments", async () => {
  const names = [...TASK_FUNCTIONS.keys(), ...(await sprigNames())];
  const unused = withTemplate(`{{ if false }}${names.map((name) => `{{ ${name} }}`).join("")}{{ end }}`);
  expect(await refusalsOf(nomad, [unused])).toEqual([undefined]);

  const fixed = [...TASK_FUNCTIONS].filter(([, count]) => count !== undefined);
  const tasks = fixed.map(([name]) => withTemplate(`{{ ${name} 1 2 3 4 }}`));
  const wanted = (await refusalsOf(nomad, tasks)).map((refusal) => Number(/want (\d+) got 4/.exec(refusal ?? "")?.[1]));
  expect(fixed.map(([name], index) => [name, wanted[index]])).toEqual(fixed);
  expect(
    await expectSameVerdicts(["sprig_now", "sprig_env", "default"].map((name) => withTemplate(`{{ ${name} }}`))),
  ).toBe(3);
});

test("the client reads a template's environment as Steppe expects", async () => {
  const task = (text: string) => withTemplate(text, { Envvars: true });
  const sound = [
    "A=b\n",
    'export A="b: c"\n  # d\r\n\n',
    'A{{ "=" }}b',
    '{{ "A=" }}b\n',
    "{{ if false }}\na\n{{ end }}",
    'A=a\n{{- "" -}}\nb',
  ];
  const broken = ['A: {{ env "A" }}', "A=b\nc\n", "A=b\r\nc"];
  expect(await expectSameVerdicts(sound.map(task))).toBe(0);
  expect(await expectSameVerdicts(broken.map(task))).toBe(broken.length);
});
