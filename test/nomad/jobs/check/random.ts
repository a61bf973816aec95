/** Tasks of our own for a real client to judge. None can start anything: its image or command does not exist. */
import * as fc from "fast-check";
import type { Field } from "../../../../src/model/field.ts";
import type { Bag } from "../../../../src/model/value.ts";
import { typedDriver } from "../../../../src/nomad/jobs/spec/drivers/index.ts";
import { configName } from "../../../../src/nomad/jobs/spec/drivers/settings.ts";

const MISSING = "/no/such/program";

export const SOUND: Record<string, Bag> = {
  docker: { image: "no-such-image:1" },
  raw_exec: { command: MISSING },
  exec: { command: MISSING },
  java: { class: "NoSuchClass" },
  qemu: { image_path: "local/no-such.img" },
};

const TEXTS = ["a", "", "5", "1", "1.5", "1e3", "true", "True", "host", "/tmp", "10m", "${A}", "${NOMAD_PORT_http}"];
const BROKEN_TEXTS = ["${NOMAD_PORT_htp}", "${A:-b}", "%{http_code}", "$${B}", "%%{x}", "$B"];
const leaf = fc.constantFrom<unknown>(0, 7, -1, 1.5, true, null, ...TEXTS.slice(0, -2));
const anything = fc.oneof(
  leaf,
  fc.array(leaf, { maxLength: 2 }),
  fc.record({ k: leaf }),
  fc.array(fc.record({ k: fc.oneof(leaf, fc.array(leaf, { maxLength: 1 })) }), { maxLength: 2 }),
);
const mostly = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>) =>
  fc.oneof({ weight: 6, arbitrary: usual }, { weight: 1, arbitrary: rare });

/** A Docker task without these is judged only after its pull, and the others would lead somewhere. */
const LEFT_ALONE = /^(image|image_path|command|emulator|class|ports|load|cap_add|cap_drop|cgroup_v\d_override)$/;

function valuesFor({ traits: { shape, validate } }: Field): fc.Arbitrary<unknown> {
  if (shape.kind === "string") {
    // What a rule makes of an interpolated text shows only on the client.
    return validate
      ? fc.constantFrom(...TEXTS.slice(0, -2))
      : mostly(fc.constantFrom(...TEXTS), fc.constantFrom(...BROKEN_TEXTS));
  }
  if (shape.kind === "boolean") return fc.constantFrom(true, false, "false", "0");
  if (shape.kind === "list") return fc.array(mostly(valuesFor(shape.item), anything), { maxLength: 2 });
  if (shape.kind === "map")
    return fc
      .record({ k: valuesFor(shape.item) })
      .chain((map) => mostly<unknown>(fc.constant([map]), fc.constant(map)));
  if (shape.kind !== "object") return fc.constantFrom(0, 7, "8", -1);
  const settings = Object.entries(shape.fields)
    .map(([key, field]) => [configName(key, field), field] as const)
    .filter(([name]) => !LEFT_ALONE.test(name))
    .map(([name, field]) =>
      fc.tuple(
        mostly(fc.constant(name), fc.constantFrom(`${name}x`, name.toUpperCase())),
        mostly(valuesFor(field), anything),
      ),
    );
  return fc.array(fc.oneof(...settings), { maxLength: 3 }).map(Object.fromEntries);
}

export async function randomTasks(Driver: string, numRuns: number, seed: number): Promise<Bag[]> {
  const configs = await fc.sample(valuesFor(typedDriver(Driver)?.field as Field), { numRuns, seed });
  return configs.map((config) => ({ Driver, Env: { A: "1" }, Config: { ...SOUND[Driver], ...(config as Bag) } }));
}

/** A `config` with every setting of a driver, each with a value of its declared type. */
export function everySetting({ traits: { shape, validate } }: Field): unknown {
  if (shape.kind === "string") return ["chown", "10m", "host", MISSING].find((text) => !validate?.(text));
  if (shape.kind === "list") return [everySetting(shape.item)].flat();
  if (shape.kind === "map") return [{ k: everySetting(shape.item) }];
  if (shape.kind !== "object") return shape.kind === "boolean" ? false : 1;
  const entries = Object.entries(shape.fields).map(([key, field]) => [configName(key, field), everySetting(field)]);
  return [Object.fromEntries(entries)];
}

const ACTIONS = [
  ...['env "A"', '"a" | toUpper', 'printf "%s" (env "A")', '$x := "a"', "$x", ".a", "1", "-1", "0x1F", "1e3", "'a'"],
  ...["if true", "else", "else if false", "end", "end", "with 1", "range loop 1", "break", 'define "d"', "/* c */"],
  ...['"a" | sprig_quote', '"a" | toUper', '"a" | quote', '"a', "`a`", '"\\d"', "(1", "1)", "", "1 | 2", "a-b", "1a"],
];

/** Templates that are put together at random, under three kinds of delimiter. They read nothing from a server. */
export async function randomTemplates(numRuns: number, seed: number): Promise<Bag[]> {
  const delimiters = fc.constantFrom(["{{", "}}"], ["[[", "]]"], ["<%", "%>"], ["((", "))"]);
  const action = fc.tuple(
    fc.constantFrom("", " ", " ", "- "),
    fc.constantFrom(...ACTIONS),
    fc.constantFrom("", " ", " ", " -"),
  );
  const piece = mostly<string | string[]>(action, fc.constantFrom("text\n", "{{", "}}", "{{ . }"));
  const samples = await fc.sample(fc.tuple(delimiters, fc.array(piece, { minLength: 1, maxLength: 3 })), {
    numRuns,
    seed,
  });
  return samples.map(([[LeftDelim, RightDelim], pieces]) => {
    const text = pieces.map((one) => (Array.isArray(one) ? LeftDelim + one.join("") + RightDelim : one)).join("");
    return withTemplate(text, { LeftDelim, RightDelim });
  });
}

export const withTemplate = (EmbeddedTmpl: string, rest: Bag = {}): Bag => ({
  Driver: "docker",
  Config: SOUND.docker,
  Env: { A: "1" },
  Templates: [{ EmbeddedTmpl, DestPath: "local/file", ...rest }],
});
