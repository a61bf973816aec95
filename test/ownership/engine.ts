/** A whole stack, driven in the order of Pulumi's step generator, through the two plugin processes of each run. */
import { tokenOf } from "../../src/model/package.ts";
import type { Bag } from "../../src/model/value.ts";
import { Managed, type Saved, type StepOptions } from "../support/driver/resource.ts";
import type { Provider } from "../support/driver.ts";

export interface Declaration extends StepOptions {
  name: string;
  type: string;
  inputs: Bag;
  /** Which of the stack's providers it uses. */
  provider: number;
  aliases: string[];
}

/** A resource in the state. One that was replaced stays until a run gets as far as its deletes. */
export interface Entry {
  name: string;
  type: string;
  provider: number;
  saved: Saved;
  isReplaced?: boolean;
}

export interface Failure {
  /** How many steps the run takes first. */
  after: number;
  /** The next step is made too, but the engine never hears how it went. */
  isKill?: boolean;
}

export interface RunOptions {
  failure?: Failure;
  /** No resource depends on another. */
  isParallel?: boolean;
}

export class Stack {
  entries: Entry[] = [];
  /** The errors of the last run. */
  errors: string[] = [];
  /** Hears of each entry that a create, an update or a refresh has just saved, and of what it follows. */
  onSaved?: (entry: Entry, before: Entry | undefined, wasWritten: boolean) => Promise<void>;
  onDeletedFirst?: (entry: Entry) => void;
  readonly #name: string;
  readonly #providers: Provider[];
  #steps = 0;

  constructor(name: string, providers: Provider[]) {
    this.#name = name;
    this.#providers = providers;
  }

  /** Gives the entries of the resources that the run registered. */
  async up(program: Declaration[], { failure, isParallel }: RunOptions = {}): Promise<Entry[]> {
    await this.#begin();
    const registered: Entry[] = [];
    const register = (declaration: Declaration) =>
      this.#step(failure, async (isHeard) => {
        const entry = await this.#register(declaration, isHeard);
        if (entry) registered.push(entry);
      });
    await inTurnOrAtOnce(program, register, isParallel);
    const doomed = this.errors.length > 0 ? [] : this.entries.filter((entry) => !registered.includes(entry));
    const remove = (entry: Entry) => this.#step(failure, (isHeard) => this.#delete(entry, isHeard));
    await inTurnOrAtOnce(doomed.reverse(), remove, isParallel);
    return registered;
  }

  async refresh(): Promise<void> {
    await this.#begin();
    for (const before of [...this.entries]) {
      const resource = this.#resource(before, before.saved);
      await resource.refresh();
      await this.#save(resource.saved && { ...before, saved: resource.saved }, before, true);
    }
  }

  async #begin() {
    [this.errors, this.#steps] = [[], 0];
    await Promise.all(this.#providers.map((provider) => provider.configure()));
  }

  async #step(failure: Failure | undefined, step: (isHeard: boolean) => Promise<void>) {
    if (this.errors.length > 0) return;
    if (this.#steps++ !== failure?.after) return step(true).catch(({ message }) => void this.errors.push(message));
    this.errors.push(PLANNED);
    if (failure.isKill) await step(false).catch(() => undefined);
  }

  #resource({ provider, type, name }: Omit<Entry, "saved">, saved: Saved | undefined) {
    const channel = this.#providers[provider];
    return Object.assign(new Managed(channel, tokenOf(channel, type), name, this.#name), { saved });
  }

  async #register(declaration: Declaration, isHeard: boolean): Promise<Entry | undefined> {
    const { name, type, provider, aliases, inputs } = declaration;
    const live = this.entries.filter((entry) => !entry.isReplaced && entry.type === type);
    let before = live.find((entry) => entry.name === name) ?? live.find((entry) => aliases.includes(entry.name));
    const resource = this.#resource(declaration, before?.saved);
    let isReplaced = false;
    // A delete goes to the provider that the state names, and waits for the end unless it has to come first.
    resource.delete = async (saved) => {
      isReplaced = saved !== resource.saved;
      if (isReplaced) return;
      this.onDeletedFirst?.(before);
      await this.#delete(before, true);
      before = undefined;
    };
    const { op } = await resource.up(inputs, declaration);
    if (!isHeard) return undefined;
    if (isReplaced) before.isReplaced = true;
    const entry = { name, type, provider, saved: resource.saved };
    await this.#save(entry, isReplaced ? undefined : before, op !== "same");
    return entry;
  }

  async #save(entry: Entry | undefined, before: Entry | undefined, wasWritten: boolean) {
    this.entries = [...this.entries.filter((other) => other !== before), ...(entry ? [entry] : [])];
    if (entry) await this.onSaved?.(entry, before, wasWritten);
  }

  async #delete(entry: Entry, isHeard: boolean) {
    await this.#resource(entry, undefined).delete(entry.saved);
    if (isHeard) await this.#save(undefined, entry, false);
  }
}

export const PLANNED = "the run failed as planned";

async function inTurnOrAtOnce<T>(items: T[], work: (item: T) => Promise<void>, isParallel = false) {
  if (isParallel) await Promise.all(items.map(work));
  else for (const item of items) await work(item);
}
