/** The reference pages, derived from the field declarations. */

import { capitalize } from "../../src/model/api.ts";
import { inPython, inTypeScript, type Member } from "../../src/model/example.ts";
import type { Field, Fields } from "../../src/model/field.ts";
import { resultFields } from "../../src/model/function.ts";
import { listFilters, type Package, tokenOf } from "../../src/model/package.ts";
import type { Resource } from "../../src/model/resource.ts";
import { describe, describeWithRelease, isPublic } from "../../src/model/schema.ts";
import { python } from "../../src/model/syntax.ts";

export const NOTICE = "<!-- Generated from the field declarations by ./dev docs. -->";

const page = (...blocks: (string | undefined | false)[]) => `${[NOTICE, ...blocks].filter(Boolean).join("\n\n")}\n`;
export const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.map(escapeCell).join(" | ")} |`).join("\n");
const escapeCell = (text: string) => text.replaceAll("|", "\\|").replaceAll("\n", " ");
const anchor = (title: string) => title.toLowerCase().replace(/[^\w -]/g, "");

/** Each object type gets one section, however many properties use it. */
class Sections {
  readonly #titles = new Map<Fields, string>();
  readonly #pkg: Package;

  constructor(pkg: Package) {
    this.#pkg = pkg;
  }

  properties(heading: string, fields: Fields, path = "", isInput = true): string | undefined {
    const rows = Object.entries(fields)
      .filter(([, field]) => isPublic(field))
      .map(([key, field]) => [
        `\`${key}\``,
        `\`${python.name(key)}\``,
        this.#type(field, path + key),
        notesOn(this.#pkg, field, isInput),
      ]);
    return rows.length > 0
      ? `${heading}\n\n${table(["Property", "In Python", "Type", "Description"], rows)}`
      : undefined;
  }

  /** The sections that the tables so far link to, and those that these link to in turn. */
  *nested(): Generator<string | undefined> {
    for (const [fields, title] of this.#titles) yield this.properties(`### ${title}`, fields, `${title}.`);
  }

  #type({ traits: { shape } }: Field, path: string): string {
    if (shape.kind === "map") return `map of ${this.#type(shape.item, path)}`;
    if (shape.kind === "list") {
      const form = { ordered: "list of", set: "unordered list of", single: "list of one" }[shape.form];
      return `${form} ${this.#type(shape.item, path)}`;
    }
    if (shape.kind !== "object") return shape.kind;
    const title = this.#titles.get(shape.fields) ?? path;
    this.#titles.set(shape.fields, title);
    return `[object](#${anchor(title)})`;
  }
}

function notesOn(pkg: Package, field: Field, isInput: boolean): string {
  const { required, secret, replaces, unreadable, deprecated } = field.traits;
  const notes = [
    isInput && required && "**Required.**",
    describe(field, pkg),
    secret && "Secret.",
    isInput && replaces && "A change replaces the resource.",
    isInput && unreadable && "It cannot be read back.",
    deprecated && `**Deprecated:** ${deprecated}`,
  ];
  return notes.filter(Boolean).join(" ");
}

function memberPage(
  pkg: Package,
  member: Member & { description: string; deprecated?: string; since?: string },
  outputs: Fields,
) {
  const sections = new Sections(pkg);
  return [
    `# ${pkg.name}.${member.name}`,
    describeWithRelease(member, pkg),
    member.deprecated && `**Deprecated.** ${capitalize(member.deprecated)}`,
    `\`\`\`ts\n${inTypeScript(pkg.name, member)}\n\`\`\``,
    `\`\`\`python\n${inPython(pkg.name, member)}\n\`\`\``,
    sections.properties("## Inputs", member.inputs),
    sections.properties("## Outputs\n\nEach input is an output too.", outputs, "", false),
    ...sections.nested(),
  ];
}

function importSection(pkg: Package, resource: Resource<unknown>): string {
  const { name, importId } = resource;
  const [, reason] = /^none: (.*)/.exec(importId) ?? [];
  if (reason) return `## Import\n\nIt cannot be imported: ${reason}.`;
  const command = `pulumi import ${tokenOf(pkg, name)} example "${importId.replace(/\[.*?\]/g, "")}"`;
  const filters = Object.keys(listFilters(resource)).map((filter) => `\`${filter}\``);
  const text = `The import ID is \`${importId}\`. A listing takes ${filters.join(", ")}.`;
  return `## Import\n\n\`\`\`sh\n${command}\n\`\`\`\n\n${text}`;
}

/** One package's pages, by file name. */
export function referencePages(pkg: Package): Map<string, string> {
  const pages = new Map<string, string>();
  for (const resource of pkg.resources) {
    const importing = importSection(pkg, resource);
    pages.set(`${resource.name}.md`, page(...memberPage(pkg, resource, resource.outputs ?? {}), importing));
  }
  for (const fn of pkg.functions) pages.set(`${fn.name}.md`, page(...memberPage(pkg, fn, resultFields(fn))));

  const index = (kind: string, members: { name: string; description: string }[]) => {
    const sorted = members.toSorted((a, b) => a.name.localeCompare(b.name, "en"));
    const rows = sorted.map(({ name, description }) => [
      `[${name}](${name}.md)`,
      description.replace(/(?<=\.)\s.*/s, ""),
    ]);
    return `## ${kind}s\n\n${table([kind, "Summary"], rows)}`;
  };
  const sections = new Sections(pkg);
  const overview = [index("Resource", pkg.resources), index("Function", pkg.functions)];
  const settings = sections.properties("## Provider settings", pkg.settings);
  return pages.set("README.md", page(`# ${pkg.displayName} reference`, ...overview, settings, ...sections.nested()));
}
