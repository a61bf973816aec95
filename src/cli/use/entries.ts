/** Adds and removes items of `plugins.providers` by splicing the text, so that each is the exact inverse of the other. */
import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isNode, isScalar, isSeq, type Pair, stringify, type YAMLMap } from "yaml";
import { asBag, asList } from "../../model/value.ts";
import { type PluginEntry, parseYaml, pluginEntries } from "../project.ts";
import { column, insertItem, insertLines, lineAt, lineStart, nextLine, removeItem, removeLines } from "./text.ts";

/** Marks the lines that Steppe added. Inside `{…}`, where no comment fits, the mark is a space before a key's colon. */
const MARK = "# added by steppe use";
const KEYS = ["plugins", "providers"];

const startOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0);
const endOf = (node: unknown): number => (isNode(node) ? (node.range?.[1] ?? 0) : 0);

/** The keys of `plugins.providers` that the text has, each with the map that holds it. */
function trail(text: string) {
  const root: unknown = parseYaml(text).contents;
  const steps: { map: YAMLMap; pair: Pair }[] = [];
  let node = root;
  for (const name of KEYS) {
    if (!isMap(node)) break;
    const pair = node.items.find(({ key }) => isScalar(key) && key.value === name);
    if (!pair) break;
    steps.push({ map: node, pair });
    node = pair.value;
  }
  return { steps, node };
}

/** Puts an entry first, where it wins over any other of its name. It gives nothing for a layout that it cannot edit. */
export function addEntry(text: string, entry: PluginEntry): string | undefined {
  const expected = withProviders(text, (providers) => [entry, ...providers]);
  return insertions(text, entry).find((edited) => means(edited, expected));
}

/** The ways to add an entry, the best first. */
function insertions(text: string, entry: PluginEntry): string[] {
  const { steps, node } = trail(text);
  const missing = KEYS.slice(steps.length);
  if (isCollection(node) && node.flow) {
    const item = `{"name" : ${JSON.stringify(entry.name)}, "path": ${JSON.stringify(entry.path)}}`;
    const nested = missing.reduceRight(
      (inner, key) => `"${key}" : ${key === "providers" ? `[${inner}]` : `{${inner}}`}`,
      item,
    );
    return [insertItem(text, startOf(node), nested, node.items.length > 0)];
  }
  const key = steps.at(-1)?.pair.key;
  const indent = isCollection(node) ? column(text, startOf(node)) : column(text, startOf(key)) + 2;
  const lines = blockLines(missing, entry, indentStep(text)).map((line) => " ".repeat(indent) + line);
  // The end of the file cannot be used after `...` or `---`, or after a block of text that a line end would change.
  const places = key
    ? [nextLine(text, endOf(key))]
    : [text.length, ...[endOf(node), startOf(node)].map((at) => lineStart(text, at))];
  return places.map((at) => insertLines(text, at, lines));
}

function blockLines([key, ...rest]: string[], entry: PluginEntry, step: string): string[] {
  if (key) return [`${key}: ${MARK}`, ...blockLines(rest, entry, step).map((line) => step + line)];
  return [`- name: ${entry.name} ${MARK}`, `  path: ${stringify(entry.path, { lineWidth: 0 }).trim()}`];
}

const indentStep = (text: string): string => /^\S[^\r\n]*:[\r\n]+( {2,8})[^\s#]/m.exec(text)?.[1] ?? "  ";

/** Takes out the entry at this index, and the keys that were added for it. It gives nothing where it cannot. */
export function removeEntry(text: string, index: number): string | undefined {
  const { steps, node } = trail(text);
  if (!isSeq(node)) return undefined;
  const item = node.items[index];
  const start = node.flow ? startOf(item) : text.lastIndexOf("-", startOf(item));
  let edited = (node.flow ? removeItem : removeLines)(text, start, lastEnd(item));
  const wasMarked = isMarked(text, index);
  for (let depth = steps.length - 1; depth >= 0; depth--) edited = withoutEmptyKey(edited, depth, wasMarked);

  const kept = pluginEntries(dataOf(text)).toSpliced(index, 1);
  const isRight = isDeepStrictEqual(pluginEntries(dataOf(edited)), kept) && parseYaml(edited).errors.length === 0;
  return isRight ? edited : undefined;
}

/** A block's own range includes the comments after it. */
function lastEnd(node: unknown): number {
  return isMap(node) && !node.flow ? Math.max(...node.items.map(({ value }) => endOf(value))) : endOf(node);
}

/** A key that existed before `addEntry` stays, unless it held only hand-written entries: Pulumi refuses it empty. */
function withoutEmptyKey(text: string, depth: number, wasMarked: boolean): string {
  const step = trail(text).steps[depth];
  if (!step) return text;
  const { key, value } = step.pair;
  const isEmpty = isCollection(value) ? value.items.length === 0 : isScalar(value) && value.value === null;
  if (!isEmpty) return text;
  if (step.map.flow) return text.startsWith(" :", endOf(key)) ? removeItem(text, startOf(key), endOf(value)) : text;
  const goes = lineAt(text, startOf(key)).includes(MARK) || (!wasMarked && isScalar(value));
  return goes ? removeLines(text, startOf(key), endOf(key)) : text;
}

/** Whether `addEntry` wrote the entry at this index. */
export function isMarked(text: string, index: number): boolean {
  const { node } = trail(text);
  if (!isSeq(node)) return false;
  const start = startOf(node.items[index]);
  return node.flow ? /^\{"name" : "\w+", "path": /.test(text.slice(start)) : lineAt(text, start).includes(MARK);
}

export const dataOf = (text: string): unknown => parseYaml(text).toJS();

function withProviders(text: string, change: (providers: unknown[]) => unknown[]) {
  const data = asBag(dataOf(text));
  const plugins = asBag(data.plugins);
  return { ...data, plugins: { ...plugins, providers: change(asList(plugins.providers)) } };
}

const means = (text: string, expected: unknown): boolean =>
  parseYaml(text).errors.length === 0 && isDeepStrictEqual(dataOf(text), expected);
