/** What must hold of one history after one command. It is judged from the servers and the engine's own part of the state. */
import { nameIn } from "../../../src/model/urn.ts";
import type { Family, Stored } from "../families.ts";
import type { Resource } from "./program.ts";
import type { Entry, Stack } from "./stack.ts";

/** An entry of the state, and the object that it stands for as it last wrote or read that. */
export interface Holder extends Entry {
  object: string;
  held?: Pick<Stored, "id" | "text">;
  /** Which of the clusters that were built one after another it was made on. */
  cluster: number;
  /** The command in which it last made, imported or took its job. A refresh that finds another job ends that. */
  tookAt: number;
  /** The ID of the object that it held, while it waits for its replacement. The engine may have skipped the delete. */
  hadId?: unknown;
  /** The IDs of the objects that it has replaced. They are still its own if a restore brings them back. */
  replacedIds: unknown[];
}

/** The resource that last took a job. */
export interface Stamp {
  stack: Stack;
  created?: string;
  /** The command that wrote it. */
  at: number;
  /** An edit by hand leaves this as it was. */
  text: string;
  /** The run that wrote it was never saved. */
  isLost?: true;
  /** No other resource wrote the job in the same run, and no restore has brought the stamp back. */
  isCertain: boolean;
}

/** What is known when a command starts. Where it refreshes first, `holders` are as the refresh must leave them. */
export interface Start {
  family: Family;
  stack: Stack;
  program: Resource[];
  holders: Holder[];
  /** The entries of the other stack. */
  otherHolders: Holder[];
  objects: Stored[];
  stamps: ReadonlyMap<unknown, Stamp>;
  /** The names that `--replace` is given. */
  replaced: string[];
  /** The names that `--target` or `--exclude` leave alone. */
  skipped: string[];
}

export interface End {
  holders: Holder[];
  objects: Stored[];
  /** The names of the resources whose registration succeeded. */
  succeeded: Set<string>;
  errors: string[];
  /** The engine has tried every step, its deletes among them. */
  isComplete: boolean;
}

const REFUSALS = [
  /the server already has/,
  /is not the one that this stack made/,
  /was to take over what this one has, and failed/,
  /its replacement needs the same name/,
  /another resource of this stack has the job/,
  /no longer exists. Run `pulumi refresh`/,
  // Consul's own words, where another resource has just made the object, or has renamed or removed a policy.
  /already exists|already in use|[Cc]annot find policy/,
];

/** A check-and-set is lost only to another resource that writes or deletes the same key in that run. */
const LOST_RACE = /someone else has changed .*. Run `pulumi refresh`/;

export const isLive = (entry: Entry) => !entry.delete && !entry.pendingReplacement;
const withId = (objects: Stored[], id: unknown) => objects.find((object) => object.id === id);
const named = (objects: Stored[], name: string) => objects.find((object) => object.name === name);

/** The entry that the engine takes for a resource's old state. */
export const holderOf = ({ name, aliases, type }: Resource, holders: Holder[]): Holder | undefined =>
  [name, ...aliases]
    .map((each) => holders.find((one) => !one.delete && nameIn(one.urn) === each && one.type.endsWith(`:${type}`)))
    .find(Boolean);

/** The stamp of this entry's job, if it names a resource of another stack. */
function foreignStampOf({ held, created }: Holder, { stamps, stack }: Start): Stamp | undefined {
  const stamp = stamps.get(held?.id);
  return stamp?.stack !== stack && stamp?.created !== created ? stamp : undefined;
}

/** Whether another stack has taken the job since this entry did. A restore does not undo an import or an adoption. */
const isTaken = (holder: Holder, start: Start) => foreignStampOf(holder, start)?.at > holder.tookAt;

/** Whether the state is true, and the program asks for nothing that the rules refuse. */
export function isHonest(start: Start): boolean {
  const { family, program, holders, objects, replaced, skipped, stamps, stack } = start;
  const isTrue = (holder: Holder) => {
    const object = withId(objects, holder.held?.id);
    if (holder.pendingReplacement) return true;
    if (!object || isTaken(holder, start)) return false;
    // What is to be deleted may have been overwritten by its successor.
    const stays = program.some((resource) => holderOf(resource, holders) === holder);
    return !stays || (object.name === holder.object && object.text === holder.held.text);
  };
  const forcesAny = program.some(
    (resource) =>
      replaced.includes(resource.name) ||
      resource.replaceOnChanges ||
      resource.replacementTrigger !== holderOf(resource, holders)?.replacementTrigger,
  );
  const mayWrite = (resource: Resource) => {
    const [object, own] = [named(objects, resource.object), holderOf(resource, holders)];
    const others = program.filter((other) => other !== resource);
    // Two resources that want one object, or pass it between them, depend on the order of their calls.
    const isContested = (other: Resource) => [other.object, holderOf(other, holders)?.object].includes(resource.object);
    if (others.some(isContested)) return false;
    if (!object) return true;
    const isOwn = own?.held?.id === object.id;
    const stamp = stamps.get(object.id);
    const isStamped = stamp?.stack === stack && stamp.text === object.text;
    // A policy cannot be renamed to another's name.
    if (family.isKnownById && own && !isOwn) return false;
    if (!isOwn) {
      const isRenamedJob = resource.type === "Job" && !own && isStamped;
      const isHeld = holders.some(({ held }) => held?.id === object.id);
      return Boolean(resource.adopt || resource.import || (isRenamedJob && isHeld));
    }
    // After an import or a restore, the job names its former stack until this one writes it.
    if (foreignStampOf(own, start) && !resource.adopt)
      return !forcesAny && resource.link !== "replaceWith" && !own.replaceWith && !own.deletedWith;
    // These options skip the delete that is to make room.
    const deletesFirst = resource.deleteBeforeReplace && !own.retainOnDelete && !own.deletedWith;
    if (deletesFirst) return holders.every((other) => other === own || other.held?.id !== object.id);
    if (own.retainOnDelete || own.deletedWith) return !forcesAny && !own.deletedWith;
    if (family.holdsData) return !forcesAny && resource.link !== "replaceWith";
    // `--replace` hides the state, which alone has the deployment name of a pack that an alias has renamed.
    const isRecognised = isStamped && (resource.type !== "Pack" || own.outputs.name === resource.name);
    return !replaced.includes(resource.name) || Boolean(resource.adopt || isRecognised);
  };
  return holders.every(isTrue) && program.filter(({ name }) => !skipped.includes(name)).every(mayWrite);
}

export function faultsOf(start: Start, end: End): string[] {
  const checks = [
    harmToOthers,
    lostObjects,
    lostToFailures,
    orphans,
    falseReplacements,
    isHonest(start) ? honestFaults : strangeErrors,
  ];
  return checks.flatMap((check) => [...check(start, end)]);
}

/** Nothing that the stack did not make, import or adopt is overwritten or deleted. */
function* harmToOthers(start: Start, end: End) {
  const { program, holders, objects, stamps, stack } = start;
  for (const was of objects) {
    const now = named(end.objects, was.name);
    if (now?.id === was.id && now.text === was.text) continue;
    if (holders.some((holder) => (holder.held?.id ?? holder.hadId) === was.id && !isTaken(holder, start))) continue;
    if (holders.some(({ replacedIds }) => replacedIds.includes(was.id))) continue;
    if (program.some((each) => each.object === was.name && (each.adopt || each.import))) continue;
    if (stamps.get(was.id)?.stack !== stack) yield `${was.name} is not this stack's, and was changed`;
  }
}

/** What a resource of the program holds is still there. */
function* lostObjects(start: Start, end: End) {
  const { program, skipped, objects, stamps } = start;
  for (const resource of program) {
    const holder = holderOf(resource, end.holders);
    if (!holder || !isLive(holder) || withId(end.objects, holder.held?.id)) continue;
    const before = start.holders.find(({ created }) => created === holder.created);
    const wasThere = before ? withId(objects, before.held?.id) : end.succeeded.has(resource.name);
    // The provider hears nothing of a resource that is not targeted, unless a job names it.
    const stamp = stamps.get(holder.held?.id);
    const isNamed = stamp?.isCertain && stamp.created === holder.created;
    if (!wasThere || (skipped.includes(resource.name) && !isNamed)) continue;
    // A resource that was moving to another object has given this one up to those that share it.
    const isShared = start.holders.some((other) => other !== before && other.held?.id === holder.held.id);
    if (isShared && resource.object !== holder.object && !skipped.includes(resource.name)) continue;
    // Nor does it hear of a resource that still waits for a dependency or a provider, while another deletes what they share.
    const mayComeFirst = (other: Resource) => resource.link || other.hasOwnProvider !== resource.hasOwnProvider;
    const others = program.filter((other) => other !== resource);
    if (isShared && others.some((other) => other.deleteBeforeReplace && mayComeFirst(other))) continue;
    yield `the object of ${resource.name} is gone`;
  }
}

/** A resource that fails to take over an object of the stack does not cost the stack that object. */
function* lostToFailures({ program, holders, objects }: Start, end: End) {
  // The provider hears nothing of an import that the engine skips.
  for (const { name, object } of program.filter((resource) => !resource.import)) {
    const was = named(objects, object);
    if (!was || !end.isComplete || end.succeeded.has(name) || withId(end.objects, was.id)) continue;
    // A resource that stays in the program may give its object up before the other has asked for it.
    const isMoved = program.some((other) => holderOf(other, holders)?.held?.id === was.id);
    if (!isMoved) yield `${name} failed or was skipped, and ${object} was deleted all the same`;
  }
}

/** What the stack had or has just made does not stay behind with no entry in the state. */
function* orphans(start: Start, end: End) {
  for (const object of end.objects) {
    // A resource whose own object is gone still keeps the name, and its next refresh takes what is there.
    if (end.holders.some((one) => one.held?.id === object.id || (isLive(one) && one.object === object.name))) continue;
    // A pack whose update has failed halfway holds its new job beside the old one.
    const isInPack = ({ outputs }: Holder) => (outputs.jobs as Stored[])?.some(({ name }) => name === object.name);
    if (end.holders.some((one) => isLive(one) && isInPack(one))) continue;
    // A delete cannot tell the successor in a killed run from one that is not targeted.
    const stamp = start.stamps.get(object.id);
    if (stamp?.isLost) continue;
    // A restore can give a job back to the stack that it was adopted from, or to a resource that has moved there.
    const isHeldElsewhere = start.otherHolders.some((one) => isLive(one) && one.held?.id === object.id);
    if (stamp && !stamp.isCertain && (stamp.stack !== start.stack || isHeldElsewhere)) continue;
    // A delete that makes room for a replacement leaves the object to another resource, which may then never take it.
    const isPending = end.holders.some(({ hadId }) => hadId === object.id);
    if (isPending && start.program.some((one) => one.object === object.name && !end.succeeded.has(one.name))) continue;
    const former = start.holders.filter(({ held }) => held?.id === object.id);
    const isLeftOnPurpose = former.some(
      (one) => one.retainOnDelete || one.deletedWith || start.family.retains?.(one.inputs) || isTaken(one, start),
    );
    if (former.length > 0 ? !isLeftOnPurpose : !withId(start.objects, object.id))
      yield `${object.name} is left with no resource`;
  }
}

/** A replacement that succeeds has written its object. A job has a new version, and what holds data is made anew. */
function* falseReplacements({ family, program, holders, objects, replaced }: Start, end: End) {
  for (const resource of program) {
    const [old, now] = [holderOf(resource, holders), holderOf(resource, end.holders)];
    if (!old || !end.succeeded.has(resource.name) || !now || now.created === old.created) continue;
    const [was, is] = [withId(objects, old.held?.id), named(end.objects, resource.object)];
    if (!is || program.some((other) => other !== resource && other.object === resource.object)) continue;
    if (is.text !== resource.text) yield `${resource.name} was replaced, and its object has the old text`;
    // After `--replace`, it is the delete that gives a job its new version.
    if (!was || is.id !== was.id || end.holders.some(({ created }) => created === old.created)) continue;
    // With these options the provider hears of no delete. It sees an adoption, or the repeat of a killed create.
    const looksLikeFirstCreate = family.isJob || (replaced.includes(resource.name) && resource.adopt);
    if (looksLikeFirstCreate && (old.retainOnDelete || old.deletedWith)) continue;
    // A job that has changed since the state saw it counts as replaced already.
    if (family.isJob && replaced.includes(resource.name) && was.text !== old.held.text) continue;
    if (family.holdsData || (family.isJob && is.version === was.version))
      yield `${resource.name} was replaced, and its object is the same`;
  }
}

/** Honest work is never refused, and leaves what the program says. */
function* honestFaults({ program, skipped }: Start, { errors, objects, holders, succeeded, isComplete }: End) {
  if (errors.length > 0) yield "honest work was refused";
  for (const { name, object, text } of program.filter(({ name }) => !skipped.includes(name))) {
    if (!succeeded.has(name) && !isComplete) continue;
    if (named(objects, object)?.text !== text) yield `${object} does not have the text of ${name}`;
  }
  if (isComplete && skipped.length === 0 && holders.length !== program.length)
    yield "the state has other resources than the program";
}

function* strangeErrors({ program, holders }: Start, { errors }: End) {
  const arriving = program.filter((resource) => holderOf(resource, holders)?.object !== resource.object);
  const touched = [...holders, ...arriving];
  const isShared = (error: string) =>
    touched.some(
      (one) => error.includes(one.object) && touched.some((two) => two !== one && two.object === one.object),
    );
  const isRefusal = (error: string) =>
    REFUSALS.some((words) => words.test(error)) || (LOST_RACE.test(error) && isShared(error));
  if (!errors.every(isRefusal)) yield "an error is no rule's refusal";
}
