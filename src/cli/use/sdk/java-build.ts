/** Edits a pom.xml or a Gradle build file as text, which leaves the rest of it as it is. */
import type { TextFile } from "../../files.ts";

interface Library {
  group: string;
  artifact: string;
  version: string;
}

/** What the generated sources import, beside Pulumi's own library. */
const LIBRARIES: Library[] = [
  { group: "com.google.code.findbugs", artifact: "jsr305", version: "3.0.2" },
  { group: "com.google.code.gson", artifact: "gson", version: "2.10" },
];

interface Format {
  /** Matches each dependency with its indent and its line end, and each comment, so that none is found inside one. */
  entries: RegExp;
  isOf(entry: string, group: string, artifact: string): boolean;
  lines(library: Library): string[];
}

const maven: Format = {
  entries: /<!--.*?-->|<(dependencyManagement|plugin)>.*?<\/\1>|[ \t]*<dependency>.*?<\/dependency>(?:[ \t]*\r?\n)?/gs,
  isOf(entry, group, artifact) {
    const own = /^\s*<dependency>(.*?)(?:<exclusions>|$)/s.exec(entry)?.[1]?.replace(/\s/g, "") ?? "";
    return own.includes(`<groupId>${group}<`) && own.includes(`<artifactId>${artifact}<`);
  },
  lines: ({ group, artifact, version }) => [
    "<dependency>",
    `    <groupId>${group}</groupId>`,
    `    <artifactId>${artifact}</artifactId>`,
    `    <version>${version}</version>`,
    "</dependency>",
  ],
};

const gradle: Format = {
  entries: /^[ \t]*\/\*.*?\*\/|^[ \t]*(?:implementation|api)\b[^\n{]*(?:\{[^}]*\}[^\n]*)?\n/gms,
  isOf: (entry, group, artifact) => /^\s*\w/.test(entry) && new RegExp(`["']${group}:${artifact}[:"']`).test(entry),
  lines: ({ group, artifact, version }) => [`implementation("${group}:${artifact}:${version}")`],
};

/** The text with the libraries that Steppe's SDKs need, and without the published SDKs of these providers. */
export function withSdkLibraries({ file, text }: Pick<TextFile, "file" | "text">, providers: string[]): string {
  const { entries, isOf, lines } = file.endsWith(".xml") ? maven : gradle;
  const has = (group: string, artifact: string) => text.match(entries)?.some((entry) => isOf(entry, group, artifact));
  const missing = LIBRARIES.filter(({ group, artifact }) => !has(group, artifact));
  if (missing.length > 0 && !has("com.pulumi", "pulumi")) {
    const list = missing.map(({ group, artifact, version }) => `${group}:${artifact}:${version}`).join(" and ");
    throw new Error(`${file} has a form that cannot be edited safely. Add ${list} to it, and run this again.`);
  }
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  return text.replace(entries, (entry) => {
    if (providers.some((name) => isOf(entry, "com.pulumi", name))) return "";
    if (!isOf(entry, "com.pulumi", "pulumi")) return entry;
    const indent = /^[ \t]*/.exec(entry)?.[0] ?? "";
    const added = missing.flatMap(lines).map((line) => indent + line + lineEnd);
    return entry + added.join("");
  });
}
