import type { Context, Log, Operation } from "../model/context.ts";
import { formatDuration } from "../model/duration.ts";
import { Cancelled } from "../model/errors.ts";
import type { ProviderFunction } from "../model/function.ts";
import { type Environment, type Package, tokenOf } from "../model/package.ts";
import { type Member, releaseAdvice } from "../model/releases.ts";
import type { Resource } from "../model/resource.ts";
import type { Bag } from "../model/value.ts";
import type { Engine, Severity } from "./engine.ts";
import { Failure, reasonFor } from "./errors.ts";
import { Mask } from "./mask.ts";
import type { Run } from "./ownership/run.ts";
import { isSecretAt } from "./secrets.ts";

const DEFAULT_TIMEOUT_SECONDS = 15 * 60;
/** This is less than the engine gives a plugin to shut down. */
const DISCONNECT_SECONDS = 2;
const LONGEST_TIMER_MILLISECONDS = 2 ** 31 - 1;

/** What Configure sets up. */
export interface Connection {
  client(operation: Operation): unknown;
  /** The resolved settings, with their secret marks. */
  settings: Bag;
  run: Run;
}

export interface Task {
  /** The words that follow "Could not": `create Namespace "web"`. */
  action: string;
  urn?: string;
  /** The resource or function, whose declarations say which release a refused request needs. */
  member?: Member;
  /** The values at hand with their secret marks, the inputs first. */
  marked: Bag[];
  timeout?: number;
  isPreview?: boolean;
  /** Resolves if the engine resets the call's stream, or its connection ends. */
  abandoned?: Promise<void>;
}

export type TaskContext = Context<unknown> & { taint: Mask; restartTimeout(extraSeconds: number): void };

/** One provider instance: its configuration, its engine and its running operations. */
export class Session {
  readonly pkg: Package;
  readonly environment: Environment;
  engine: Engine | undefined;
  /** Takes each masked message. The `steppe` command, which has no engine, listens here. */
  onMessage = (severity: Severity, urn: string, message: string): Promise<void> | undefined =>
    this.engine?.log(severity, urn, message);
  #connection: Connection | undefined;
  readonly #running = new Set<AbortController>();
  readonly #resources: Map<string, Resource<unknown>>;
  readonly #functions: Map<string, ProviderFunction<unknown>>;

  constructor(pkg: Package, environment: Environment) {
    this.pkg = pkg;
    this.environment = environment;
    this.#resources = new Map(pkg.resources.map((resource) => [tokenOf(pkg, resource.name), resource]));
    this.#functions = new Map(pkg.functions.map((fn) => [tokenOf(pkg, fn.name), fn]));
  }

  get connection(): Connection {
    return this.#connection ?? fail(`The ${this.pkg.name} provider has not been configured.`);
  }

  set connection(connection: Connection) {
    this.#connection?.run.claims.close();
    this.#connection = connection;
  }

  resource(token: string): Resource<unknown> {
    return this.#resources.get(token) ?? fail(`Steppe's ${this.pkg.name} provider has no resource type ${token}.`);
  }

  function(token: string): ProviderFunction<unknown> {
    return this.#functions.get(token) ?? fail(`Steppe's ${this.pkg.name} provider has no function ${token}.`);
  }

  get isBusy(): boolean {
    return this.#running.size > 0;
  }

  cancel(): void {
    for (const controller of this.#running) cancel(controller);
  }

  /** Withdraws this process's claims. */
  close(): void {
    this.#connection?.run.claims.close();
    this.engine?.close();
  }

  /** Ends the run's logins, unless an operation still needs them. */
  async disconnect(): Promise<void> {
    if (!this.#connection || this.isBusy) return;
    const task = { action: "log out", marked: [], timeout: DISCONNECT_SECONDS };
    await this.run(task, async ({ client, log }) => {
      await this.pkg.disconnect?.(client).catch((error) => log.warn(`Could not log out: ${reasonFor(error)}`));
    });
  }

  /** Runs one call under its timeout. Its messages reach the engine, masked, before its answer does. */
  async run<T>(task: Task, work: (context: TaskContext) => Promise<T> | T): Promise<T> {
    const mask = new Mask([this.#connection?.settings, ...task.marked]);
    // A secret setting may be a common word, such as a header's value, which must not make outputs secret.
    const taint = new Mask([...task.marked]);
    const { log, flush } = this.#logFor(task.urn ?? "", mask);
    const controller = new AbortController();
    let timer = abortAfter(controller, task.timeout || DEFAULT_TIMEOUT_SECONDS);
    const operation: Operation = {
      signal: controller.signal,
      log,
      isPreview: task.isPreview ?? false,
      hide(secret, options) {
        mask.add(secret);
        if (!options?.mayBeCommon) taint.add(secret);
      },
    };
    this.#running.add(controller);
    void task.abandoned?.then(() => cancel(controller));
    try {
      return await work({
        ...operation,
        client: this.#connection?.client(operation),
        isSecret: (...path) => isSecretAt(task.marked[0], path),
        mask: mask.apply,
        taint,
        restartTimeout(extraSeconds) {
          if (task.timeout) return;
          clearTimeout(timer);
          timer = abortAfter(controller, DEFAULT_TIMEOUT_SECONDS + extraSeconds);
        },
      });
    } catch (error) {
      const advice = task.member ? releaseAdvice(this.pkg, task.member, error) : [];
      const reason = mask.apply([reasonFor(error), ...advice].join("\n"));
      const partial = error instanceof Failure ? error.partial : undefined;
      throw new Failure(`Could not ${task.action}: ${reason}`, partial, error, reason);
    } finally {
      clearTimeout(timer);
      await flush();
      // The call stops counting only now, because a shutdown waits only for the calls that are counted.
      this.#running.delete(controller);
    }
  }

  #logFor(urn: string, mask: Mask): { log: Log; flush(): Promise<void> | undefined } {
    let sent: Promise<void> | undefined;
    let last: { severity: Severity; message: string } | undefined;
    const at = (severity: Severity) => (message: string) => {
      if (message === last?.message && severity === last.severity) return;
      last = { severity, message };
      sent = Promise.resolve(sent).then(() => this.onMessage(severity, urn, mask.apply(message)));
    };
    const log = { status: at("status"), info: at("info"), warn: at("warning") };
    const flush = () => {
      // The engine keeps the last status on a finished step's line.
      if (last?.severity === "status" && last.message.startsWith("waiting")) log.status("");
      return sent;
    };
    return { log, flush };
  }
}

const cancel = (controller: AbortController) => controller.abort(new Cancelled("the operation was cancelled"));

function abortAfter(controller: AbortController, seconds: number) {
  const milliseconds = Math.min(seconds * 1000, LONGEST_TIMER_MILLISECONDS);
  const expire = () => controller.abort(new Error(`timed out after ${formatDuration(milliseconds * 1e6)}`));
  return setTimeout(expire, milliseconds);
}

function fail(message: string): never {
  throw new Failure(message);
}
