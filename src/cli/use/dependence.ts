/** Looks for what would stop working under the bridged providers. It reads the program's text, and so can only guess. */
import { additionsOf } from "../../model/package.ts";
import { isSteppeVersion, type PackageName, packages } from "../packages.ts";
import { type Project, packageEntry } from "../project.ts";
import { sdksOf, sourcesOf } from "../sdks.ts";

/** One sentence for each reason that the project still needs Steppe. */
export function dependenceOnSteppe(project: Project, names: PackageName[]): string[] {
  const sources = sourcesOf(project);
  return names.flatMap((name) => [
    ...sdkWarnings(project, name),
    ...sources.flatMap(({ file, text }) => {
      const used = additionsIn(text, name);
      const advice = "which only Steppe has. Take that out and run `pulumi up` under Steppe before you go back.";
      return used.length > 0 ? [`${file} seems to use ${used.join(", ")}, ${advice}`] : [];
    }),
  ]);
}

function sdkWarnings(project: Project, name: PackageName): string[] {
  const sdk = sdksOf(project, name).find(({ version }) => isSteppeVersion(name, version));
  const { source, version = "" } = packageEntry(project, name) ?? {};
  const isAdded = source && (/steppe|^[./]/i.test(source) || isSteppeVersion(name, version));
  const warnings = [
    sdk &&
      `the project uses Steppe's ${name} SDK (${sdk.file}), which needs Steppe. Install the published SDK instead.`,
    isAdded && `packages.${name} still names Steppe. Remove it to use the bridged provider.`,
  ];
  return warnings.filter((warning) => typeof warning === "string");
}

/** Matches a name as any language spells it: `waitFor`, `wait_for` or `WaitFor`. */
const spelt = (name: string) => name.replace(/(?<=.)[A-Z]/g, "_?$&");

function additionsIn(text: string, name: PackageName): string[] {
  if (!new RegExp(name, "i").test(text)) return [];
  const { members, inputs } = additionsOf(packages[name]);
  // A member of another package, or a function of the program's own, may have the same name.
  const mentions = (member: string) => {
    const qualified = `${name}[.:](?:index[\\w/]*:|providers:)?(?:New|Lookup)?`;
    const isImported = new RegExp(`import[^;]*?\\b${spelt(member)}\\b[^;]*?pulumi/${name}|pulumi_${name} import`, "i");
    const lead = isImported.test(text) ? `(?:${qualified}|(?<![\\w.]))` : qualified;
    return [...text.matchAll(new RegExp(`${lead}${spelt(member)}(?:_?Output)?\\b`, "gi"))];
  };
  const isGiven = (type: string, input: string) => {
    const given = new RegExp(
      input
        .split(".")
        .map((key) => `\\b${spelt(key)}\\s*[:=(,}]`)
        .join(".*"),
      "is",
    );
    return mentions(type).some(({ index, 0: mention }) =>
      given.test(argumentsAt(text, index + mention.length, input.includes("."))),
    );
  };
  const isSetting = (input: string) => text.includes(`${name}:${input}`);
  return [
    ...members.filter((member) => mentions(member).length > 0).map((member) => `${name}.${member}`),
    ...Object.entries(inputs).flatMap(([type, keys]) =>
      keys.filter((key) => isGiven(type, key) || isSetting(key)).map((key) => `${name}.${type}.${key}`),
    ),
  ];
}

const TOKENS = /"""[\s\S]*?"""|'''[\s\S]*?'''|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|[\s\S]/gy;

/** The arguments of the call that starts here, without their strings; in YAML, its `properties`. */
function argumentsAt(text: string, start: number, withNested: boolean): string {
  const rest = text.slice(start);
  const [, indent, block] = /^["']?\s+properties:\s*\n( +)(.*(?:\r?\n(?:\1.*)?)*)/.exec(rest) ?? [];
  if (block) return withNested ? block : block.replace(new RegExp(`^${indent}\\s.*`, "gm"), "");
  let [depth, kept] = [0, ""];
  for (const [token] of rest.matchAll(TOKENS)) {
    if ("([{".includes(token)) depth++;
    if (depth === 0) break;
    if ((withNested || depth <= 2) && !/^["'`]/.test(token)) kept += token;
    if (")]}".includes(token)) depth--;
  }
  return kept;
}
