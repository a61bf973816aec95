import type { IncomingHttpHeaders } from "node:http";
import { Refusal, Unreachable } from "../model/errors.ts";

/** A refusal, with all the details that a client needs to classify it. */
export class ApiError extends Refusal {
  /** The status and the request, without the reply's text: `Nomad answered 403 to GET /v1/jobs`. */
  readonly summary: string;
  readonly headers: IncomingHttpHeaders;
  /** The error as it was before any `withAdvice`. */
  original: ApiError = this;

  constructor(summary: string, words: string, reply: Pick<ApiError, "status" | "headers" | "text">) {
    super(`${summary}: ${words}`, reply.status, reply.text);
    this.summary = summary;
    this.headers = reply.headers;
  }

  /** Returns a copy with more lines. Several operations may share one error, so none may change it. */
  withAdvice(...lines: string[]): ApiError {
    const message = [this.message, ...lines].join("\n");
    return Object.assign(new ApiError(this.summary, "", this), { message, original: this.original });
  }
}

/** No usable answer came: nothing listens, TLS failed, the connection broke, or something else than the API replied. */
export class ConnectionError extends Unreachable {
  /** Whether the server may have acted on the request. */
  readonly wasSent: boolean;
  /** Whether trying again could help. */
  readonly isPassing: boolean;

  constructor(message: string, facts: { wasSent: boolean; isPassing: boolean }) {
    super(message);
    this.wasSent = facts.wasSent;
    this.isPassing = facts.isPassing;
  }
}

/** The TLS settings and the server do not agree, which no wait will change. */
export class TlsError extends ConnectionError {
  constructor(message: string) {
    super(message, { wasSent: false, isPassing: false });
  }
}

/** Whether the server refused with this status, or in these words. */
export const isRefusal = (error: unknown, expected: number | RegExp): error is ApiError =>
  error instanceof ApiError && (typeof expected === "number" ? error.status === expected : expected.test(error.text));

/** Consul answers 503 instead of 429 where only its leader could have served the request. */
export const isRateLimit = (error: unknown): error is ApiError =>
  error instanceof ApiError &&
  (error.status === 429 || (error.status >= 500 && /rate limit exceeded/.test(error.text)));

/** A `catch` handler that turns the given refusals into `undefined`. */
export const ignoring =
  (...expected: (number | RegExp)[]) =>
  (error: unknown): undefined => {
    if (!expected.some((refusal) => isRefusal(error, refusal))) throw error;
    return undefined;
  };

/** A `catch` handler that adds the next step to the given refusals. */
export const advising =
  (advice: string, ...expected: (number | RegExp)[]) =>
  (error: unknown): never => {
    const isExpected = error instanceof ApiError && expected.some((refusal) => isRefusal(error, refusal));
    throw isExpected ? error.withAdvice(advice) : error;
  };

/** The servers wrap each level of a nested error in "1 error occurred: *". This keeps only lists of several errors. */
export const unnested = (words: string): string =>
  words
    .replace(/\b1 (error occurred|warning):\s*\* /g, "")
    .replace(/ ?\b\d+ (errors occurred|warnings):(?=\s*\* )/g, "")
    .replace(/\s*\n\s*\* /g, "\n  * ")
    .trimEnd();

const UNSENT = /^(ECONNREFUSED|ENOENT|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN|ENOTFOUND)$/;
const NOT_HTTP = /^(HPE_|Malformed_HTTP_Response$)/;
const UNTRUSTED = /CERT|UNABLE_TO_(VERIFY|GET_ISSUER)|SELF_SIGNED/;

/** Bun and Node.js name a proxy's status differently. */
type SocketError = NodeJS.ErrnoException & { status?: number; statusCode?: number };

/** Explains an error of the socket or of TLS. */
export function connectionError(cause: SocketError, product: string, address: string): ConnectionError {
  const code = cause.code ?? "";
  const words = cause.message || code;
  const fail = (reason: string, isPassing = false, wasSent = false) =>
    new ConnectionError(`cannot reach ${product} at ${address}: ${reason}`, { wasSent, isPassing });
  const failTls = (reason: string) => new TlsError(`cannot reach ${product} at ${address}: ${reason}`);

  if (UNSENT.test(code)) {
    return fail(`${words}. Check the address, and that ${product} is running.`, code !== "ENOTFOUND");
  }
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") {
    return failTls(`its TLS certificate is for another name (${words}). Use that name, or set tlsServerName.`);
  }
  // OpenSSL writes these alerts with spaces, and Bun's BoringSSL with underscores.
  if (/alert.(certificate.required|bad.certificate|unknown.ca|handshake.failure)/i.test(words)) {
    return failTls(
      "it wants a TLS client certificate that it trusts. Set certFile and keyFile, or certPem and keyPem.",
    );
  }
  if (UNTRUSTED.test(code)) {
    return failTls(`its TLS certificate is not trusted (${words}). Set caFile or caPem to the cluster's CA.`);
  }
  if (/wrong.version.number|packet length too long/i.test(words)) {
    return failTls("it does not speak TLS. Use an http:// address.");
  }
  if (code === "ERR_PROXY_TUNNEL") {
    // The runtime's own message may hold the proxy's password.
    const status = cause.status ?? cause.statusCode ?? 502;
    return fail(`the proxy answered ${status} to CONNECT. Check HTTPS_PROXY and NO_PROXY.`, status >= 500);
  }
  if (NOT_HTTP.test(code)) return fail("it does not speak HTTP. Check the port, and whether it needs https://.");
  if (/^ERR_(INVALID|OSSL|UNESCAPED)/.test(code)) return fail(words);
  return fail(`the connection broke (${words}).`, true, true);
}
