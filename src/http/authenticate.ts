import type { Operation } from "../model/context.ts";
import { milliseconds } from "../model/duration.ts";
import type { HttpClient } from "./client.ts";
import type { Endpoint } from "./endpoint.ts";
import { ConnectionError, isRefusal, TlsError } from "./errors.ts";
import { poller } from "./poll.ts";

export interface Credentials<Client> {
  waitForReady: string | undefined;
  token: string;
  /** Returns a token, and passes each secret that it learns to `hide`, because all waiting operations get its error. */
  logIn?(client: Client, hide: (secret: string) => void): Promise<string>;
}

/** The refusals that either product gives to an invalid token. Most of them have other causes too. */
const MAY_BE_DEAD = /Permission denied|ACL (token )?(not found|expired)|Cannot find .* to delete/i;

/** The token of one configured provider, which all of its operations share. */
export class Authentication<Client extends HttpClient> {
  readonly #endpoint: Endpoint;
  readonly #credentials: Credentials<Client>;
  /** The settings are masked already, but not a token from a file, nor the parts of basic authentication. */
  readonly #secrets: Set<string>;
  #waitTime: number;
  #login: Promise<string> | undefined;
  /** The tokens of this run's logins that nothing needs once the run is over. */
  readonly #disposable = new Set<string>();

  constructor(endpoint: Endpoint, credentials: Credentials<Client>) {
    this.#endpoint = endpoint;
    this.#credentials = credentials;
    this.#secrets = new Set([credentials.token, ...endpoint.credentials]);
    this.#waitTime = milliseconds(credentials.waitForReady);
  }

  get logsIn(): boolean {
    return Boolean(this.#credentials.logIn);
  }

  /** The token of the settings, unless a login replaces it. */
  get givenToken(): string {
    return this.logsIn ? "" : this.#credentials.token;
  }

  /** Runs before every request: waits for the cluster and logs in, each only once, and returns the token. */
  async token(client: Client, operation: Operation, isAnonymous = false): Promise<string> {
    const { token, logIn } = this.#credentials;
    const hideAll = () => {
      for (const secret of this.#secrets) operation.hide(secret, { mayBeCommon: true });
    };
    hideAll();
    if (this.#waitTime > 0 && !operation.isPreview) {
      await waitForLeader(this.#endpoint, token, this.#waitTime, operation);
      this.#waitTime = 0;
    }
    if (isAnonymous || !logIn) return token;
    this.#login ??= this.#logIn(() => logIn(client, (learned) => this.#secrets.add(learned)));
    const secret = await this.#login.finally(hideAll);
    operation.hide(secret);
    return secret;
  }

  /** Whether a request was refused because this login's token has ended. The next request then logs in again. */
  async hasExpired(client: Client, token: string, refusal: unknown): Promise<boolean> {
    if (!this.logsIn || !isRefusal(refusal, MAY_BE_DEAD)) return false;
    const login = this.#login;
    // Another operation may have replaced the login already.
    if ((await login) !== token) return true;
    const isDead = await client.get("/v1/acl/token/self", { token }).then(
      () => false,
      (error) => isRefusal(error, MAY_BE_DEAD),
    );
    if (isDead && this.#login === login) this.#login = undefined;
    return isDead;
  }

  /** Keeps the present login's token valid after the run, for something that goes on using it. */
  async retain(): Promise<void> {
    this.#disposable.delete((await this.#login) ?? "");
  }

  /** Forgets the login, and gives the tokens to log out. */
  release(): string[] {
    const tokens = [...this.#disposable];
    this.#disposable.clear();
    this.#login = undefined;
    return tokens;
  }

  async #logIn(logIn: () => Promise<string>): Promise<string> {
    try {
      const secret = await logIn();
      this.#disposable.add(secret);
      return secret;
    } catch (error) {
      this.#login = undefined;
      throw error;
    }
  }
}

/** Both products ignore the token on this path, but Nomad's Task API passes nothing without one. */
async function waitForLeader(endpoint: Endpoint, token: string, waitTime: number, operation: Operation): Promise<void> {
  const pause = poller(operation, waitTime / 1000);
  while (true) {
    const signal = AbortSignal.any([operation.signal, AbortSignal.timeout(5000)]);
    const obstacle = await whyNotReady(endpoint, token, signal);
    if (!obstacle) return;
    if (await pause(`${endpoint.product} at ${endpoint.address} is not ready`)) continue;
    const message = `${endpoint.product} was not ready within waitForReady (${waitTime / 1000}s): ${obstacle}`;
    throw new ConnectionError(message, { wasSent: false, isPassing: false });
  }
}

async function whyNotReady(endpoint: Endpoint, token: string, signal: AbortSignal): Promise<string | undefined> {
  try {
    const headers = endpoint.tokenHeader(token);
    const { status, bytes } = await endpoint.send({ method: "GET", target: "/v1/status/leader", headers, signal });
    if (status === 200) return /^"[^"]+"/.test(bytes.toString()) ? undefined : "the cluster has no leader";
    // Waiting will not end any other refusal, and the real request explains it better.
    return status >= 500 || status === 429 || status === 404 ? `it answered ${status}` : undefined;
  } catch (error) {
    if (error instanceof TlsError) throw error;
    return error instanceof ConnectionError ? error.message : `no answer from ${endpoint.address}`;
  }
}
