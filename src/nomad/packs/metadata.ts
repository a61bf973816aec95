import type { Body } from "../../hcl/body.ts";
import { asArray, asBool, asString } from "../../hcl/values.ts";

export interface Dependency {
  name: string;
  alias: string;
  source: string;
  enabled: boolean;
}

/** What `metadata.hcl` says. */
export interface Metadata {
  app: { url: string };
  pack: { name: string; description: string; version: string };
  /** The alias replaces the pack's name in the paths of its templates. */
  alias: string;
  integration?: { identifier: string; flags: string[]; name: string };
  dependencies: Dependency[];
}

const text = (block: Body | undefined, name: string) => block?.value(name, (value) => asString(value ?? "")) ?? "";

export function metadataOf(file: Body): Metadata {
  file.allowOnly("app", "pack", "integration", "dependency");
  const [pack] = file.blocks("pack");
  const [integration] = file.blocks("integration");
  if (!text(pack, "name")) throw (pack ?? file).error("there must be a pack block with a name");
  return {
    app: { url: text(file.blocks("app")[0], "url") },
    pack: { name: text(pack, "name"), description: text(pack, "description"), version: text(pack, "version") },
    alias: text(pack, "alias"),
    integration: integration && {
      identifier: text(integration, "identifier"),
      flags: integration.value("flags", (flags) => asArray(flags).map(asString)) ?? [],
      name: text(integration, "name"),
    },
    dependencies: dependenciesOf(file),
  };
}

function dependenciesOf(file: Body): Dependency[] {
  const seen = new Set<string>();
  return file.blocks("dependency").map((block) => {
    block.allowOnly("alias", "source", "ref", "enabled");
    const [name, alias] = [block.label, text(block, "alias")];
    const enabled = block.value("enabled", (value) => asBool(value ?? true)) ?? true;
    if (!name) throw block.error("a dependency needs a name");
    if (enabled && seen.has(alias || name)) throw block.error(`"${alias || name}" is there twice; give one an alias`);
    if (enabled) seen.add(alias || name);
    return { name, alias, source: text(block, "source"), enabled };
  });
}
