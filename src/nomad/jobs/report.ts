/** Plans and placement failures, in words. */
import { counted } from "../../model/text.ts";
import type { PlacementFailure, Plan } from "./api.ts";
import type { Edit } from "./compare/edits.ts";
import type { JobMask } from "./mask/job-mask.ts";

const MOST_LINES = 60;
const LONGEST_VALUE = 100;
/** A number, flag or duration in one of Nomad's own fields, which cannot hold a password. */
const SETTING = /^(true|false|\d+|([\d.]+(h|m|s|ms))+)$/;
const SIGNS = { Added: "+", Deleted: "-", Edited: "~" };
const OUTCOMES = {
  Place: "to create",
  Canary: "as canaries",
  DestructiveUpdate: "to destroy and recreate",
  InPlaceUpdate: "to update in place",
  Migrate: "to migrate",
  Stop: "to destroy",
};

/** The changed fields, under their groups and tasks. Drift reads the other way: from the program to the live job. */
export function describeEdits(edits: readonly Edit[], mask: JobMask, of: "update" | "drift" = "update"): string[] {
  const signs = of === "drift" ? { ...SIGNS, Added: SIGNS.Deleted, Deleted: SIGNS.Added } : SIGNS;
  const lines = [...Map.groupBy(edits, ({ place }) => place)].flatMap(([place, here]) => {
    const [first] = here;
    if (first && !first.field) return [`${signs[first.kind]} ${place}`];
    const fields = here.map(
      (edit) => `${signs[edit.kind]} ${edit.field}: ${describeValues(edit, mask, of === "drift")}`,
    );
    return place ? [`~ ${place}`, ...fields.map((line) => `    ${line}`)] : fields;
  });
  const more = lines.length - MOST_LINES;
  return more > 0 ? [...lines.slice(0, MOST_LINES), `and ${counted(more, "more line")}`] : lines;
}

function describeValues({ field, kind, before, after }: Edit, mask: JobMask, isReversed: boolean): string {
  let common = 0;
  while (common < before.length && before[common] === after[common]) common++;
  // For a long text, such as a template, only the part where it starts to differ is shown.
  const from = Math.max(before.length, after.length) > LONGEST_VALUE ? Math.max(0, common - 20) : 0;
  const show = (value: string, isHidden: boolean) => {
    if (isHidden) return "[secret]";
    const isCut = value.length > from + LONGEST_VALUE;
    return `${from > 0 ? "…" : ""}${JSON.stringify(value.slice(from, from + LONGEST_VALUE))}${isCut ? "…" : ""}`;
  };
  const isSetting = !/\[|\bConfig\./.test(field) && SETTING.test(before);
  const live = show(before, isSetting ? mask.hides(before) : mask.hidesLive(before));
  const wanted = show(after, mask.hides(after));
  if (kind !== "Edited") return kind === "Added" ? wanted : live;
  return isReversed ? `${wanted} => ${live}` : `${live} => ${wanted}`;
}

/** What the scheduler would do with each group's allocations, and which others it would preempt. */
export function describeOutcome({ Annotations }: Plan): string[] {
  const groups = Object.entries(Annotations?.DesiredTGUpdates ?? {}).flatMap(([group, counts]) => {
    const parts = Object.entries(OUTCOMES).flatMap(([key, words]) => (counts[key] ? [`${counts[key]} ${words}`] : []));
    return parts.length > 0 ? [`Allocations of group "${group}": ${parts.join(", ")}`] : [];
  });
  const victims = [...Map.groupBy(Annotations?.PreemptedAllocs ?? [], ({ JobID }) => JobID)];
  return [...groups, ...victims.map(([job, lost]) => `Preempts ${counted(lost.length, "allocation")} of job "${job}"`)];
}

export function describePlacementFailures(
  placementFailures: Record<string, PlacementFailure> | null | undefined,
  mask: Pick<JobMask, "hides">,
): string[] {
  return Object.entries(placementFailures ?? {}).map(([group, failure]) => {
    const each = (counts: Record<string, number> | null | undefined, say: (name: string, nodes: string) => string) =>
      Object.entries(counts ?? {}).map(([name, count]) => say(name, counted(count, "node")));
    const constraint = (name: string) => (name.startsWith("${") && mask.hides(name) ? "[secret]" : name);
    const reasons = [
      ...(failure.NodesEvaluated ? [] : ["no node is ready in its datacenters and node pool"]),
      ...each(failure.ConstraintFiltered, (name, nodes) => `constraint "${constraint(name)}" rules out ${nodes}`),
      ...each(failure.DimensionExhausted, (name, nodes) => `${name} exhausted on ${nodes}`),
      ...(failure.QuotaExhausted ?? []).map((limit) => `quota exhausted: ${limit}`),
    ];
    const unplaced = counted((failure.CoalescedFailures ?? 0) + 1, "allocation");
    return `group "${group}" cannot place ${unplaced}: ${reasons.join("; ") || "no node fits"}`;
  });
}

export const indented = (heading: string, lines: readonly string[]): string =>
  [heading, ...lines.map((line) => `  ${line.replaceAll("\n", "\n  ")}`)].join("\n");
