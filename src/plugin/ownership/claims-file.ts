/**
 * Carries claims between the plugin processes of one run. Each process leaves an empty file, and appends to it only
 * once it has seen another's. So a run with one process writes nothing.
 */
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../model/errors.ts";

const ABANDONED_MILLISECONDS = 3_600_000;

export class ClaimsFile {
  readonly #folder = join(tmpdir(), `steppe-claims-${process.getuid?.() ?? "user"}`);
  readonly #prefix: string;
  readonly #name: string;
  readonly #bytesRead = new Map<string, number>();
  readonly #packageName: string;
  #descriptor: number | undefined;
  #fault: unknown;

  /** Every process of a run has the same engine. */
  constructor(engineAddress: string, packageName: string) {
    this.#packageName = packageName;
    this.#prefix = `${engineAddress.replace(/\W/g, "-")}.`;
    this.#name = `${this.#prefix}${process.pid}.${packageName}.${randomUUID()}`;
  }

  /** Returns false if no file can be created. No other process of the run can create one there either. */
  open(): boolean {
    try {
      fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      if (this.#isOwnFolder) this.#descriptor = fs.openSync(join(this.#folder, this.#name), "ax", 0o600);
    } catch {
      return false;
    }
    if (this.#descriptor === undefined)
      throw new Error(`${this.#folder} belongs to another user. Remove it, or set TMPDIR to a folder of your own.`);
    this.#removeAbandoned();
    return true;
  }

  /** The files of the run's other processes. */
  peers(): string[] {
    // A cleaner of temporary files may have removed the folder.
    const names = fs.existsSync(this.#folder) ? fs.readdirSync(this.#folder) : [];
    // A later engine may get the same port, so the files that killed processes left must not count.
    return names.filter((name) => name.startsWith(this.#prefix) && name !== this.#name && hasProcess(name));
  }

  /** Only these processes can own the same objects. The other package's claims only help a job's checks. */
  siblings(): string[] {
    return this.peers().filter((name) => name.split(".")[2] === this.#packageName);
  }

  append(lines: unknown[]): void {
    if (this.#descriptor === undefined) return;
    try {
      if (!this.#fault) fs.appendFileSync(this.#descriptor, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    } catch (error) {
      this.#fault = error;
    }
    if (!this.#fault || this.siblings().length === 0) return;
    const advice = `A stack with several providers needs room in ${this.#folder}. Make some, or set TMPDIR.`;
    throw new Error(`${messageOf(this.#fault)}. ${advice}`, { cause: this.#fault });
  }

  /** The lines that a peer has added since the last time. */
  read<T>(peer: string): T[] {
    const [path, start] = [join(this.#folder, peer), this.#bytesRead.get(peer) ?? 0];
    const added = Buffer.alloc(Math.max(0, (fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0) - start));
    if (added.length === 0) return [];
    try {
      const descriptor = fs.openSync(path, "r");
      fs.readSync(descriptor, added, { position: start });
      fs.closeSync(descriptor);
    } catch (error) {
      if (fs.existsSync(path)) throw error;
    }
    // The last line may still be being written.
    const end = added.lastIndexOf("\n") + 1;
    this.#bytesRead.set(peer, start + end);
    const lines = added.toString("utf8", 0, end).split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  close(): void {
    if (this.#descriptor === undefined) return;
    fs.closeSync(this.#descriptor);
    fs.rmSync(join(this.#folder, this.#name), { force: true });
    this.#descriptor = undefined;
  }

  /**
   * Removes what killed processes left, before its port and process ID both come round again. Another run's file must
   * be old too, since a container that shares the folder has process IDs of its own.
   */
  #removeAbandoned(): void {
    for (const name of fs.readdirSync(this.#folder).filter((name) => !hasProcess(name))) {
      const path = join(this.#folder, name);
      const age = Date.now() - (fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (name.startsWith(this.#prefix) || age > ABANDONED_MILLISECONDS) fs.rmSync(path, { force: true });
    }
  }

  get #isOwnFolder(): boolean {
    return !process.getuid || fs.lstatSync(this.#folder).uid === process.getuid();
  }
}

function hasProcess(fileName: string): boolean {
  try {
    return process.kill(Number(fileName.split(".")[1]), 0);
  } catch {
    return false;
  }
}
