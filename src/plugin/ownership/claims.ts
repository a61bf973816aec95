/**
 * What the resources of one run own. A run can have several plugin processes, for explicit providers or for two SDK
 * versions, so each appends its claims to a private file that the others read.
 */
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Some objects, by name. What is not known of their place is left out. */
export interface Objects {
  names: string[];
  region?: string;
  servers?: string[];
  createIndexes?: string[];
}

export interface Claim {
  urn: string;
  /** The generation that holds the objects. There is none while they are still to be created. */
  generation?: string;
  /** What the resource owns when this run is done with it. */
  wants: Objects;
  /** What its state held when the run began. */
  had?: Objects & { replaced?: string[] };
  /** It is removing what it had and no longer wants. */
  isRemoving?: boolean;
}

export interface Match {
  claim: Claim;
  isWanted: boolean;
  wasHad: boolean;
}

/** Stands in the place of a URN in the line that tells the other processes of a write. */
const WRITE = "write";

export class Claims {
  /** Counts the claims that were seen, to tell when a run has stopped making them. */
  count = 0;
  /** Counts the creates, updates and deletes that were seen to end, well or not. */
  writes = 0;
  readonly removing = new Set<Claim>();
  readonly #latest = new Map<string, Claim>();
  /** Most runs never ask by name, so the index is filled on demand. */
  readonly #unindexed = new Set<string>();
  readonly #byName = new Map<string, (Match & { key: string })[]>();
  readonly #bytesRead = new Map<string, number>();
  readonly #id = randomUUID();
  readonly #prefix: string | undefined;
  #file: { name: string; descriptor: number } | undefined;

  /** `run` is the same in every process of a run. Without it, the claims stay in memory. */
  constructor(run?: string) {
    this.#prefix = run && `${run.replace(/\W/g, "-")}.`;
  }

  /** The last claim that this process made under this key. */
  get(key: string): Claim | undefined {
    return this.#latest.get(key);
  }

  set(key: string, claim: Claim): void {
    this.#add(key, claim);
    if (!this.#prefix) return;
    if (!this.#file) {
      const name = `${this.#prefix}${process.pid}.${randomUUID()}`;
      this.#file = { name, descriptor: fs.openSync(join(privateFolder(), name), "ax", 0o600) };
    }
    fs.appendFileSync(this.#file.descriptor, `${JSON.stringify([key, claim])}\n`);
  }

  noteWrite(): void {
    this.set(WRITE, { urn: WRITE, wants: { names: [] } });
  }

  /** Takes in what the other processes have claimed since the last time. */
  refresh(): void {
    if (!this.#prefix || !(this.#file || fs.existsSync(FOLDER))) return;
    for (const name of fs.readdirSync(this.#file ? FOLDER : privateFolder())) {
      if (!name.startsWith(this.#prefix) || name === this.#file?.name) continue;
      // An engine's port is used again some day, so what a killed process left must not count.
      if (isRunning(Number(name.split(".")[1]))) this.#read(name);
      else fs.rmSync(join(FOLDER, name), { force: true });
    }
  }

  about(name: string): Match[] {
    for (const key of this.#unindexed) this.#index(key);
    this.#unindexed.clear();
    return this.#byName.get(name)?.filter(({ key, claim }) => this.#latest.get(key) === claim) ?? [];
  }

  /** Each contender leaves a file first and looks second, so two that meet can both lose, and never both win. */
  tryLock(name: string): (() => void) | undefined {
    const prefix = `${name}-lock-${this.#prefix ?? `${this.#id}.`}`;
    const own = `${prefix}${process.pid}.${randomUUID()}`;
    fs.writeFileSync(join(privateFolder(), own), "", { flag: "wx", mode: 0o600 });
    const unlock = () => fs.rmSync(join(FOLDER, own), { force: true });
    const isRival = (file: string) => file.startsWith(prefix) && file !== own && isRunning(Number(file.split(".")[1]));
    if (!fs.readdirSync(FOLDER).some(isRival)) return unlock;
    unlock();
    return undefined;
  }

  close(): void {
    if (!this.#file) return;
    fs.closeSync(this.#file.descriptor);
    fs.rmSync(join(FOLDER, this.#file.name), { force: true });
    this.#file = undefined;
  }

  #add(key: string, claim: Claim): void {
    if (claim.urn === WRITE) return void this.writes++;
    const earlier = this.#latest.get(key);
    if (earlier) this.removing.delete(earlier);
    if (claim.isRemoving) this.removing.add(claim);
    this.#latest.set(key, claim);
    this.#unindexed.add(key);
    this.count++;
  }

  #index(key: string): void {
    const claim = this.#latest.get(key);
    if (!claim) return;
    const [wanted, had] = [new Set(claim.wants.names), new Set(claim.had?.names)];
    for (const name of new Set([...wanted, ...had])) {
      const matches = this.#byName.get(name) ?? [];
      matches.push({ key, claim, isWanted: wanted.has(name), wasHad: had.has(name) });
      this.#byName.set(name, matches);
    }
  }

  #read(name: string): void {
    const [path, start] = [join(FOLDER, name), this.#bytesRead.get(name) ?? 0];
    const added = Buffer.alloc(Math.max(0, (fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0) - start));
    if (added.length === 0) return;
    const descriptor = fs.openSync(path, "r");
    fs.readSync(descriptor, added, { position: start });
    fs.closeSync(descriptor);
    // The last line may still be being written.
    const end = added.lastIndexOf("\n") + 1;
    this.#bytesRead.set(name, start + end);
    for (const line of added.toString("utf8", 0, end).split("\n").slice(0, -1)) {
      const [key, claim]: [string, Claim] = JSON.parse(line);
      this.#add(`${name} ${key}`, claim);
    }
  }
}

const user = process.getuid?.();
const FOLDER = join(tmpdir(), `steppe-claims-${user ?? "user"}`);

function privateFolder(): string {
  fs.mkdirSync(FOLDER, { recursive: true, mode: 0o700 });
  if (user === undefined || fs.lstatSync(FOLDER).uid === user) return FOLDER;
  throw new Error(`${FOLDER} belongs to another user. Remove it, or set TMPDIR to a folder of your own.`);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
