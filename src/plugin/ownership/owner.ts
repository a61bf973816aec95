/** Applies the rules of `docs/ownership.md` to one call about one resource. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Operation } from "../../model/context.ts";
import { type Existing, isUuid, type Ownership } from "../../model/ownership.ts";
import type { Claim, Claims, Objects } from "./claims.ts";
import type { OwnershipRecord } from "./record.ts";

/** The engine checks a program's resources within moments of each other, unless one waits for another. */
const QUIET_MILLISECONDS = 200;
const MOST_PAUSES = 25;

export class Owner implements Ownership {
  readonly record: OwnershipRecord;
  /** Where the resource's objects are, for comparing claims. */
  where: Omit<Objects, "names"> = {};
  adopts = false;
  isRefresh = false;
  readonly #claims: Claims;
  readonly #urn: string;
  readonly #operation: Operation;
  #recorded: ReadonlySet<string> | undefined;

  constructor(claims: Claims, urn: string, record: OwnershipRecord, operation: Operation) {
    this.record = record;
    this.#claims = claims;
    this.#urn = urn;
    this.#operation = operation;
  }

  /** The claim that the engine's earlier calls about this resource left. */
  get earlier(): Claim | undefined {
    return this.#claims.get(this.#urn);
  }

  /** Objects as the state records them. */
  had(names: string[], id: string): Claim["had"] {
    const { createIndexes = isUuid(id) ? [id] : undefined, replaced } = this.record;
    return { ...this.where, names, createIndexes, replaced };
  }

  claim(names: string[], rest: Pick<Claim, "generation" | "had">): void {
    this.#claims.set(this.#urn, { urn: this.#urn, wants: { ...this.where, names }, ...rest });
  }

  /**
   * Runs a write that may give up objects. One resource can want what another is giving up at that moment. Each claims
   * first and looks second, so either the one spares the object, or the other waits and then finds it gone.
   */
  async writing<T>(work: () => Promise<T>, key = this.#urn): Promise<T> {
    const claim = this.#claims.get(key);
    const wanted = new Set(claim?.wants.names);
    const isInTheWay = ({ had }: Claim) => had?.names.some((name) => wanted.has(name));
    for (this.#claims.refresh(); [...this.#claims.removing].some(isInTheWay); this.#claims.refresh()) {
      await this.#pause(20);
    }
    if (!claim?.had?.names.some((name) => !wanted.has(name))) return work();
    this.#claims.set(key, { ...claim, isRemoving: true });
    this.#claims.refresh();
    return work().finally(() => this.#claims.set(key, claim));
  }

  owning<T>(names: string[], work: () => Promise<T>): Promise<T> {
    this.claim(names, { had: this.earlier?.had, generation: this.earlier?.generation });
    return this.writing(work);
  }

  /** Runs a delete. A claim under the same URN stays if it is a successor's. */
  deleting<T>(names: string[], id: string, work: () => Promise<T>): Promise<T> {
    const { generation } = this.record;
    const key = this.earlier?.generation === generation ? this.#urn : `${this.#urn} ${generation} ${id}`;
    this.#claims.set(key, { urn: this.#urn, generation, wants: { names: [] }, had: this.had(names, id) });
    return this.writing(work, key);
  }

  isClaimed(name: string): boolean {
    return this.#claims.about(name).some(({ claim, isWanted, wasHad }) => {
      if (!isWanted || !this.#isHere(claim.wants)) return false;
      const isOwn = claim.urn === this.#urn;
      // A replacement that has not been created yet is waiting for this very delete.
      if (claim.generation === undefined) return !isOwn && !wasHad;
      return !isOwn || claim.generation !== this.record.generation;
    });
  }

  async awaitClaims(isEnough = () => false): Promise<void> {
    for (let pauses = 0, seen = -1; pauses < MOST_PAUSES && seen < this.#claims.count && !isEnough(); pauses++) {
      seen = this.#claims.count;
      await this.#pause(QUIET_MILLISECONDS);
      this.#claims.refresh();
    }
  }

  tryLock(name: string): (() => void) | undefined {
    return this.#claims.tryLock(name);
  }

  async take<E extends Existing>(
    found: E[],
    describe: (foreign: E[]) => { what: string; importId: string; changes?: string[] },
  ): Promise<void> {
    const { log, isPreview } = this.#operation;
    const foreignOnes = () => found.filter((object) => !this.#mayOverwrite(object));
    // Another resource of this run may be about to give them up.
    if (!this.adopts) await this.awaitClaims(() => foreignOnes().length === 0);
    const foreign = foreignOnes();
    if (foreign.length === 0) return;
    const { what, importId, changes = [] } = describe(foreign);
    if (this.adopts) {
      const overwritten = changes.length > 0 ? `, and overwrites ${changes.join(", ")}` : "";
      return log[isPreview ? "warn" : "info"](`adopt is set, so this resource takes over ${what}${overwritten}.`);
    }
    const refusal = refusalOf(what, importId);
    if (!isPreview) throw new Error(refusal);
    log.warn(`The update will fail, unless it first deletes what is in the way: ${refusal}`);
  }

  get createIndexes(): ReadonlySet<string> | undefined {
    this.#recorded ??= this.record.createIndexes && new Set(this.record.createIndexes);
    return this.#recorded;
  }

  isRecorded(createIndex: string): boolean {
    return this.createIndexes?.has(createIndex) ?? true;
  }

  reportRemade(what: string): void {
    const fact = `the server's ${what} is not the one that this stack made: either this is another cluster, or it was deleted and made again`;
    if (this.isRefresh) this.#operation.log.warn(`This resource now manages what it found, but ${fact}.`);
    else throw new Error(`${fact}. ${REMADE_ADVICE}`);
  }

  /** Whether the cluster has none of the servers that the state records. */
  get hasOtherServers(): boolean {
    return !this.#isHere({ names: [], servers: this.record.servers });
  }

  /** Fails because the object may live on where it was made. A refresh only warns. */
  reportOtherCluster(what: string): void {
    const fact = `the server lacks ${what}, and this may be another cluster: it has none of the servers that held the object (${this.record.servers?.join(", ")})`;
    if (this.isRefresh) this.#operation.log.warn(`This resource leaves the state, since ${fact}.`);
    else throw new Error(`${fact}. Check the provider's address. If it is right, run \`pulumi refresh\`.`);
  }

  /** Whether the object is this resource's own, or one that another resource of this run is giving up. */
  #mayOverwrite({ names = [], createIndex, isFree }: Existing): boolean {
    if (isFree) return true;
    const { had } = this.earlier ?? {};
    if (createIndex && had?.replaced?.includes(createIndex) && this.#isHere(had)) return true;
    const matches = names.flatMap((name) => this.#claims.about(name));
    const isKept = matches.some(
      ({ claim, isWanted }) => isWanted && claim.urn !== this.#urn && this.#isHere(claim.wants),
    );
    return matches.some(({ claim: { urn, had }, wasHad }) => {
      if (!had || !wasHad || (isKept && urn !== this.#urn) || !this.#isHere(had)) return false;
      return !createIndex || (had.createIndexes?.includes(createIndex) ?? true);
    });
  }

  #isHere({ region, servers }: Objects): boolean {
    const { where } = this;
    if (region && where.region && region !== where.region) return false;
    return !servers || !where.servers || servers.some((server) => where.servers?.includes(server));
  }

  async #pause(milliseconds: number): Promise<void> {
    await sleep(milliseconds);
    this.#operation.signal.throwIfAborted();
  }
}

const REMADE_ADVICE =
  "Check the provider's address. To manage it all the same, run `pulumi refresh`; to leave it alone, run `pulumi state delete`.";

const refusalOf = (what: string, importId: string) =>
  [
    `the server already has ${what}, which this resource did not make.`,
    "  * If the resource was renamed, give it the option `aliases` with its old name.",
    "  * If it is being replaced by force, give it the option `deleteBeforeReplace`.",
    "  * To take it over and overwrite it, set `adopt`, on the resource or on the provider.",
    `  * To take it over as it is, use \`pulumi import\`, with the ID ${importId}`,
  ].join("\n");
