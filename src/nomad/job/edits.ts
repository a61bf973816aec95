import { formatDuration } from "../../model/duration.ts";
import { stringifyJson } from "../../model/json.ts";
import { asBag, asList } from "../../model/value.ts";
import type { Job, ObjectDiff, Plan } from "./api.ts";

/** One difference between the live job and the wanted one. A whole group or task has no field and no values. */
export interface Edit {
  /** Such as `group "web", task "run"`; empty for the job itself. */
  readonly place: string;
  readonly field: string;
  readonly kind: "Added" | "Deleted" | "Edited";
  readonly before: string;
  readonly after: string;
}

/** What registering would change. A plan's own verdict is wrong both ways, so its fields are counted and added to. */
export function editsIn(plan: Plan, wanted: Job, live: Job): Edit[] {
  const planned = flatten(plan.Diff, "", "");
  const unseen = Object.entries(UNPLANNED).flatMap(([field, read]): Edit[] => {
    const [before = "", after] = [read(live), read(wanted)];
    const isNamed = planned.some((edit) => !edit.place && edit.field.startsWith(field));
    return after === undefined || after === before || isNamed
      ? []
      : [{ place: "", field, kind: "Edited", before, after }];
  });
  return [...unseen, ...planned];
}

/** Stopping a job also switches off its scaling policies. */
export const isPartOfStopping = ({ field }: Edit): boolean => field === "Stop" || field === "Scaling.Enabled";

function flatten(diff: ObjectDiff, place: string, prefix: string): Edit[] {
  const member = (noun: string) => (child: ObjectDiff) => {
    const inner = `${place && `${place}, `}${noun} "${child.Name}"`;
    const isWhole = child.Type === "Added" || child.Type === "Deleted";
    return isWhole
      ? [{ place: inner, field: "", kind: child.Type, before: "", after: "" } as Edit]
      : flatten(child, inner, "");
  };
  return [
    ...(diff.Fields ?? []).flatMap(({ Type, Name, Old, New }) =>
      Type === "None"
        ? []
        : [{ place, field: prefix + Name, kind: Type, before: readable(Name, Old), after: readable(Name, New) }],
    ),
    ...(diff.Objects ?? []).flatMap((child) => flatten(child, place, `${prefix}${child.Name}.`)),
    ...(diff.Tasks ?? []).flatMap(member("task")),
    ...(diff.TaskGroups ?? []).flatMap(member("group")),
  ];
}

const DURATION = /^[A-Z]\w*(Time|Timeout|Deadline|Delay|After)$|^(Timeout|Delay|Interval|Stagger|Splay|Grace|TTL)$/;

const readable = (name: string, value: string) =>
  DURATION.test(name) && /^\d+$/.test(value) ? formatDuration(BigInt(value)) : value;

/** What Nomad stores but leaves out of a plan. A reader gives `undefined` where a job leaves the choice to Nomad. */
const UNPLANNED: Record<string, (job: Job) => string | undefined> = {
  Spread: ({ Spreads }) => asList(Spreads).map(describeSpread).join("; "),
  "Update.Stagger": (job) => updateSetting(job, "Stagger"),
  "Update.MaxParallel": (job) => updateSetting(job, "MaxParallel"),
};

function describeSpread(spread: unknown): string {
  const { Attribute, Weight, SpreadTarget } = asBag(spread);
  const targets = asList(SpreadTarget).map((target) => `${asBag(target).Value} ${asBag(target).Percent ?? 0}%`);
  return [`${Attribute} weight ${Weight ?? 50}`, ...targets].join(", ");
}

function updateSetting({ Update }: Job, name: string): string | undefined {
  const { [name]: value = null, MaxParallel } = asBag(Update);
  return value === null || MaxParallel === 0 ? undefined : readable(name, stringifyJson(value));
}
