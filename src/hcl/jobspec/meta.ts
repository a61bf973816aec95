import { attributesOf, blocksOf, childOf, labelOf, withTree } from "../syntax.ts";
import { isJsonSyntax, quote } from "../text.ts";

/**
 * The jobspec with more entries in its job's `meta`. All else stays as it was written.
 * Gives nothing for a jobspec that the grammar cannot read, or whose meta is a `dynamic` block.
 */
export async function withJobMeta(text: string, meta: Record<string, string>): Promise<string | undefined> {
  if (isJsonSyntax(text)) return undefined;
  const entries = Object.entries(meta).map(([key, value]) => `    ${quote(key)} = ${quote(value)}\n`);
  const added = `{\n${entries.join("")}  }`;
  const replacing = (start: number, end: number, by: string) => text.slice(0, start) + by + text.slice(end);

  return withTree(text, (root) => {
    const [job] = blocksOf(root, "job");
    const opening = childOf(job, "block_start");
    if (!job || !opening || root.hasError) return undefined;
    if (blocksOf(job, "dynamic").some((block) => labelOf(block) === "meta")) return undefined;
    // The keys of a block cannot have dots, so a block becomes an object.
    const [block] = blocksOf(job, "meta");
    const own = childOf(block, "block_start") ?? attributesOf(job).get("meta");
    if (!own) return replacing(opening.endIndex, opening.endIndex, `\n  meta = ${added}\n`);
    const { endIndex } = block ?? own;
    const merged = `merge(${text.slice(own.startIndex, endIndex)}, ${added})`;
    return replacing((block ?? own).startIndex, endIndex, block ? `meta = ${merged}` : merged);
  });
}
