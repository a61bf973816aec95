/** Applies the rules of `docs/ownership.md` to one call about one resource. */
import { randomInt, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { compareClusters } from "../../model/cluster.ts";
import type { Operation } from "../../model/context.ts";
import {
  type Existing,
  isUuid,
  type Keeper,
  type Obstacle,
  type OwnedParts,
  type Ownership,
  type StackIdentity,
} from "../../model/ownership.ts";
import { type PartsPlan, planParts } from "../../model/parts.ts";
import { stackNameIn } from "../../model/urn.ts";
import type { StateRecord } from "../state/record.ts";
import type { Claim, Claims, Match, RecordedObjects, Where } from "./claims.ts";
import { adoptionOf, FAILED_TAKER, NOT_REFRESHED, recreationOf, refusalOf } from "./messages.ts";
import type { Run } from "./run.ts";

/** The engine checks a program's resources within moments of each other, unless one waits for another. */
const QUIET_MILLISECONDS = 200;
const MOST_PAUSES = 25;

export class OwnershipRules implements Ownership {
  readonly record: StateRecord;
  /** Where the resource's objects are, for comparing claims. */
  where: Where = {};
  adopts = false;
  isRefresh = false;
  readonly #run: Run;
  readonly #claims: Claims;
  readonly #urn: string;
  readonly #operation: Operation;
  #recorded: ReadonlySet<string> | undefined;
  /** The key of the claim that this call makes. */
  #key: string;
  #isDelete = false;

  constructor(run: Run, urn: string, record: StateRecord, operation: Operation) {
    this.record = record;
    this.#run = run;
    this.#claims = run.claims;
    this.#urn = urn;
    this.#key = urn;
    this.#operation = operation;
    run.noteProvider(record.stack);
  }

  get stack(): StackIdentity {
    return { name: stackNameIn(this.#urn), id: this.record.stack ?? this.#run.providerId };
  }

  isThisStack({ name, id }: StackIdentity): boolean {
    // `pulumi state move` copies a provider to another stack, ID and all.
    return name === stackNameIn(this.#urn) && this.#run.hasProvider(id);
  }

  get generation(): string {
    return this.record.generation ?? "";
  }

  isThisResource(generation: string): boolean {
    return [this.generation, this.earlier?.had?.generation].includes(generation);
  }

  /** Gives a new resource its identity, or completes one from the bridged providers or an earlier release. */
  identify(): void {
    this.record.generation ||= randomUUID();
    this.record.stack ??= this.#run.providerId;
  }

  /** Tells the delete that follows a move to another cluster, whichever provider gets it, to delete nothing. */
  leaveBehind(): void {
    this.#claims.note(`left behind ${this.#urn} ${this.generation}`);
  }

  get isLeftBehind(): boolean {
    this.#claims.refresh();
    return this.#claims.isNoted(`left behind ${this.#urn} ${this.generation}`);
  }

  /** The claim that the engine's earlier calls about this resource left. */
  get earlier(): Claim | undefined {
    return this.#claims.get(this.#key);
  }

  /** Whether the engine has checked new inputs under this URN, and nothing holds their objects yet. */
  get isChecked(): boolean {
    return this.earlier !== undefined && this.earlier.generation === undefined;
  }

  /** Whether the replacement of this resource, with any of these names, waits for this delete. */
  isDeletedFirst(names: string[]): boolean {
    this.#claims.refresh();
    return (
      this.isChecked || names.some((name) => this.#claims.about(name).some(({ claim }) => this.#isSuccessor(claim)))
    );
  }

  /** Objects as the state records them. */
  had(names: string[], id: string): RecordedObjects {
    const { createIndexes = isUuid(id) ? [id] : undefined, replaced } = this.record;
    return { ...this.where, names, generation: this.generation, createIndexes, replaced };
  }

  claim(wants: string[], rest: Omit<Claim, "urn" | "wants">): void {
    this.#claims.set(`refreshed ${this.generation}`, undefined);
    const known = { ...this.where, provides: this.earlier?.provides, isPreviewed: this.#operation.isPreview };
    this.#claims.set(this.#key, { ...known, urn: this.#urn, wants, ...rest });
  }

  want(names: string[]): void {
    const claim = this.earlier;
    const wants = [...new Set([...(claim?.wants ?? []), ...names])];
    if (claim && wants.length > claim.wants.length) this.#claims.set(this.#key, { ...claim, wants });
  }

  /** Says what a refreshed resource holds, until the engine shows what becomes of it. */
  claimAsRefreshed(wants: string[]): void {
    const { generation } = this;
    this.#claims.set(`refreshed ${generation}`, {
      ...this.where,
      urn: this.#urn,
      wants,
      generation,
      stage: "refreshed",
    });
  }

  /** After a failed write, the resource has what its state had and what it has `reached`, and gives up nothing. */
  claimAsFailed(reached: string[], generation: string | undefined): void {
    const { had, wants = [] } = this.earlier ?? {};
    const held = new Set([...(had?.names ?? []), ...reached]);
    this.claim([...held], { had, generation, missed: wants.filter((name) => !held.has(name)), provides: [] });
  }

  /**
   * Runs a write that may give up objects. One resource can want what another is giving up at that moment. Each claims
   * first and looks second, so either the first skips the removal, or the second waits and then finds it gone.
   */
  async withRemovalLock<T>(work: () => Promise<T>): Promise<T> {
    const claim = this.earlier;
    const wanted = new Set(claim?.wants);
    const isInTheWay = ({ had }: Claim) => had?.names.some((name) => wanted.has(name));
    for (this.#claims.refresh(); [...this.#claims.removing].some(isInTheWay); this.#claims.refresh()) {
      await this.#pause(20);
    }
    if (!claim?.had?.names.some((name) => !wanted.has(name))) return work();
    this.#claims.set(this.#key, { ...claim, stage: "removing" });
    this.#claims.refresh();
    return work().finally(() => this.#claims.set(this.#key, { ...(this.earlier ?? claim), stage: undefined }));
  }

  claimAndWrite<T>(names: string[], work: () => Promise<T>): Promise<T> {
    this.claim(names, { had: this.earlier?.had, generation: this.earlier?.generation });
    return this.withRemovalLock(work);
  }

  /** Runs a delete. A claim under the same URN stays if it is a successor's. */
  claimAndDelete<T>(names: string[], id: string, work: () => Promise<T>): Promise<T> {
    const { generation } = this;
    this.#isDelete = true;
    if (this.earlier?.generation !== generation) this.#key = `${this.#urn} ${generation} ${id}`;
    this.claim([], { generation, had: this.had(names, id), provides: [], isDeleted: true });
    return this.withRemovalLock(work);
  }

  keeperOf(name: string): Keeper | undefined {
    const others = this.#othersAbout(name).filter(({ claim }) => claim.stage !== "refreshed");
    // With deleteBeforeReplace, a replacement has claimed the name already. That claim must not stop the delete.
    const waitsForDelete = ({ claim, wasHad }: Match) =>
      this.#isSuccessor(claim) || (claim.generation === undefined && wasHad);
    // A replacement that fails claims what its predecessor had, although deleteBeforeReplace may have given that up.
    const isGone = ({ claim: { generation } }: Match) =>
      generation && others.some(({ claim }) => claim.isDeleted && claim.generation === generation);
    const keeper = others.find((match) => match.isWanted && !waitsForDelete(match) && !isGone(match))?.claim;
    if (!keeper && others.some(({ isMissed }) => isMissed)) throw new Error(FAILED_TAKER);
    const isBlindReplacement = keeper?.urn === this.#urn && keeper.stage === "created" && !keeper.had;
    return keeper && { generation: keeper.generation, isBlindReplacement };
  }

  isReplacing(name: string, createIndex?: string): boolean {
    const { generation, had } = this.earlier ?? {};
    if (generation !== undefined || !had?.names.includes(name) || !this.#isHere(had)) return false;
    return !createIndex || (had.createIndexes?.includes(createIndex) ?? true);
  }

  async plan(parts: OwnedParts): Promise<PartsPlan & { borrowed: string[] }> {
    const { recorded, wanted, live, namesOf, inspect, isBorrowable, describe, describeRival } = parts;
    if (describeRival)
      await this.#refuseRivals(
        [...wanted.keys()].filter((key) => !recorded.has(key)),
        namesOf,
        describeRival,
      );
    // Deletes come last in a run, but an update can come before the check of a resource that wants one of its parts.
    const isDelete = this.#isDelete;
    const removes = [...live.keys()].some((key) => recorded.has(key) && !wanted.has(key));
    if (removes && !isDelete && !this.#operation.isPreview) await this.awaitClaims();
    const isKept = (name: string) => this.keeperOf(name) !== undefined || (!isDelete && this.#isHeld(name));
    const plan = planParts(parts, (key) => namesOf(key).some(isKept));
    if (!describe) return { ...plan, borrowed: [] };

    const strays = () => (parts.needsEmpty ? plan.unowned.filter((key) => !namesOf(key).some(isKept)) : []);
    await this.awaitClaims(() => this.adopts || strays().length === 0);
    const found = [...plan.inTheWay, ...strays()].map((key) => ({ key, names: namesOf(key), ...inspect?.(key) }));
    const { borrowable = [], needed = [] } = Object.groupBy(found, ({ key }) =>
      isBorrowable?.(key) && !this.adopts ? "borrowable" : "needed",
    );
    await this.assertMayOverwrite(needed, (foreign) => describe(foreign.map(({ key }) => key)));
    const borrowed = () => borrowable.filter((part) => !this.#isOwn(part)).map(({ key }) => key);
    await this.awaitClaims(() => borrowed().length === 0);
    return { ...plan, borrowed: borrowed() };
  }

  async leftToOthers(keys: string[], nameOf: (key: string) => string): Promise<Set<string>> {
    if (!this.isRefresh || keys.length === 0) return new Set();
    // The resources that depend on this one are refreshed only after its update, which would remove their parts.
    const areOthersUnrefreshed = this.#run.hasProgram;
    const held = () => keys.filter((key) => this.#isHeld(nameOf(key)));
    await this.awaitClaims(() => areOthersUnrefreshed || held().length === keys.length);
    if (areOthersUnrefreshed && held().length < keys.length) this.#operation.log.info(NOT_REFRESHED);
    return new Set(areOthersUnrefreshed ? keys : held());
  }

  async assertMayOverwrite<E extends Existing>(found: E[], describe: (foreign: E[]) => Obstacle): Promise<void> {
    const { log, isPreview } = this.#operation;
    const foreignOnes = () => found.filter((object) => !object.isFree && !this.#isOwn(object));
    // Another resource of this run may be about to give them up.
    if (!this.adopts) await this.awaitClaims(() => foreignOnes().length === 0);
    const foreign = foreignOnes();
    if (foreign.length === 0) return;
    const obstacle = describe(foreign);
    if (this.adopts) return log[isPreview ? "warn" : "info"](adoptionOf(obstacle));
    if (!isPreview) throw new Error(refusalOf(obstacle));
    log.warn(`The update will fail, unless it first deletes what is in the way: ${refusalOf(obstacle)}`);
  }

  /** Whether the object is this resource's own, or one that another resource of this run is giving up. */
  #isOwn({ names = [], createIndex }: Existing): boolean {
    const { had } = this.earlier ?? {};
    if (createIndex && had?.replaced?.includes(createIndex) && this.#isHere(had)) return true;
    const matches = names.flatMap((name) => this.#about(name));
    const isKept = matches.some(
      ({ claim, isWanted }) =>
        isWanted && claim.stage !== "refreshed" && claim.urn !== this.#urn && this.#isHere(claim),
    );
    return matches.some(({ claim: { urn, had }, wasHad }) => {
      if (!had || !wasHad || (isKept && urn !== this.#urn) || !this.#isHere(had)) return false;
      return !createIndex || (had.createIndexes?.includes(createIndex) ?? true);
    });
  }

  get createIndexes(): ReadonlySet<string> | undefined {
    this.#recorded ??= this.record.createIndexes && new Set(this.record.createIndexes);
    return this.#recorded;
  }

  isRecorded(createIndex: string): boolean {
    return this.createIndexes?.has(createIndex) ?? true;
  }

  reportRecreated(what: string): void {
    const { fact, advice } = recreationOf(what);
    if (!this.isRefresh) throw new Error(`${fact}. ${advice}`);
    this.#operation.log.warn(`This resource now manages what it found, but ${fact}.`);
  }

  async awaitClaims(isEnough = () => false): Promise<void> {
    this.#claims.refresh();
    for (let pauses = 0, seen = -1; pauses < MOST_PAUSES && seen < this.#claims.count && !isEnough(); pauses++) {
      seen = this.#claims.count;
      await this.#pause(QUIET_MILLISECONDS);
      this.#claims.refresh();
    }
  }

  namesInRun(prefix: string): string[] {
    this.#claims.refresh();
    const others = [...this.#claims.all()].filter(({ urn, stage }) => urn !== this.#urn && stage !== "refreshed");
    return others.flatMap(({ wants, provides = [] }) =>
      wants.concat(provides).filter((name) => name.startsWith(prefix)),
    );
  }

  /** Each process claims first and looks second, so two that collide can both lose, but never both win. */
  tryLock(name: string): (() => void) | undefined {
    const [key, lock] = [randomUUID(), `lock ${name}`];
    const unlock = () => this.#claims.set(key, undefined);
    this.#claims.set(key, { urn: key, wants: [lock] });
    this.#claims.refresh();
    if (this.#claims.about(lock).length === 1) return unlock;
    unlock();
    return undefined;
  }

  /** Most APIs have no check-and-set, so two resources that create one object would both find that it is not there. */
  async withCreateLock<T>(name: string | undefined, work: () => Promise<T>): Promise<T> {
    if (name === undefined) return work();
    for (;;) {
      const unlock = this.tryLock(`${this.where.region} ${name}`);
      if (unlock) return work().finally(unlock);
      // Two processes that have both lost must not try again together.
      await this.#pause(randomInt(5, 40));
    }
  }

  /** Whether the claim is that of this resource's replacement, which is still to be created. */
  #isSuccessor({ urn, generation, succeeds }: Claim): boolean {
    return generation === undefined && (urn === this.#urn || succeeds === this.generation);
  }

  /** A write that the engine has skipped, since a dependency failed, counts as one that failed. */
  #about(name: string): Match[] {
    return this.#claims.about(name).map((match) => {
      const { claim, isWanted, wasHad } = match;
      if (!claim.isPreviewed || this.#operation.isPreview) return match;
      const unwritten = { ...claim, generation: claim.had?.generation };
      return { claim: unwritten, wasHad, isWanted: wasHad, isMissed: isWanted && !wasHad };
    });
  }

  /** The claims of all other resources about this name in this place, a successor's and a predecessor's among them. */
  #othersAbout(name: string): Match[] {
    const isOwn = (claim: Claim) =>
      claim === this.earlier || (claim.urn === this.#urn && claim.generation === this.generation);
    return this.#about(name).filter(({ claim }) => !isOwn(claim) && this.#isHere(claim));
  }

  /** Whether the state of another resource has this part, as far as a refresh in this run has shown. */
  #isHeld(name: string): boolean {
    return this.#othersAbout(name).some(
      ({ claim }) => claim.stage === "refreshed" && claim.generation !== this.generation,
    );
  }

  async #refuseRivals(keys: string[], namesOf: OwnedParts["namesOf"], describe: (key: string) => string) {
    // A claim that has no cluster yet may be about another datacenter. That resource's own write will find this claim.
    const isRival = ({ claim, isWanted }: Match) =>
      isWanted && claim.cluster && claim.stage !== "refreshed" && claim.urn !== this.#urn;
    const contested = () => keys.find((key) => namesOf(key).some((name) => this.#othersAbout(name).some(isRival)));
    await this.awaitClaims(() => contested() === undefined);
    const key = contested();
    if (key !== undefined) throw new Error(describe(key));
  }

  #isHere({ region, cluster }: Where): boolean {
    const here = this.where;
    if (region && here.region && region !== here.region) return false;
    if (!cluster || !here.cluster || cluster === here.cluster) return true;
    // Each region of Nomad has keys and servers of its own.
    if (cluster.region !== here.cluster.region && !cluster.id)
      return cluster.regions.includes(here.cluster.region ?? "");
    return [compareClusters(cluster, here.cluster), compareClusters(here.cluster, cluster)].includes("same");
  }

  async #pause(milliseconds: number): Promise<void> {
    await sleep(milliseconds);
    this.#operation.signal.throwIfAborted();
  }
}
