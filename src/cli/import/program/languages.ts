/** What a program is made of, in each language that the command writes. */
import { basename, dirname, join } from "node:path";
import type { Field, Fields } from "../../../model/field.ts";
import {
  enclose,
  keywordArguments,
  properties,
  python,
  type Syntax,
  typescript,
  unfolded,
} from "../../../model/syntax.ts";
import { asBag, type Bag } from "../../../model/value.ts";
import { ancestors, isFile, readJson } from "../../files.ts";
import { type Project, runtimeOf } from "../../project.ts";

export interface Declaration {
  variable: string;
  /** The type, such as `nomad.Job`. */
  type: string;
  name: string;
  inputs: Bag;
  fields: Fields;
  dependsOn: string[];
}

/** What a program needs before its resources. */
export interface Needs {
  /** Holds the files that the program reads, if it reads any. */
  folder: string | undefined;
  hasSecrets: boolean;
  hasPlaceholders: boolean;
}

/** The text that stands in a file for the secret with this key. The pattern means the same in both languages. */
export const placeholderOf = (key: string): string => `@@secret:${key}@@`;
export const PLACEHOLDER = placeholderOf(String.raw`(\w+)`);

export interface Language {
  syntax: Syntax;
  comment: string;
  /** The name of a program, from the name of its import file without the ending. */
  fileName(stem: string): string;
  /** The line by which the user's own program imports this one. */
  importLine(path: string): string;
  /** The file that a program needs beside it when it has the same name as the import file. */
  redirect?(stem: string): [name: string, text: string] | undefined;
  /** The paragraphs before the resources. */
  preamble(pkg: string, needs: Needs): string[];
  /** The code for a text with its placeholders filled. */
  filled(code: string): string;
  file(name: string): string;
  secret(key: string, field: Field | undefined, isText: boolean): string;
  declare(declaration: Declaration): string;
  /** Declares a list of resources. */
  declareList(variable: string, items: string[]): string;
  /** All items of such a list, inside another. */
  spread(variable: string): string;
}

const present = (...parts: (string | false | undefined)[]) => parts.filter((part) => typeof part === "string");

/** The type argument for a secret that is not text. */
function typeOf(field: Field | undefined): string {
  const shape = field?.traits.shape;
  if (shape?.kind === "map") return `Record<string, ${typeOf(shape.item)}>`;
  if (shape?.kind === "list") return `${typeOf(shape.item)}[]`;
  return shape?.kind === "string" ? "string" : "any";
}

export const inTypeScript = (isEsModule: boolean): Language => ({
  syntax: typescript,
  comment: "//",
  fileName: (stem) => `${stem}.ts`,
  importLine(path) {
    const module = path.replace(/\.ts$/, isEsModule ? ".js" : "");
    return `import ${typescript.text(module.startsWith("../") ? module : `./${module}`)};`;
  },
  redirect(stem) {
    const comment = "// Without this file, Node.js would load the import file of the same name, and not the program.";
    const code = `module.exports = require(${typescript.text(`./${stem}.ts`)});`;
    return isEsModule ? undefined : [`${stem}.js`, `${comment}\n${code}\n`];
  },
  preamble: (pkg, { folder, hasSecrets, hasPlaceholders }) => [
    present(
      folder && 'import * as fs from "node:fs";\nimport * as path from "node:path";',
      `import * as ${pkg} from "@pulumi/${pkg}";`,
      hasSecrets && 'import * as pulumi from "@pulumi/pulumi";',
    ).join("\n"),
    present(
      hasSecrets && "const config = new pulumi.Config();",
      folder &&
        `const folder = path.join(${isEsModule ? "import.meta.dirname" : "__dirname"}, ${typescript.text(folder)});\n` +
          'const read = (name: string) => fs.readFileSync(path.join(folder, name), "utf8");',
      hasPlaceholders &&
        `const withSecrets = (text: string) =>
  pulumi.concat(...text.split(/${PLACEHOLDER}/).map((part, index) => (index % 2 ? config.requireSecret(part) : part)));`,
    ).join("\n"),
  ],
  filled: (code) => `withSecrets(${code})`,
  file: (name) => `read(${typescript.text(name)})`,
  secret: (key, field, isText) => `config.requireSecret${isText ? "" : `Object<${typeOf(field)}>`}("${key}")`,
  declareList: (variable, items) => `const ${variable} = ${enclose("[]", items, typescript)};`,
  spread: (variable) => `...${variable}`,
  declare({ variable, type, name, inputs, fields, dependsOn }) {
    const options = present("protect: true", dependsOn.length > 0 && `dependsOn: [${dependsOn.join(", ")}]`);
    const args = [
      typescript.text(name),
      unfolded("{}", properties(inputs, fields, typescript), typescript),
      `{ ${options.join(", ")} }`,
    ];
    return `export const ${variable} = new ${type}(${args.join(", ")});`;
  },
});

export const inPython: Language = {
  syntax: python,
  comment: "#",
  fileName: (stem) => `${stem.replace(/\W/g, "_").replace(/^\d/, "_$&")}.py`,
  importLine(path) {
    const line = `import ${basename(path, ".py")}`;
    return path.includes("/") ? `${line}  # once it and its folder are beside __main__.py` : line;
  },
  preamble: (pkg, { folder, hasSecrets, hasPlaceholders }) =>
    present(
      present(hasPlaceholders && "import re", folder && "from pathlib import Path").join("\n"),
      `import pulumi\nimport pulumi_${pkg} as ${pkg}`,
      hasSecrets && "config = pulumi.Config()",
      // Reading the file as text would turn CRLF into LF, and guess at the encoding.
      folder &&
        `\ndef read(name: str) -> str:\n    return (Path(__file__).parent / ${python.text(folder)} / name).read_bytes().decode()\n`,
      hasPlaceholders &&
        `def with_secrets(text: str) -> pulumi.Output[str]:
    parts = enumerate(re.split(r"${PLACEHOLDER}", text))
    return pulumi.Output.concat(*(config.require_secret(part) if index % 2 else part for index, part in parts))\n`,
    ),
  filled: (code) => `with_secrets(${code})`,
  file: (name) => `read(${python.text(name)})`,
  secret: (key, _, isText) => `config.require_secret${isText ? "" : "_object"}("${key}")`,
  declareList: (variable, items) => `${variable} = ${enclose("[]", items, python)}`,
  spread: (variable) => `*${variable}`,
  declare({ variable, type, name, inputs, fields, dependsOn }) {
    const options = present("protect=True", dependsOn.length > 0 && `depends_on=[${dependsOn.join(", ")}]`);
    const args = [
      python.text(name),
      ...keywordArguments(inputs, fields),
      `opts=pulumi.ResourceOptions(${options.join(", ")})`,
    ];
    return `${variable} = ${type}${unfolded("()", args, python)}`;
  },
};

/** The project's language, if it is one of the two. The program will be written beside `file`. */
export function languageOf(project: Project, file: string): Language | undefined {
  const { name, options } = runtimeOf(project);
  if (name === "python") return inPython;
  if ((name !== "nodejs" && name !== "bun") || options.typescript === false) return undefined;
  const manifest = ancestors(dirname(file))
    .map((directory) => join(directory, "package.json"))
    .find(isFile);
  return inTypeScript(manifest !== undefined && asBag(readJson(manifest)).type === "module");
}
