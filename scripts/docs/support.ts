/** The part of `docs/support.md` that follows from the declarations. */

import type { Package } from "../../src/model/package.ts";
import { compareVersions, needsOf } from "../../src/model/releases.ts";
import { mapValues } from "../../src/model/value.ts";
import { NOTICE, table } from "./reference.ts";

/** A block of a typed job can stand in many places. Its shortest path stands for all of them. */
function withoutRepeats<Need extends { path: string }>(needs: Need[]): Need[] {
  const fieldOf = ({ path }: Need) => (path.startsWith("spec.") ? path.split(".").at(-1) : path);
  return [...Map.groupBy(needs, fieldOf).values()].map((alike) =>
    alike.reduce((shortest, need) => (need.path.length < shortest.path.length ? need : shortest)),
  );
}

function needsTable({ displayName, resources, functions }: Package): string {
  const rows = [...resources, ...functions].flatMap(({ name, since, inputs }) => {
    // The page says once that every `namespace` and `partition` needs Consul Enterprise.
    const content = mapValues(inputs, (field) => (field.traits.inherited ? undefined : field));
    const needs = needsOf(content).filter(
      ({ path }) => displayName !== "Consul" || !/(namespace|partition)$/i.test(path),
    );
    const byRelease = Map.groupBy(needs, (need) => need.since);
    return [
      ...(since ? [[since, `\`${name}\``, "all of it"]] : []),
      ...Array.from(byRelease, ([since, all]) => [
        since,
        `\`${name}\``,
        withoutRepeats(all)
          .map(({ path }) => `\`${path}\``)
          .join(", "),
      ]),
    ];
  });
  rows.sort(([a = ""], [b = ""]) => compareVersions(a, b));
  return table([displayName, "Resource or function", "Inputs"], rows);
}

/** The page, with everything after its notice rewritten. */
export const withNeeds = (page: string, packages: Package[]): string =>
  `${[page.slice(0, page.indexOf(NOTICE)) + NOTICE, ...packages.map(needsTable)].join("\n\n")}\n`;
