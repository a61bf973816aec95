import { formatDuration } from "../../../model/duration.ts";
import type { Job, ObjectDiff } from "../api.ts";
import { unplannedIn } from "./unplanned.ts";

/** One difference between the live job and the wanted one. A whole group or task has no field and no values. */
export interface Edit {
  /** Where the edit is, such as `group "web", task "run"`. It is empty for the job itself. */
  readonly place: string;
  readonly field: string;
  readonly kind: "Added" | "Deleted" | "Edited";
  readonly before: string;
  readonly after: string;
}

/**
 * What registering would change. In Nomad 1.11.3 a plan's `Type` can be wrong both ways, so this lists the plan's
 * fields and those that it misses.
 */
export function editsIn(diff: ObjectDiff, wanted: Job, live: Job): Edit[] {
  const planned = flatten(diff, "", "");
  const unplanned = unplannedIn(wanted, live)
    .map(({ group, task, field, before, after }): Edit => {
      const place = [group && `group "${group}"`, task && `task "${task}"`].filter(Boolean).join(", ");
      const kind = !before ? "Added" : after ? "Edited" : "Deleted";
      return { place, field, kind, before: readable(field, before), after: readable(field, after) };
    })
    .filter(({ place, field }) => !planned.some((edit) => edit.place === place && edit.field.startsWith(field)));
  return [...planned, ...unplanned];
}

/** Stopping a job also switches off its scaling policies. */
export const isPartOfStopping = ({ field }: Edit): boolean => field === "Stop" || field === "Scaling.Enabled";

function flatten(diff: ObjectDiff, place: string, prefix: string): Edit[] {
  const member =
    (noun: string) =>
    (child: ObjectDiff): Edit[] => {
      const inner = `${place && `${place}, `}${noun} "${child.Name}"`;
      return child.Type === "Added" || child.Type === "Deleted"
        ? [{ place: inner, field: "", kind: child.Type, before: "", after: "" }]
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

const DURATION =
  /^[A-Z]\w*(Time|Timeout|Deadline|Delay|After)$|(^|\.)(Timeout|Delay|Interval|Stagger|Splay|Grace|TTL)$/;

/** Durations are given in nanoseconds: alone, or among the `Name=value` settings of a block. */
function readable(name: string, value: string): string {
  if (DURATION.test(name) && /^\d+$/.test(value)) return formatDuration(BigInt(value));
  return name.includes("[")
    ? value
    : value.replace(
        /\b(Interval|Delay|Stagger|HealthTimeout)=(\d+)/g,
        (_, key, count) => `${key}=${readable(key, count)}`,
      );
}
