/** What happens to a few objects of one family, in two stacks and by hand. Many histories share each command. */
import { tokenOf } from "../../../src/model/package.ts";
import { nameIn } from "../../../src/model/urn.ts";
import type { Agent } from "../../support/agents.ts";
import type { Family, Stored } from "../families.ts";
import type { Register, Registration } from "./host.ts";
import { type End, faultsOf, type Holder, holderOf, isHonest, isLive, type Stamp, type Start } from "./invariants.ts";
import { Author, type Resource } from "./program.ts";
import { Random } from "./random.ts";
import type { Entry, Stack } from "./stack.ts";

/** How a command treats each history. */
export interface Command {
  verb: "up" | "refresh" | "destroy";
  /** With `--run-program`, the engine does not refresh what it is about to delete. */
  refreshes?: "the state" | "the program";
  /** It leaves some resources out, with `--target` or `--exclude`. */
  isPartial?: boolean;
  /** It has no `--continue-on-error`, or its program fails at the end. In both cases nothing is deleted last. */
  stops?: "at the first error" | "before the deletes";
}

const OBJECTS = 4;

/** The history that a resource, an object or a text belongs to. */
export const prefixIn = (name: string) => /^h\d+/.exec(name)?.[0] ?? "";

export class History {
  readonly prefix: string;
  readonly family: Family;
  readonly steps: string[] = [];
  /** The first command's faults. The model cannot be trusted after one. */
  faults: string[] = [];
  objects: Stored[] = [];
  stamps = new Map<unknown, Stamp>();
  readonly holders = new Map<Stack, Holder[]>();
  start: Start;
  /** The engine has not answered all of its registrations. */
  isWaiting = false;
  readonly #random: Random;
  readonly #isCareful: boolean;
  readonly #names: string[];
  readonly #authors = new Map<Stack, Author>();
  /** The stack that a careful author works in. */
  #home: Stack;
  #succeeded = new Set<string>();
  /** The second resource is registered before the first. */
  #isReversed = false;
  #count = 0;
  #commands = 0;

  constructor(prefix: string, family: Family, seed: number, stacks: Stack[]) {
    this.prefix = prefix;
    this.family = family;
    this.#random = new Random(`${seed} ${prefix}`);
    this.#isCareful = this.#random.oneIn(3);
    this.#names = Array.from({ length: this.#isCareful ? OBJECTS : OBJECTS - 1 }, (_, at) => `${prefix}-object${at}`);
    this.#home = stacks[0];
    for (const stack of stacks) {
      this.#authors.set(stack, new Author(family, this.#random, this.#names, () => this.#unique(), this.#isCareful));
      this.holders.set(stack, []);
    }
  }

  /** Now and then, someone makes, edits or removes an object, or makes it again. */
  async meddle(agent: Agent): Promise<void> {
    if (this.#isCareful || !this.#random.oneIn(4)) return;
    const [name, text] = [this.#random.pick(this.#names), this.#unique()];
    const found = this.objects.find((object) => object.name === name);
    const action = found ? this.#random.pick(["edit", "remove", "make again"]) : "make";
    this.steps.push(`by hand: ${action} ${name}`);
    if (found && action !== "edit") await this.family.remove(agent, name, found.id);
    if (action !== "remove") await this.family.make(agent, name, text, action === "edit" ? found : undefined);
  }

  /** Changes the program, and chooses what the command is to replace and to leave out. */
  prepare(
    stack: Stack,
    { verb, refreshes, isPartial, stops }: Command,
    cluster: number,
    defaultProvider: string,
  ): void {
    const [author, random] = [this.#authors.get(stack), this.#random];
    if (verb === "up" && (!this.#isCareful || stack === this.#home)) author.change(this.objects);
    const all = this.holders.get(stack);
    const here = all.filter((holder) => holder.cluster === cluster);
    let program = verb === "destroy" ? [] : author.resources;
    // With --run-program, Pulumi 3.277 panics at an alias for a resource that waits for its replacement.
    if (refreshes === "the program")
      program = program.map((one) => (holderOf(one, all)?.pendingReplacement ? { ...one, aliases: [] } : one));
    const isRefreshed = (holder: Holder) =>
      refreshes === "the state" || (refreshes && program.some((resource) => holderOf(resource, here) === holder));
    const holders = here.map((holder) => (isRefreshed(holder) ? this.#refreshed(holder) : holder));
    // With --run-program, a delete heeds the program's new options too.
    for (const resource of refreshes === "the program" ? program : []) {
      const { retainOnDelete, link } = resource;
      const options = {
        ...(retainOnDelete && { retainOnDelete }),
        ...(link && link !== "dependsOn" && { [link]: "new" }),
      };
      Object.assign(holderOf(resource, holders) ?? {}, options);
    }
    // Under --continue-on-error, Pulumi 3.277 waits for ever if the delete that comes before a replacement fails.
    const mayFail = stops !== "at the first error" && this.#mayRefuseDelete(program, holders);
    // It also deletes what `replaceWith` and `deletedWith` take along without loading its provider.
    const lacksProvider = (one: Holder) =>
      (one.replaceWith || one.deletedWith) &&
      !one.provider.includes("::own::") &&
      all.some(({ provider }) => provider !== one.provider);
    // And it saves such a resource twice, if the program has dropped the option and registers both at once.
    const isUnlinked = all.some((one) => one.replaceWith || one.deletedWith) && program[1] && !program[1].link;
    if (mayFail || isUnlinked || [...all, ...holders].some(lacksProvider))
      program = program.map((resource) => ({ ...resource, deleteBeforeReplace: false }));

    // The engine refuses to leave out one of two resources that refer to each other.
    const hasLinks =
      program.some(({ link }) => link) || all.some((one) => one.dependencies || one.deletedWith || one.replaceWith);
    const skips = () => isPartial && !hasLinks && random.oneIn(2);
    // It also refuses to leave out a resource that changes its provider.
    const keepsProvider = (resource: Resource) =>
      holderOf(resource, all)?.provider.includes(`::${resource.hasOwnProvider ? "own" : defaultProvider}::`) ?? true;
    const removed = all.filter((holder) => !program.some((resource) => holderOf(resource, all) === holder));
    const skipped = [
      ...program
        .filter(keepsProvider)
        .filter(skips)
        .flatMap(({ name, aliases }) => [name, ...aliases]),
      ...removed.map(({ urn }) => nameIn(urn)).filter((name) => !program.some((one) => one.name === name) && skips()),
    ];
    const mayReplace = ({ name }: Resource) =>
      !refreshes && !skipped.includes(name) && holders.some((holder) => isLive(holder) && nameIn(holder.urn) === name);
    const replaced = program.filter((resource) => mayReplace(resource) && random.oneIn(8)).map(({ name }) => name);
    const { family, objects, stamps } = this;
    const otherHolders = [...this.holders].flatMap(([other, entries]) => (other === stack ? [] : entries));
    this.start = { family, stack, program, holders, otherHolders, objects, stamps, replaced, skipped };
    this.#succeeded = new Set();
    // With --run-program, it waits for ever for the refresh of a resource whose dependency has failed.
    this.#isReversed = refreshes === "the program" && hasLinks && !isHonest(this.start);
    if (this.#isReversed)
      this.start.program = program.map((resource) => ({ ...resource, link: undefined, deleteBeforeReplace: false }));
  }

  /** The URNs of the program's and the state's resources whose names pass a test. */
  urns(test: (name: string) => boolean): string[] {
    const { stack, program } = this.start;
    const declared = program.map(({ type, name }) => stack.urnOf(this.#token(type), name));
    const all = new Set([...declared, ...this.holders.get(stack).map(({ urn }) => urn)]);
    return [...all].filter((urn) => test(nameIn(urn)));
  }

  /** As an SDK does, it registers a resource only after the one that it refers to. */
  async register(register: Register, common: Partial<Registration>, ownProvider: string): Promise<void> {
    const { stack, program } = this.start;
    const send = async ({ object, text, adopt, link, hasOwnProvider, ...resource }: Resource, other?: string) => {
      const type = this.#token(resource.type);
      const { urn, hasSucceeded } = await register({
        ...common,
        ...resource,
        type,
        inputs: { ...this.family.types[resource.type](object, text), ...(adopt && { adopt }) },
        aliases: resource.aliases.map((name) => stack.urnOf(type, name)),
        provider: hasOwnProvider ? ownProvider : undefined,
        ...(link && { [link]: other }),
      });
      if (hasSucceeded) this.#succeeded.add(resource.name);
      return urn || stack.urnOf(type, resource.name);
    };
    this.isWaiting = true;
    if (this.#isReversed) for (const resource of program.toReversed()) await send(resource);
    else if (program[1]?.link) await send(program[1], await send(program[0]));
    else await Promise.all(program.map((resource) => send(resource)));
    this.isWaiting = false;
  }

  pendingSteps(): string {
    const { holders, objects } = this.start;
    return [...this.steps, describe("unfinished", this.start, { holders, objects, errors: [] })].join("\n  ");
  }

  /** Takes in what a command has left, and judges it. */
  finish(title: string, entries: Entry[], result: Pick<End, "errors" | "isComplete">, cluster: number): void {
    const { start, objects } = this;
    this.#commands++;
    const holders = entries.map((entry) => this.#holderFrom(entry, cluster));
    const current = holders.filter((holder) => holder.cluster === cluster);
    const end = { ...result, holders: current, objects, succeeded: this.#succeeded };
    this.steps.push(describe(title, start, end));
    if (this.faults.length === 0) {
      this.faults = faultsOf(start, end);
      if (this.faults.length > 0) this.steps.push(...this.faults.map((fault) => `FAULT: ${fault}`));
    }
    if (this.family.isJob) this.stamps = this.#stampsAfter(end);
    for (const holder of current) {
      const stamp = this.stamps.get(holder.held?.id);
      if (stamp?.created === holder.created) holder.tookAt = Math.max(holder.tookAt, stamp.at);
    }
    this.holders.set(start.stack, holders);
  }

  /** Goes back to an earlier state. The stamps that were written since name resources that the stack has never had. */
  forget(stack: Stack, holders: Holder[]): void {
    const left = this.holders.get(stack);
    // A delete that leaves its job to another resource writes a stamp too.
    const handedOver = this.start.holders
      .filter(({ created }) => !left.some((one) => one.created === created))
      .filter(({ object }) => [...left, ...this.start.program].some((one) => one.object === object))
      .map(({ held }) => held?.id);
    this.holders.set(stack, holders);
    for (const [id, stamp] of this.stamps)
      if (stamp !== this.start.stamps.get(id) || handedOver.includes(id)) stamp.isLost = true;
  }

  /** Gives the URNs for `pulumi state move`, if this history is to have one. */
  move(from: Stack, to: Stack): string[] {
    const [moved, there] = [this.holders.get(from), this.holders.get(to)];
    // Pulumi 3.277 leaves the old stack's URNs in `replaceWith`, and then refuses its own result.
    const canMove = moved.every((holder) => isLive(holder) && !holder.replaceWith);
    if (moved.length === 0 || there.length > 0 || !canMove || this.#random.oneIn(3)) return [];
    this.steps.push(`state move from ${from.title} to ${to.title}`);
    this.#authors.get(to).takeOver(this.#authors.get(from));
    this.#home = to;
    this.holders.set(from, []);
    this.holders.set(
      to,
      moved.map((holder) => ({ ...holder, urn: to.urnOf(holder.type, nameIn(holder.urn)) })),
    );
    return moved.map(({ urn }) => urn);
  }

  #unique = () => `${this.prefix}-${++this.#count}`;
  #token = (type: string) => tokenOf({ name: this.family.product }, type);

  #objectOf({ id, object }: Pick<Holder, "id" | "object">): Stored | undefined {
    return this.objects.find((each) => (this.family.isKnownById ? each.id === id : each.name === object));
  }

  #mayRefuseDelete(program: Resource[], holders: Holder[]): boolean {
    const isWanted = (holder: Holder) => (resource: Resource) =>
      resource.object === holder.object && holderOf(resource, holders)?.held?.id !== this.#objectOf(holder)?.id;
    return holders.some((holder) => {
      const found = this.#objectOf(holder);
      const others = program.filter((resource) => holderOf(resource, holders) !== holder);
      const mayGoFirst = others.length < program.length || holder.replaceWith || holder.deletedWith;
      return mayGoFirst && (found?.id !== holder.held?.id || !found || others.some(isWanted(holder)));
    });
  }

  /** A refresh accepts whatever has the name. */
  #refreshed(holder: Holder): Holder {
    const found = holder.pendingReplacement ? undefined : this.#objectOf(holder);
    if (!found) return { ...holder };
    return { ...holder, object: found.name, held: found, tookAt: found.id === holder.held?.id ? holder.tookAt : 0 };
  }

  #holderFrom(entry: Entry, cluster: number): Holder {
    const { holders, stack, program } = this.start;
    const before = [...holders, ...this.holders.get(stack)].find(({ created }) => created === entry.created);
    const object = new RegExp(`${this.prefix}-object\\d`).exec(JSON.stringify(entry.inputs))?.[0] ?? before?.object;
    const resource = program.find(({ name }) => name === nameIn(entry.urn));
    const old = resource && holderOf(resource, holders);
    const replacedIds = before?.replacedIds ?? (old ? [...old.replacedIds, old.held?.id ?? old.hadId] : []);
    const tookAt = before?.tookAt ?? this.#commands;
    const holder = { ...entry, object, cluster: before?.cluster ?? cluster, tookAt, replacedIds };
    if (entry.pendingReplacement) return { ...holder, hadId: before?.held?.id ?? before?.hadId };
    const isDone = !entry.delete && this.#succeeded.has(resource?.name);
    if (before && !(isDone && entry.modified !== before.modified)) return { ...holder, held: before.held };
    const found = this.#objectOf(holder);
    return { ...holder, held: found ? { id: found.id, text: isDone ? resource.text : undefined } : before?.held };
  }

  #stampsAfter({ holders, objects }: End): Map<unknown, Stamp> {
    const { stack, program, holders: former, objects: found } = this.start;
    const stamps = new Map(this.stamps);
    for (const { id, name, text, version } of objects) {
      const keepers = holders.filter(({ held }) => held?.id === id);
      const isDeleted = (one: Holder) =>
        !one.retainOnDelete && !one.deletedWith && !holders.some(({ created }) => created === one.created);
      const isHandedOver =
        stamps.get(id)?.stack === stack && former.some((one) => one.held?.id === id && isDeleted(one));
      // An import leaves no stamp. An update that follows it, or the delete of its former resource, renews one.
      const isImported = ({ urn, created, modified }: Holder) =>
        !(stamps.has(id) && (created !== modified || isHandedOver)) &&
        program.some((one) => one.import && one.name === nameIn(urn));
      const hadIt = ({ created }: Holder) => former.some((one) => one.created === created && one.held?.id === id);
      const taker = keepers.find((keeper) => !hadIt(keeper) && !isImported(keeper));
      const isWritten = !found.some((was) => was.id === id && was.version === version);
      const writers = program.filter(({ object }) => object === name).map((one) => holderOf(one, keepers));
      const { created } = writers[0] ?? taker ?? keepers[0] ?? {};
      const isCertain = writers.length === 1 && !!writers[0];
      if (taker || isWritten) stamps.set(id, { stack, text, created, at: this.#commands, isCertain });
    }
    return stamps;
  }
}

function describe(title: string, start: Start, end: Omit<End, "succeeded">): string {
  const { program, stack, replaced, skipped } = start;
  const flags = (values: object) =>
    Object.entries(values)
      .filter(([, value]) => value && String(value))
      .map(([key, value]) => (value === true ? key : `${key}=${value}`))
      .join(" ");
  const entry = ({ urn, object, held, ...rest }: Holder) =>
    `${nameIn(urn)} ${flags({ object, holds: held?.id, delete: rest.delete, pending: rest.pendingReplacement })}`;
  return [
    `${stack.title}: ${title} ${flags({ replaced, skipped, honest: isHonest(start), stoppedEarly: !end.isComplete })}`,
    ...program.map(({ type, name, ...rest }) => `program: ${type} ${name} ${flags(rest)}`),
    ...end.errors.map((error) => error.split("\n")[0]),
    `state: ${end.holders.map(entry).join("; ")}`,
    `server: ${end.objects.map(({ name, ...rest }) => `${name} ${flags(rest)}`).join("; ")}`,
  ].join("\n    ");
}
