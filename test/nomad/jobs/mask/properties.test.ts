/** Whatever a jobspec or a pack does to a secret, and wherever it puts the result, no message has a word of either. */
import { hash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Managed, secret, useProvider } from "../../../support/driver.ts";
import { failureOf } from "../../../support/eventually.ts";
import { isFull } from "../../../support/full.ts";
import { pack, variable, write } from "../../packs/packs.ts";
import { hcl, useIdleNomad } from "../jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);

/** Each word starts with a letter that keeps it from being English, or a part of an ID. */
const word = fc.stringMatching(/^[qxz][g-zG-Z][a-zA-Z0-9]{3,9}$/);
const secrets = fc
  .tuple(word, word, fc.constantFrom("", "-", "_", " ", "/", "@", '"', "\n", "%", "&"), word)
  .map(([first, second, sign, third]) => `${first}:${second}${sign}${third}`);

/** One change of a text: in HCL, in a pack's template, and as the test computes it. */
type Step = [hcl: (text: string) => string, template: string, apply: (text: string) => string];

const STEPS: Step[] = [
  [(x) => `element(reverse(split(":", ${x})), 0)`, 'splitList ":" | last', (x) => x.split(":").at(-1) ?? ""],
  [(x) => `upper(${x})`, "upper", (x) => x.toUpperCase()],
  [(x) => `lower(${x})`, "lower", (x) => x.toLowerCase()],
  [(x) => `substr(${x}, 1, 12)`, "substr 1 13", (x) => x.slice(1, 13)],
  [(x) => `replace(${x}, ":", "")`, 'replace ":" ""', (x) => x.replaceAll(":", "")],
  [(x) => `format("db_%s", ${x})`, 'printf "db_%s"', (x) => `db_${x}`],
  [(x) => `format("pre%spost", ${x})`, 'printf "pre%spost"', (x) => `pre${x}post`],
  [(x) => `base64encode(${x})`, "b64enc", (x) => Buffer.from(x).toString("base64")],
  [(x) => `sha1(${x})`, "sha1sum", (x) => hash("sha1", x)],
];

type Parts = Parameters<typeof hcl>[1];
const service = (body: string) => ({ group: `service {\n provider = "nomad"\n ${body}\n }` });
const env = (value: string) => ({ task: `meta {\n value = ${value}\n }` });

/** Places where Nomad refuses a value, warns of it, or shows it in a plan. */
const PLACES: Record<string, (value: string) => Parts> = {
  "a service's name": (x) => service(`name = "db_\${${x}}"`),
  "a service's port": (x) => service(`name = "db"\n port = ${x}`),
  "a check's type": (x) => service(`name = "db"\n check {\n type = ${x}\n }`),
  "a value of meta": env,
  "a constraint": (x) => ({ job: `constraint {\n attribute = "$\${meta.rack}"\n value = ${x}\n }` }),
  "a constraint's operator": (x) => ({ job: `constraint {\n attribute = "a"\n operator = ${x}\n value = "b"\n }` }),
  "a regular expression": (x) => ({ job: `constraint {\n attribute = "a"\n regexp = "(\${${x}}"\n }` }),
  "a version": (x) => ({ job: `constraint {\n attribute = "a"\n version = ${x}\n }` }),
  "the type": (x) => ({ job: `type = ${x}` }),
  "the node pool": (x) => ({ job: `node_pool = ${x}` }),
  "the region": (x) => ({ job: `region = ${x}` }),
  "a datacenter": (x) => ({ job: `datacenters = [${x}]` }),
  "a schedule": (x) => ({ job: `type = "batch"\n periodic {\n crons = [${x}]\n time_zone = ${x}\n }` }),
  "a duration": (x) => ({ task: `kill_timeout = ${x}` }),
  "a count": (x) => ({ group: `count = ${x}` }),
  "a restart mode": (x) => ({ group: `restart {\n mode = ${x}\n }` }),
  "a volume": (x) => ({ task: `volume_mount {\n volume = ${x}\n destination = "/a"\n }` }),
  "a template's path": (x) => ({ task: `template {\n data = "a"\n destination = "../../../\${${x}}"\n }` }),
  "a template's text": (x) => ({ task: `template {\n data = "{{ \${${x}} }}"\n destination = "local/a"\n }` }),
  "a variable's path": (x) => ({ task: `template {\n data = "{{ nomadVar \`\${${x}}\` }}"\n destination = "a"\n }` }),
  "an artifact": (x) => ({ task: `artifact {\n source = "a"\n mode = ${x}\n options {\n checksum = ${x}\n }\n }` }),
  parseint: (x) => env(`parseint(${x}, 10)`),
  cidrhost: (x) => env(`cidrhost(${x}, 1)`),
  regex_replace: (x) => env(`regex_replace("a", "(\${${x}}", "b")`),
  timeadd: (x) => env(`timeadd(${x}, "1h")`),
  jsondecode: (x) => env(`jsondecode(${x})`),
  base64decode: (x) => env(`base64decode("!\${${x}}")`),
  file: (x) => env(`file(${x})`),
  "an index": (x) => env(`{ a = 1 }[${x}]`),
  "a repeated key": (x) => env(`jsonencode({ for key in [1, 2] : ${x} => key })`),
};

/** The mask of a jobspec that is secret as a whole leaves these alone, since a message needs them. */
const NAMES: typeof PLACES = {
  "a key of meta": (x) => ({ task: `meta = { (${x}) = "a" }` }),
  "the namespace": (x) => ({ job: `namespace = ${x}` }),
  "a group's name": (x) => ({ job: `dynamic "group" {\n for_each = [1]\n labels = [${x}]\n content {}\n }` }),
  "a port's label": (x) => ({
    group: `network {\n dynamic "port" {\n for_each = [1, 2]\n labels = [${x}]\n content {}\n }\n }`,
  }),
};

const cases = fc.record({ value: secrets, steps: fc.array(fc.constantFrom(...STEPS), { maxLength: 3 }) });
const inHcl = (steps: Step[], start: string) => steps.reduce((text, [step]) => step(text), start);
const literal = (text: string) => JSON.stringify(text);
let count = 0;

/** Checks all that a preview, an update and a refresh say. Gives whether anything was masked. */
async function expectNoWords(resource: Managed, inputs: Record<string, unknown>, value: string, steps: Step[]) {
  const errors = [await failureOf(resource.preview(inputs)), await failureOf(resource.up(inputs))];
  if (resource.saved) errors.push(await failureOf(resource.refresh()));
  const said = [...errors, resource.logged()].join("\n");
  const made = steps.reduce((text, [, , apply]) => apply(text), value);
  const words = `${value} ${made}`.toLowerCase().match(/[a-z\d]{5,}/g) ?? [];
  expect(
    words.filter((word) => said.toLowerCase().includes(word)),
    said,
  ).toEqual([]);
  return said.includes("[secret]");
}

/** Runs a few cases for each place. Half of the places have to echo their value, or the property would hold for no reason. */
async function forEachPlace(
  places: typeof PLACES,
  run: (id: string, place: (value: string) => Parts, value: string, steps: Step[]) => Promise<boolean>,
) {
  const echoing = new Set<string>();
  for (const [index, [name, place]] of Object.entries(places).entries()) {
    const property = fc.asyncProperty(cases, async ({ value, steps }) => {
      if (await run(`job${count++}`, place, value, steps)) echoing.add(name);
    });
    await fc.assert(property, { seed: 22 + index, numRuns: isFull ? 20 : 2, endOnFailure: true });
  }
  expect(echoing.size).toBeGreaterThan(Object.keys(places).length / 2);
}

test.concurrent("a secret variable, put into a job that exists", () =>
  forEachPlace({ ...PLACES, ...NAMES }, async (id, place, value, steps) => {
    const job = await provider.create("Job", { jobspec: hcl(id) });
    const jobspec = hcl(id, { top: 'variable "login" {}', ...place(inHcl(steps, "var.login")) });
    return expectNoWords(job, { jobspec, hcl2: { vars: { login: secret(value) }, allowFs: true } }, value, steps);
  }));

test.concurrent("a secret variable file", () =>
  forEachPlace({ ...PLACES, ...NAMES }, (id, place, value, steps) => {
    const jobspec = hcl(id, { top: 'variable "login" {}', ...place(inHcl(steps, "var.login")) });
    const hcl2 = { varFiles: [secret(`login = ${literal(value)}`)], allowFs: true };
    return expectNoWords(provider.resource("Job"), { jobspec, hcl2 }, value, steps);
  }));

test.concurrent("a secret that the program has put into the jobspec", () =>
  forEachPlace(PLACES, (id, place, value, steps) => {
    const jobspec = secret(
      hcl(id, { top: `locals {\n login = ${literal(value)}\n }`, ...place(inHcl(steps, "local.login")) }),
    );
    return expectNoWords(provider.resource("Job"), { jobspec, hcl2: { allowFs: true } }, value, steps);
  }));

const packWith = (template: string) =>
  write(pack({ "variables.hcl": variable("login"), "templates/a.nomad.tpl": template }));
const piped = (steps: Step[]) => ['var "login" .', ...steps.map(([, step]) => step)].join(" | ");

test.concurrent("a secret that a pack renders into a job", () =>
  forEachPlace({ ...PLACES, ...NAMES }, (id, place, value, steps) => {
    const source = packWith(
      hcl(id, { top: `locals {\n login = [[ ${piped(steps)} | quote ]]\n }`, ...place("local.login") }),
    );
    return expectNoWords(provider.resource("Pack"), { source, vars: { login: secret(value) } }, value, steps);
  }));

test.concurrent.each([
  '[[ fail (printf "no user %s" (VALUE)) ]]',
  "[[ range (VALUE) ]][[ end ]]",
  "[[ semver (VALUE) ]]",
  '[[ mustRegexMatch (printf "(%s" (VALUE)) "a" ]]',
  "[[ fileContents (VALUE) ]]",
  "[[ must_var (VALUE) . ]]",
  '[[ tpl (printf "[[ %s ]]" (VALUE)) . ]]',
  "[[ nomadNamespace (VALUE) ]]",
  "[[ VALUE ]] {",
])("a secret that makes a pack fail: %s", (template) =>
  fc.assert(
    fc.asyncProperty(cases, async ({ value, steps }) => {
      const inputs = { source: packWith(template.replace("VALUE", piped(steps))), vars: { login: secret(value) } };
      await expectNoWords(provider.resource("Pack"), inputs, value, steps);
    }),
    { seed: 22, numRuns: 5, endOnFailure: true },
  ),
);

const declaring = (type: string) => hcl("malformed", { top: `variable "login" {\n type = ${type}\n }` });

test.concurrent.each<[string, (value: string) => Record<string, unknown>]>([
  ["a list variable", (value) => ({ jobspec: declaring("list(string)"), hcl2: { vars: { login: secret(value) } } })],
  ["a number variable", (value) => ({ jobspec: declaring("number"), hcl2: { vars: { login: secret(value) } } })],
  ["a variable file", (value) => ({ jobspec: declaring("string"), hcl2: { varFiles: [secret(`login = ${value}`)] } })],
  [
    "a file's names",
    (value) => ({ jobspec: declaring("string"), hcl2: { varFiles: [secret(`${value.split(":")[0]} = 1`)] } }),
  ],
  ["a JSON file", (value) => ({ jobspec: declaring("string"), hcl2: { varFiles: [secret(`{"login": ${value}}`)] } })],
  ["a job in JSON", (value) => ({ jobspec: secret(`{"ID": ${value}}`), json: true })],
  ["a field in JSON", (value) => ({ jobspec: secret(JSON.stringify({ ID: "a", Priority: value })), json: true })],
  ["a jobspec", (value) => ({ jobspec: secret(hcl("malformed", { job: `${value.replace(":", " ")} {}` })) })],
  [
    "a typed job",
    (value) => ({ spec: { id: "a", type: secret(value), groups: [{ name: "a", shutdownDelay: secret(value) }] } }),
  ],
])("a secret that is malformed as %s", (_, inputsWith) =>
  fc.assert(
    fc.asyncProperty(
      secrets,
      async (value) => void (await expectNoWords(provider.resource("Job"), inputsWith(value), value, [])),
    ),
    { seed: 22, numRuns: 5, endOnFailure: true },
  ),
);
