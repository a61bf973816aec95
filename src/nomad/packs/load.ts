import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Body, parseBody } from "../../hcl/body.ts";
import type { Budget } from "../../template/budget.ts";
import type { Source } from "../../template/source.ts";
import { type Files, sourceOf } from "./files.ts";
import { type Metadata, metadataOf } from "./metadata.ts";

const MAX_PACKS = 200;

/** A pack as it lies on disk, with the packs that it depends on. */
export interface Pack {
  /** The pack's alias or else its name, after those of the packs that lead to it. */
  readonly path: string[];
  readonly folder: string;
  readonly metadata: Metadata;
  readonly variables: Body;
  /** The templates of jobs, and the helpers, whose names start with `_`. */
  readonly jobs: Source[];
  readonly helpers: Source[];
  readonly outputs: Source | undefined;
  readonly dependencies: Pack[];
}

export const withDependencies = (pack: Pack): Pack[] => [pack, ...pack.dependencies.flatMap(withDependencies)];

export function loadPack(root: string, files: Files, budget: Budget): Promise<Pack> {
  let count = 0;

  async function load(folder: string, place: string, given?: string[]): Promise<Pack> {
    if (++count > MAX_PACKS)
      throw new Error(`it has more than the limit of ${MAX_PACKS} dependencies, or they form a circle`);
    const read = (file: string, name: string) => budget.pay(() => sourceOf(files.read(join(folder, file), name), name));
    const body = await parseBody(read("metadata.hcl", `${place}metadata.hcl`));
    const metadata = budget.pay(() => metadataOf(body));
    const path = given ?? [metadata.alias || metadata.pack.name];
    const named = (file: string) => read(file, [...path, file].join("/"));

    const dependencies: Pack[] = [];
    for (const { name, alias } of metadata.dependencies.filter(({ enabled }) => enabled)) {
      const inner = join(folder, "deps", name);
      if (!existsSync(inner)) {
        throw new Error(
          `its dependency is not in ${place}deps/${name}; put it there, as \`nomad-pack deps vendor\` does`,
        );
      }
      dependencies.push(await load(inner, `${place}deps/${name}/`, [...path, alias || name]));
    }
    const templates = join(folder, "templates");
    const names = existsSync(templates) ? budget.pay(() => files.list(templates, `${place}templates`)) : [];
    const sources = (test: (name: string) => boolean) => names.filter(test).map((name) => named(`templates/${name}`));
    return {
      path,
      folder,
      metadata,
      variables: await parseBody(read("variables.hcl", `${place}variables.hcl`)),
      // A name that starts with a dot is an editor's lock or a file system's fork of another file.
      jobs: sources((name) => name.endsWith(".nomad.tpl") && !/^_|(^|\/)\./.test(name)),
      helpers: sources((name) => name.startsWith("_") && !/~$|\/\./.test(name)),
      outputs: !given && existsSync(join(folder, "outputs.tpl")) ? named("outputs.tpl") : undefined,
      dependencies,
    };
  }
  return load(root, "");
}
