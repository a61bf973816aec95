/** Writes what makes Terraform forget the objects that have moved, without destroying them. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { shellWord } from "../../../model/text.ts";
import type { Named } from "../names.ts";
import type { Move } from "./index.ts";

export interface FromTerraform {
  /** The name of the resource that each address becomes. */
  names: Record<string, string>;
  differences: { address: string; fields: string[] }[];
  release: Release | undefined;
}

interface Release {
  /** A `removed` block for each block of the configuration whose instances have all moved. */
  removed: string | undefined;
  /** A `state rm` command for every instance that has moved. */
  commands: string;
  /** The blocks of which only some instances have moved, so that `removed` cannot be used. */
  partlyMoved: string[];
}

/** Each command locks and rewrites the whole state, and a command line has a limit. */
const ADDRESSES_AT_ONCE = 200;

/** `objects` are those that the import file has. Terraform must keep all others, or nothing would manage them. */
export function finishMove(move: Move, objects: Named[], importFile: string | undefined): FromTerraform {
  const names = new Map(objects.map(({ address = "", logicalName }) => [address, logicalName]));
  const covered = [...move.covered].flatMap(([address, owner]) => (!owner || names.has(owner) ? [address] : []));
  const moved = new Set([...names.keys(), ...covered]);
  return {
    names: Object.fromEntries(names),
    differences: move.differences.filter(({ address }) => names.has(address)),
    release: importFile ? writeRelease(importFile, move, moved) : undefined,
  };
}

/** The files have a folder of their own, since Terraform would load one that is beside its configuration. */
function writeRelease(importFile: string, { instances, gone }: Move, moved: Set<string>): Release | undefined {
  const { dir, name } = parse(importFile);
  const folder = join(dir, `${name}-terraform`);
  const [removed, commands] = [join(folder, "removed.tf"), join(folder, "state-rm.sh")];
  const blocks = [...Map.groupBy(instances, ({ block }) => block)].filter(([, all]) =>
    all.some(({ address }) => moved.has(address)),
  );
  const { whole = [], partial = [] } = Object.groupBy(blocks, ([, all]) =>
    all.every(({ address }) => moved.has(address) || gone.has(address)) ? "whole" : "partial",
  );

  // What an earlier run wrote may name objects that this import file does not have.
  for (const file of [removed, commands]) rmSync(file, { force: true });
  if (moved.size === 0) return undefined;
  mkdirSync(folder, { recursive: true });
  if (whole.length > 0) writeFileSync(removed, REMOVED_HEADER + whole.map(([block]) => removedBlock(block)).join(""));
  const addresses = [...moved].map(shellWord);
  const lines = Array.from({ length: Math.ceil(addresses.length / ADDRESSES_AT_ONCE) }, (_, index) => {
    const some = addresses.slice(index * ADDRESSES_AT_ONCE, (index + 1) * ADDRESSES_AT_ONCE);
    return `${['"$1" state rm', ...some].join(" \\\n  ")}\n`;
  });
  writeFileSync(commands, COMMANDS_HEADER + lines.join(""));
  return { removed: whole.length > 0 ? removed : undefined, commands, partlyMoved: partial.map(([block]) => block) };
}

const REMOVED_HEADER = `# Written by \`steppe import\`, which overwrites it. Once Pulumi has imported these, copy this file into Terraform's
# root module, delete the blocks that it names, and apply. Terraform then forgets the objects, and destroys none.
`;

const removedBlock = (block: string) => `
removed {
  from = ${block}
  lifecycle {
    destroy = false
  }
}
`;

const COMMANDS_HEADER = `# Written by \`steppe import\`, which overwrites it. Once Pulumi has imported these, run it in Terraform's directory,
# and take them out of the configuration. Terraform then has forgotten the objects, and destroys none.
set -e
: "\${1:?give tofu or terraform as the argument}"
`;
