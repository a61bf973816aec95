import type { Operation } from "../model/context.ts";
import { milliseconds } from "../model/duration.ts";
import { backOff, Memo, sleep } from "./concurrency.ts";
import type { Endpoint } from "./endpoint.ts";
import { ConnectionError } from "./errors.ts";
import type { Caller } from "./retry.ts";

export interface Credentials<Client> {
  waitForReady: string | undefined;
  token: string;
  /** Gives a token. It passes each secret that it learns to `hide`, since all waiting operations get its error. */
  logIn?(client: Client, hide: (secret: string) => void): Promise<string>;
}

/** Gives the step before every request. It waits for the cluster and logs in, each once, and gives the token. */
export function authenticator<Client>(endpoint: Endpoint, { waitForReady, token, logIn }: Credentials<Client>) {
  const waitTime = milliseconds(waitForReady);
  const logins = new Memo<string>();
  // The settings are masked already, but not a token from a file, nor the parts of basic authentication.
  const secrets = new Set([token, ...endpoint.credentials]);
  let isReady = waitTime === 0;
  return async (client: Client, operation: Operation, isAnonymous: boolean): Promise<string> => {
    const hideAll = () => {
      for (const secret of secrets) operation.hide(secret, { mayBeCommon: true });
    };
    hideAll();
    if (!isReady && !operation.isPreview) {
      await waitForLeader(endpoint, waitTime, operation);
      isReady = true;
    }
    if (isAnonymous || !logIn) return token;
    const secret = await logins.get("", () => logIn(client, (learned) => secrets.add(learned))).finally(hideAll);
    operation.hide(secret);
    return secret;
  };
}

/** Both products answer this path without a token. */
async function waitForLeader(endpoint: Endpoint, waitTime: number, { signal, log }: Caller): Promise<void> {
  const deadline = Date.now() + waitTime;
  for (let attempt = 0; ; attempt++) {
    const obstacle = await whyNotReady(endpoint, AbortSignal.any([signal, AbortSignal.timeout(5000)]));
    if (!obstacle) return;
    signal.throwIfAborted();
    if (Date.now() >= deadline) {
      const message = `${endpoint.product} was not ready within waitForReady (${waitTime / 1000}s): ${obstacle}`;
      throw new ConnectionError(message, { wasSent: false, isPassing: false });
    }
    log.status(`waiting for ${endpoint.product} at ${endpoint.address} to be ready`);
    await sleep(Math.min(backOff(attempt), 500), signal);
  }
}

async function whyNotReady(endpoint: Endpoint, signal: AbortSignal): Promise<string | undefined> {
  try {
    const { status, bytes } = await endpoint.send({ method: "GET", target: "/v1/status/leader", headers: {}, signal });
    if (status === 200) return /^"[^"]+"/.test(bytes.toString()) ? undefined : "the cluster has no leader";
    // Any other refusal will not pass by waiting, and the real request explains it better.
    return status >= 500 || status === 429 || status === 404 ? `it answered ${status}` : undefined;
  } catch (error) {
    if (error instanceof ConnectionError && /TLS/.test(error.message)) throw error;
    return error instanceof ConnectionError ? error.message : `no answer from ${endpoint.address}`;
  }
}
