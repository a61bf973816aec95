/** What the resources of one run own. A run has a plugin process for each provider, and they all see the same claims. */
import { setTimeout as sleep } from "node:timers/promises";
import type { LiveCluster } from "../../model/cluster.ts";
import type { ClaimsFile } from "./claims-file.ts";

/** Where some objects are. What is not known yet is left out, and matches anything. */
export interface Where {
  /** A global object has no region. */
  region?: string;
  cluster?: LiveCluster & { region?: string; regions: string[] };
}

/** What a resource's state held when the run began. */
export interface RecordedObjects extends Where {
  names: string[];
  generation: string;
  createIndexes?: string[];
  replaced?: string[];
}

export interface Claim extends Where {
  urn: string;
  /** The generation that holds the objects. There is none while they are still to be created. */
  generation?: string;
  /** What the resource owns when this run is done with it. */
  wants: string[];
  had?: RecordedObjects;
  /** The generation that the engine showed to Check. After a rename with an alias, its delete has another URN. */
  succeeds?: string;
  /** The objects that the resource wanted and does not have, because its write failed. */
  missed?: string[];
  /** The names that the resource only announces, and does not own. */
  provides?: string[];
  /** A preview of its write made the claim. In an update, the engine previews only a write that it skips. */
  isPreviewed?: boolean;
  /** The engine has asked to delete this generation. */
  isDeleted?: true;
  /** `refreshed` says only what its state holds, since the program may no longer have it. */
  stage?: "refreshed" | "removing" | "created";
}

export interface Match {
  claim: Claim;
  isWanted: boolean;
  wasHad: boolean;
  isMissed: boolean;
}

/** A claim that is made or withdrawn, a fact, or the news of a write. */
type Line = { key: string; claim?: Claim } | { fact: string } | "write" | "ready";

const POLL_MILLISECONDS = 40;
const JOIN_MILLISECONDS = 30_000;

export class Claims {
  /** Counts the claims that were seen, to tell when a run has stopped making them. */
  count = 0;
  /** Counts the creates, updates and deletes that were seen to end, well or not. */
  writes = 0;
  readonly removing = new Set<Claim>();
  readonly #latest = new Map<string, Claim>();
  readonly #ownKeys = new Set<string>();
  readonly #facts = new Set<string>();
  /** Most runs never ask by name, so the index is filled on demand. */
  readonly #unindexed = new Set<string>();
  readonly #byName = new Map<string, (Match & { key: string })[]>();
  readonly #file: ClaimsFile | undefined;
  readonly #readyPeers = new Set<string>();
  #poll: NodeJS.Timeout | undefined;
  #isShared = false;

  /** There is no file when there is no other process, as in the `steppe` command. */
  constructor(file?: ClaimsFile) {
    this.#file = file;
  }

  /** Returns once every other provider of this package has given its claims, and so knows to look for this one's. */
  async join(signal: AbortSignal): Promise<void> {
    const file = this.#file;
    if (!file?.open()) return;
    const earlier = file.siblings();
    if (earlier.length === 0) {
      this.#poll = setInterval(() => this.#shareIfJoined(file), POLL_MILLISECONDS).unref();
      return;
    }
    this.#share(file);
    const isAwaited = (peer: string) => earlier.includes(peer) && !this.#readyPeers.has(peer);
    for (const deadline = Date.now() + JOIN_MILLISECONDS; file.peers().some(isAwaited); this.refresh()) {
      if (Date.now() > deadline) throw new Error("another provider of this run does not say what its resources own");
      await sleep(POLL_MILLISECONDS / 4, undefined, { signal });
    }
  }

  /** The last claim that this process made under this key. */
  get(key: string): Claim | undefined {
    return this.#latest.get(key);
  }

  /** Makes a claim, or withdraws it. */
  set(key: string, claim: Claim | undefined): void {
    if (!claim && !this.#latest.has(key)) return;
    this.#ownKeys.add(key);
    this.#publish({ key, claim });
  }

  note(fact: string): void {
    if (!this.#facts.has(fact)) this.#publish({ fact });
  }

  isNoted(fact: string): boolean {
    return this.#facts.has(fact);
  }

  noteWrite(): void {
    this.#publish("write");
  }

  /** Reads what the other processes have claimed since the last call. */
  refresh(): void {
    if (!this.#isShared || !this.#file) return;
    for (const peer of this.#file.peers()) for (const line of this.#file.read<Line>(peer)) this.#take(line, peer);
  }

  about(name: string): Match[] {
    for (const key of this.#unindexed) this.#index(key);
    this.#unindexed.clear();
    return this.#byName.get(name)?.filter(({ key, claim }) => this.#latest.get(key) === claim) ?? [];
  }

  all(): Iterable<Claim> {
    return this.#latest.values();
  }

  close(): void {
    clearInterval(this.#poll);
    this.#file?.close();
  }

  #shareIfJoined(file: ClaimsFile): void {
    try {
      if (file.peers().length > 0) this.#share(file);
    } catch {
      // The process that joined meets the same fault, and reports it.
    }
  }

  #share(file: ClaimsFile): void {
    const claims = Array.from(this.#ownKeys, (key) => ({ key, claim: this.#latest.get(key) }));
    file.append([...claims, ...Array.from(this.#facts, (fact) => ({ fact })), "ready"] satisfies Line[]);
    clearInterval(this.#poll);
    this.#isShared = true;
  }

  #publish(line: Line): void {
    this.#take(line);
    if (this.#isShared) this.#file?.append([line]);
  }

  #take(line: Line, peer?: string): void {
    if (line === "write") return void this.writes++;
    if (line === "ready") return void this.#readyPeers.add(peer ?? "");
    if ("fact" in line) return void this.#facts.add(line.fact);
    const [key, { claim }] = [peer ? `${peer} ${line.key}` : line.key, line];
    const earlier = this.#latest.get(key);
    if (earlier) this.removing.delete(earlier);
    if (claim?.stage === "removing") this.removing.add(claim);
    if (claim) this.#latest.set(key, claim);
    else this.#latest.delete(key);
    this.#unindexed.add(key);
    this.count++;
  }

  #index(key: string): void {
    const claim = this.#latest.get(key);
    if (!claim) return;
    const [wanted, had, missed] = [new Set(claim.wants), new Set(claim.had?.names), new Set(claim.missed)];
    for (const name of new Set([...wanted, ...had, ...missed])) {
      const matches = this.#byName.get(name) ?? [];
      matches.push({ key, claim, isWanted: wanted.has(name), wasHad: had.has(name), isMissed: missed.has(name) });
      this.#byName.set(name, matches);
    }
  }
}
