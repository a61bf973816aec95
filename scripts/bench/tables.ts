/** Markdown tables, for the terminal and for `docs/performance.md`. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../paths.ts";

const PAGE = join(root, "docs", "performance.md");
const printed = new Map<string, string>();

export function print(title: string, head: string[], rows: string[][]): void {
  const table = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");
  printed.set(title, table);
  console.log(`\n${title}\n\n${table}`);
}

/** Puts each table that was printed so far under the comment that has its title, in place of the one that is there. */
export function writeTables(): void {
  const page = readFileSync(PAGE, "utf8").replace(/(<!-- bench: (.*) -->\n)(?:\|.*\n)*/g, (old, comment, title) =>
    printed.has(title) ? comment + printed.get(title) : old,
  );
  writeFileSync(PAGE, page);
}
