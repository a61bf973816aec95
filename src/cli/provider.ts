/** Runs a provider inside the command, through the plugin's own code: its settings, its masking and its reads. */

import type { Context } from "../model/context.ts";
import { messageOf } from "../model/errors.ts";
import { type Environment, type Package, tokenOf } from "../model/package.ts";
import type { Bag } from "../model/value.ts";
import { configure } from "../plugin/config.ts";
import { Failure } from "../plugin/errors.ts";
import { readResource } from "../plugin/resource/read.ts";
import { Session } from "../plugin/session.ts";

export class Provider<C = unknown> {
  readonly pkg: Package<C>;
  readonly session: Session;
  readonly #warnings = new Map<string, string[]>();
  #calls = 0;

  private constructor(pkg: Package<C>, environment: Environment) {
    this.pkg = pkg;
    this.session = new Session(pkg, environment);
    this.session.onMessage = (severity, urn, message) => {
      if (severity === "warning") this.#warnings.get(urn)?.push(message);
    };
  }

  /** The settings are as Pulumi would send them. A login that the work needed is ended after it. */
  static async use<C, T>(
    pkg: Package<C>,
    settings: Bag,
    environment: Environment,
    work: (provider: Provider<C>) => Promise<T>,
  ): Promise<T> {
    const provider = new Provider(pkg, environment);
    await configure(provider.session, settings);
    return work(provider).finally(() => provider.session.disconnect());
  }

  /** Runs one operation. The command writes nothing to a cluster, so each is a preview. */
  run<T>(
    action: string,
    work: (context: Context<C>) => Promise<T> | T,
    options: { timeout?: number; urn?: string } = {},
  ) {
    // The session has erased the type of its package's client.
    return this.session.run({ action, marked: [], isPreview: true, ...options }, (context) =>
      work(context as Context<C>),
    );
  }

  /** Gives what a call about one resource returns, with the warnings that it logged. */
  async withWarnings<T>(urn: string, call: () => Promise<T>): Promise<[result: T, warnings: string[]]> {
    const warnings: string[] = [];
    this.#warnings.set(urn, warnings);
    return [await call().finally(() => this.#warnings.delete(urn)), warnings];
  }

  /** A URN for a call about an object that is in no stack. */
  newUrn(type: string): string {
    return `urn:pulumi:none::none::${tokenOf(this.pkg, type)}::${++this.#calls}`;
  }

  /** Reads an object as `pulumi import` will. */
  import(type: string, id: string) {
    const urn = this.newUrn(type);
    return this.withWarnings(urn, () => readResource(this.session, { urn, type: "", id, isPreview: true }));
  }
}

/** The masked words of a provider's failure, without its opening "Could not …". */
export const reasonOf = (error: unknown): string => (error instanceof Failure ? error.reason : messageOf(error));

/** What a provider's failure came from. It is not masked, so it is never shown. */
export const causeOf = (error: unknown): unknown => (error instanceof Error && error.cause) || error;
