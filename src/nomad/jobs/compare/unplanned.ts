/** Differences that Nomad 1.11.3 stores, but leaves out of the diff of a plan. */
import { keyIn } from "../../../model/api.ts";
import { canonicalJson } from "../../../model/json.ts";
import { asBag, asList, type Bag, isBag, isZero, own } from "../../../model/value.ts";
import type { Group, Job, Task } from "../api.ts";
import { groupIn, taskIn } from "../content.ts";

interface Unplanned {
  readonly group?: string;
  readonly task?: string;
  readonly field: string;
  readonly before: string;
  readonly after: string;
}

const SECOND = 1e9;
const CSI_DEFAULTS = { MountDir: "/csi", StagePublishBaseDir: "/local/csi", HealthTimeout: 30 * SECOND };

const at = (value: unknown, key: string): unknown => asBag(value)[keyIn(asBag(value), key) ?? key] ?? undefined;

/** Some settings of a block, each with what applies if it is unset. A missing block has none. */
const settings = (block: unknown, defaults: Bag, zeroIsUnset = false): string =>
  Object.entries(isBag(block) ? defaults : {})
    .map(([key, fallback]) => `${key}=${zeroIsUnset ? at(block, key) || fallback : (at(block, key) ?? fallback)}`)
    .join(" ");

const each = (list: unknown, describe: (item: unknown) => string) => asList(list).map(describe).join("; ");

const spreads = (owner: Bag) =>
  each(at(owner, "Spreads"), (spread) => {
    const targets = each(at(spread, "SpreadTarget"), (target) => settings(target, { Value: "", Percent: 0 }));
    return `${settings(spread, { Attribute: "", Weight: 50 })} ${targets}`.trim();
  });

const checkArgs = (owner: Bag) =>
  asList(at(owner, "Services"))
    .flatMap((service) => asList(at(service, "Checks")))
    .flatMap((check) => asList(at(check, "Args")).join(" ") || [])
    .join("; ");

const RULE = { LTarget: "", Operand: "", RTarget: "" };

const deviceRules = (task: Task, key: string, defaults: Bag) =>
  each(at(task.Resources, "Devices"), (device) => each(at(device, key), (rule) => settings(rule, defaults)));

function ofJob(job: Job, live: Job) {
  const { Stagger, MaxParallel } = asBag(live.Update);
  const hasUpdates = MaxParallel && at(job.Update, "MaxParallel") !== 0;
  return {
    Spread: spreads(job),
    Update: settings(hasUpdates ? asBag(job.Update) : undefined, { Stagger, MaxParallel }),
  };
}

const ofGroup = (group: Group, job: Job, live: Group) => ({
  Spread: spreads(group),
  "Service.Check.Args": checkArgs(group),
  "Update.Stagger": live.Update ? `${at(group.Update, "Stagger") ?? at(job.Update, "Stagger") ?? 30 * SECOND}` : "",
});

const ofTask = (task: Task, group: Group) => ({
  Lifecycle: settings(at(task, "Lifecycle"), { Hook: "", Sidecar: false }),
  RestartPolicy: settings(at(task, "RestartPolicy") ?? {}, asBag(group.RestartPolicy)),
  CSIPluginConfig: settings(at(task, "CSIPluginConfig"), { ID: "", Type: "", ...CSI_DEFAULTS }, true),
  "Action.Args": each(at(task, "Actions"), (action) => asList(at(action, "Args")).join(" ")),
  Template: each(at(task, "Templates"), (template) => String(at(template, "DestPath"))),
  "Resources.Device.Constraint": deviceRules(task, "Constraints", RULE),
  "Resources.Device.Affinity": deviceRules(task, "Affinities", { ...RULE, Weight: 50 }),
  ScalingPolicy: each(at(task, "ScalingPolicies"), (policy) => {
    const limits = settings(policy, { Type: "", Min: 0, Max: -1, Enabled: true });
    return `${limits} Policy=${canonicalJson(at(policy, "Policy") ?? {})}`;
  }),
  "Service.Check.Args": checkArgs(task),
});

/**
 * Whether asking for a plan's diff is safe. Nomad 1.11.3 panics when it compares a `sidecar_task` that has an
 * unnamed identity, which it stores as a null; only a leader that was asked directly survives that.
 */
export const canBeDiffed = (job: Job | undefined): boolean =>
  (job?.TaskGroups ?? [])
    .flatMap((group) => asList(at(group, "Services")))
    .flatMap((service) => asList(at(at(at(service, "Connect"), "SidecarTask"), "Identities")))
    .every((identity) => (at(identity, "Name") || "default") !== "default");

export function unplannedIn(wanted: Job, live: Job): Unplanned[] {
  const compare = (before: Record<string, string>, after: Record<string, string>, group?: string, task?: string) =>
    Object.entries(before).flatMap(([field, value]) =>
      value === after[field] ? [] : [{ group, task, field, before: value, after: after[field] ?? "" }],
    );
  const inGroups = (wanted.TaskGroups ?? []).flatMap((group) => {
    const running = groupIn(live, group.Name);
    if (!running) return [];
    const inTasks = (group.Tasks ?? []).flatMap((task) => {
      const stored = taskIn(running, task.Name);
      return stored ? compare(ofTask(stored, running), ofTask(task, running), group.Name, task.Name) : [];
    });
    return [...compare(ofGroup(running, live, running), ofGroup(group, wanted, running), group.Name), ...inTasks];
  });
  return [...compare(ofJob(live, live), ofJob(wanted, live)), ...inGroups];
}

/**
 * Whether each value that a program has edited or added is one that the live job has already.
 * This needs no knowledge of the fields, so it also holds for those of a later Nomad.
 */
export function areEditsLive(before: unknown, after: unknown, live: unknown): boolean {
  if (after === undefined || canonicalJson(before) === canonicalJson(after)) return true;
  if (Array.isArray(after)) return after.every((item, i) => areEditsLive(asList(before)[i], item, asList(live)[i]));
  if (!isBag(after)) return after === live || (!after && !live);
  return Object.entries(after).every(([key, value]) =>
    areEditsLive(own(asBag(before), key), value, own(asBag(live), key)),
  );
}

/** Whether a program has dropped a value that is no default. `plain` is the live job without its defaults. */
export function dropsSetting(before: unknown, after: unknown, plain: unknown): boolean {
  if (after === undefined) return plain !== undefined && !(typeof plain === "object" && isZero(plain));
  if (Array.isArray(before)) return before.some((item, i) => dropsSetting(item, asList(after)[i], asList(plain)[i]));
  return Object.entries(asBag(before)).some(
    ([key, value]) => value !== undefined && dropsSetting(value, own(asBag(after), key), own(asBag(plain), key)),
  );
}
