import { backOff, sleep } from "./concurrency.ts";
import { ApiError, ConnectionError, isRateLimit } from "./errors.ts";

/** A refusal that is expected to end, such as "still in use", and how long to wait for that. */
export interface RetryWhile {
  refusal: RegExp;
  /** Unlimited waits end with the operation's timeout. */
  seconds: number;
  /** This advice is added to the error when the wait runs out. */
  advice?: string;
}

export interface RetryOptions<T> {
  /**
   * For a write that must not happen twice. When a reply is lost, this looks for the write's result, and only if
   * it finds none is the request sent again. Without it, a request is taken to be safe to repeat.
   */
  lookUp?(): Promise<T | undefined>;
  /** For a write that can neither be repeated nor looked up: the advice to give when its reply is lost. */
  once?: string;
  retryWhile?: RetryWhile;
}

export interface Caller {
  signal: AbortSignal;
  log: { status(message: string): void };
}

/** What the provider's other requests have learned of the server. */
interface History {
  hasAnswered(): boolean;
  /** When the server last accepted a request like this one. */
  lastSuccess(): number;
}

const PASSING_FAULT_SECONDS = 30;
/** Tries are counted rather than timed, because a cluster in an election can hold one try for many seconds. */
const FIRST_CONTACT_TRIES = 7;
const LOOK_UP_TRIES = 3;

/** The server turned the request away without acting on it. */
const TURNED_AWAY =
  /No cluster leader|Raft leader not found|[Nn]ot ready to serve|rate limit exceeded|no servers|No known Consul servers|keyring has not been initialized|node is not the leader|CA is already in state/;
/** The request was on its way through the cluster when something broke. */
const INTERRUPTED =
  /leadership lost|leadership transfer in progress|raft is already shutdown|timed out enqueuing|^rpc error: code = Unavailable/i;
/** An agent that forwards a request puts "rpc error" before lasting errors too, such as a parser's unexpected EOF. */
const BROKEN_LINK =
  /(^|rpc error[\w ]*: )(msgpack \w+ error[^:]*: )?((unexpected )?EOF$|(read|write|dial) tcp|failed to (get conn|start stream)|stream closed|session shutdown|i\/o |connection (is shut down|write timeout))/;

/** Whether a failure may be temporary, and whether the server may have acted. Many permanent errors are 500 too. */
function classify(error: unknown): "lasting" | "unsent" | "uncertain" {
  if (error instanceof ConnectionError) return !error.isPassing ? "lasting" : error.wasSent ? "uncertain" : "unsent";
  if (!(error instanceof ApiError)) return "lasting";
  if (error.status === 429 || (error.status >= 500 && TURNED_AWAY.test(error.text))) return "unsent";
  const isGateway = error.status >= 502 && error.status <= 504;
  const isBroken = error.status === 500 && (INTERRUPTED.test(error.text) || BROKEN_LINK.test(error.text));
  return isGateway || isBroken ? "uncertain" : "lasting";
}

/** Whether an error says nothing about the request, only that the cluster could not be asked. */
export const isUnavailable = (error: unknown): boolean =>
  error instanceof ConnectionError || classify(error) !== "lasting";

/** Runs an attempt until it succeeds, fails for good, or has met temporary faults for too long. */
export async function withRetries<T extends { body: unknown }>(
  attempt: () => Promise<T>,
  { lookUp, once, retryWhile }: RetryOptions<T>,
  { signal, log }: Caller,
  { hasAnswered, lastSuccess }: History,
): Promise<T> {
  const started = Date.now();
  let firstFault: number | undefined;
  let unanswered = 0;
  let mayHaveActed = false;
  let lastFault: Error | undefined;
  /** Adds what the caller cannot know: what the time was spent on, and that a write may have been applied. */
  const withRetryDetails = (error: Error) => {
    const isCutShort = error === signal.reason;
    const cause = isCutShort && lastFault ? `. The last failure: ${lastFault.message}` : "";
    const advice = mayHaveActed && (once ?? (lookUp && MAY_BE_APPLIED));
    return cause || advice ? new Error([error.message + cause, advice].filter(Boolean).join("\n")) : error;
  };
  // An object that is not found now is lost to the state, so even a lasting failure gets a few more tries.
  const look = async (count = 1): Promise<T | undefined> =>
    lookUp?.().catch(async (error) => {
      if (count === LOOK_UP_TRIES || signal.aborted || isUnavailable(error)) throw withRetryDetails(error);
      await sleep(backOff(count), signal).catch(() => undefined);
      return look(count + 1);
    });
  for (let count = 0; ; count++) {
    let reply: T;
    try {
      reply = await attempt();
    } catch (error) {
      if (!(error instanceof Error)) throw error;
      const kind = classify(error);
      const isAwaited = error instanceof ApiError && retryWhile?.refusal.test(error.text);
      if (once && kind === "uncertain") throw amended(error, once);
      mayHaveActed ||= kind === "uncertain" || error === signal.reason;

      if (kind !== "lasting") {
        firstFault ??= Date.now();
        // A rate limit does not count as a fault for as long as other requests get through.
        if (isRateLimit(error)) firstFault = Math.max(firstFault, lastSuccess());
        if (error instanceof ConnectionError && !hasAnswered()) unanswered++;
        const isOver = unanswered === FIRST_CONTACT_TRIES || Date.now() - firstFault > PASSING_FAULT_SECONDS * 1000;
        if (isOver) throw withRetryDetails(error);
      } else if (isAwaited && retryWhile) {
        firstFault = undefined;
        if (Date.now() - started > retryWhile.seconds * 1000) throw amended(error, retryWhile.advice);
      } else {
        // A repeat can be refused because the first try was applied after the look-up.
        if (signal.aborted) throw withRetryDetails(error);
        const found = mayHaveActed ? await look() : undefined;
        if (found === undefined) throw error;
        return found;
      }

      lastFault = error;
      log.status(isAwaited ? `waiting: ${firstLine(error.message)}` : `retrying: ${summaryOf(error)}`);
      await sleep(backOff(count), signal).catch((reason: Error) => {
        throw withRetryDetails(reason);
      });
      const found = kind === "uncertain" ? await look() : undefined;
      if (found !== undefined) return found;
      continue;
    }
    // Consul refuses a check-and-set with `false` instead of an error, and the first try may be the cause here too.
    return mayHaveActed && reply.body === false ? ((await look()) ?? reply) : reply;
  }
}

/** Describes a temporary fault without the rest of the reply, which may quote a secret in a form that no mask knows. */
function summaryOf(error: Error): string {
  if (!(error instanceof ApiError)) return firstLine(error.message) ?? "";
  const words = [TURNED_AWAY, INTERRUPTED, BROKEN_LINK].map((known) => known.exec(error.text)?.[0]).find(Boolean);
  return [error.summary, words].filter(Boolean).join(": ");
}

/** The first line of a message, with the first item if a list of errors follows. */
const firstLine = (message: string) => message.replace(/: *\n {2}\* /, ": ").split("\n")[0];

const MAY_BE_APPLIED = "The write may have been applied: if the object exists, bring it in with `pulumi import`.";

/** `error` is a refusal, or a connection that broke. */
function amended(error: Error, advice: string | undefined): Error {
  if (!advice) return error;
  if (error instanceof ApiError) return error.withAdvice(advice);
  return new ConnectionError(`${error.message}\n${advice}`, { wasSent: true, isPassing: true });
}
