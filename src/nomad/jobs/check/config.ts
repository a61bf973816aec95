/**
 * Checks a task's `config` against its driver's settings, as the client will. The client reads it as HCL's JSON syntax,
 * so a block is an object or a list of them, and `"8080"` will do for a number.
 */
import type { Field, Fields } from "../../../model/field.ts";
import { closestName } from "../../../model/suggest.ts";
import { asBag, isBag, mapValues, own } from "../../../model/value.ts";
import { typedDriver } from "../spec/drivers/index.ts";
import { configName } from "../spec/drivers/settings.ts";
import { errorIfTypo, type Finding, finding } from "./finding.ts";
import type { Part } from "./part.ts";
import type { Task } from "./tasks.ts";

/** Older names that a driver still takes. */
const ALIASES: Record<string, string> = { mounts: "mount" };
/** The client takes these maps as one block, and every other as a list of maps. */
const BLOCK_MAPS = ["storage_opt"];
/** Settings of the task that people put into its `config`. */
const TASK_SETTINGS = ["artifact", "driver", "env", "resources", "service", "template", "user", "volume_mount"];
const COMMENT = "//";

export function checkConfig({ block, driver }: Task): Finding[] {
  const typed = typedDriver(driver);
  return typed ? checkBlock(typed.field, block.get("Config"), `the ${driver} driver`) : [];
}

/** `subject` names the block in messages. */
function checkBlock({ traits: { shape, validate } }: Field, block: Part, subject: string): Finding[] {
  const fields: Fields = shape.kind === "object" ? shape.fields : {};
  const byName = Object.fromEntries(Object.entries(fields).map(([key, field]) => [configName(key, field), field]));
  const given = asBag(block.value);
  const meant = new Set<string | undefined>();

  const findings = block.entries.flatMap(([name, part]) => {
    const field = own(byName, name) ?? own(byName, own(ALIASES, name) ?? "");
    if (field) return checkSetting(field, part, name);
    if (name === COMMENT) return [];
    const message = `${subject} has no setting "${name}"`;
    if (TASK_SETTINGS.includes(name) && block.path.at(-1) === "Config") {
      return [finding("error", part, message, { advice: "It belongs to the task, outside config." })];
    }
    const suggestion = closestName(name, Object.keys(byName));
    meant.add(suggestion);
    const advice = "The task fails to start, unless its client is newer than Nomad 1.11 and has it.";
    return [finding(errorIfTypo(suggestion), part, message, { suggestion, advice })];
  });

  const problems = Object.entries(byName)
    .filter(([name, { traits }]) => traits.required && (given[name] ?? null) === null && !meant.has(name))
    .map(([name]) => `needs the setting "${name}"`);
  const asTyped = () => mapValues(fields, (field, key) => given[configName(key, field)]);
  const broken = meant.size === 0 && validate?.(asTyped());
  return [...findings, ...problems.concat(broken || []).map((what) => finding("error", block, `${subject} ${what}`))];
}

function checkSetting(field: Field, part: Part, name: string): Finding[] {
  const { shape } = field.traits;
  const { value } = part;
  const wrong = (problem: string, advice?: string) => [finding("error", part, `${name} ${problem}`, { advice })];
  if (value === null || value === undefined) return [];

  const inner = "item" in shape ? shape.item : field;
  const isBlockMap = BLOCK_MAPS.includes(name);
  if (inner.traits.shape.kind === "object" || isBlockMap) {
    const blocks = isBag(value) ? [part] : part.items;
    const isBody = (body: unknown) => isBag(body) || (!isBlockMap && (body === null || isListOfBags(body)));
    if (typeof value !== "object" || !blocks.every((one) => isBody(one.value))) return wrong("must be a block");
    if (shape.kind !== "list" && blocks.length > 1) return wrong("may be given only once");
    const bodies = blocks.flatMap((one) => (isBag(one.value) ? [one] : one.items));
    return bodies.flatMap((body) => (isBlockMap ? checkEntries(inner, body, name) : checkBlock(inner, body, name)));
  }

  // The value of `"${…}"` can be of any type, and only a variable of the environment is sure to be a string.
  if (typeof value === "string" && /^\$\{(?![\w.-]+\}$).*\}$/s.test(value)) return [];
  if (shape.kind === "list") {
    if (!Array.isArray(value)) return wrong(`must be a list, not ${kindOf(value)}`, "Put it in [ and ].");
    return part.items.flatMap((item, index) => checkSetting(inner, item, `${name}[${index}]`));
  }
  if (shape.kind === "map") {
    if (isBag(value)) return wrong("must be a list of maps", "In JSON, put it in [ and ].");
    const isMaps = Array.isArray(value) && value.every((item) => item === null || isBag(item));
    return isMaps ? part.items.flatMap((map) => checkEntries(inner, map, name)) : wrong("must be a map");
  }
  const problem = primitiveProblem(field, value);
  return problem ? wrong(problem) : [];
}

const checkEntries = (item: Field, map: Part, name: string): Finding[] =>
  map.entries.flatMap(([key, part]) => checkSetting(item, part, `${name}.${key}`));

const isListOfBags = (value: unknown) => Array.isArray(value) && value.every(isBag);

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

function primitiveProblem({ traits: { shape, validate } }: Field, value: unknown): string | undefined {
  const wanted = shape.kind === "string" ? "a string" : shape.kind === "boolean" ? "true or false" : "a whole number";
  const mismatch = `must be ${wanted}, not ${kindOf(value)}`;
  if (typeof value === "object") return mismatch;
  const text = String(value);
  if (shape.kind === "string") return validate?.(text);
  if (/[$%]\{/.test(text)) return undefined;
  if (shape.kind === "boolean") {
    const isBoolean = typeof value === "boolean" || (typeof value === "string" && /^(true|false|1|0)$/.test(text));
    return isBoolean ? undefined : mismatch;
  }
  const number = NUMBER.test(text) ? Number(text) : Number.NaN;
  if (Number.isNaN(number)) return mismatch;
  return Number.isInteger(number) && Math.abs(number) <= 2 ** 63 ? validate?.(number) : `must be ${wanted} of 64 bits`;
}

function kindOf(value: unknown): string {
  // HCL's parser gives a block or a map as a list of one object.
  if (isBag(value) || (Array.isArray(value) && isBag(value[0]))) return "a block or map";
  if (typeof value === "bigint") return "a number";
  return Array.isArray(value) ? "a list" : typeof value === "boolean" ? "true or false" : `a ${typeof value}`;
}
