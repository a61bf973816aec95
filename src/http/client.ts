import type { IncomingHttpHeaders } from "node:http";
import { parseJson, stringifyJson } from "../model/json.ts";
import { sleep } from "./concurrency.ts";
import type { Endpoint } from "./endpoint.ts";
import { ApiError, ConnectionError, TlsError, unnested } from "./errors.ts";
import { type Query, queryString } from "./path.ts";
import { type Caller, type RetryOptions, withRetries } from "./retry.ts";
import type { RawReply } from "./transport.ts";

export interface RequestOptions<T = unknown> extends RetryOptions<T> {
  query?: Query;
  /** The body is sent as JSON, unless it is a Buffer. */
  body?: unknown;
  /** Gives the reply's text instead of parsing it as JSON. */
  text?: boolean;
  /** Replaces the client's token; the empty string sends none. */
  token?: string;
  /** Makes the request a blocking query, which the server may hold for this long. */
  holdMilliseconds?: number;
  /** A failure status whose JSON body is an answer like any other. */
  acceptedStatus?: number;
  /** Ends the request sooner than the operation. */
  signal?: AbortSignal;
}

export interface Reply<T> {
  /** Integers past 2^53 are bigints. An empty body is `undefined`. */
  body: T;
  /** The headers are empty when `lookUp` gave the body. */
  headers: IncomingHttpHeaders;
}

/** A request that the server refused, with the server's words. */
export interface Refused {
  words: string;
  status: number;
  method: string;
  path: string;
}

/** This is shorter than the usual idle timeouts of proxies. */
const HOLD_MILLISECONDS = 25_000;
const POLL_MILLISECONDS = 200;

/** The operations that have sent a write. */
const writers = new WeakSet<Caller>();

/** What the Nomad and Consul APIs have in common. One instance serves one operation. */
export abstract class HttpClient {
  readonly endpoint: Endpoint;
  protected readonly caller: Caller;

  constructor(endpoint: Endpoint, caller: Caller) {
    this.endpoint = endpoint;
    this.caller = caller;
  }

  /** The token and the query parameters that every request carries. */
  protected abstract prepare(options: RequestOptions): Promise<{ token: string; query: Query }>;
  /** Whether the refusal came because the token is from a login that has ended. */
  protected abstract hasLoginExpired(token: string, refusal: unknown): Promise<boolean>;
  /** The server's words and the next step, for a refusal. */
  protected abstract explain(refused: Refused): string;

  async request<T>(method: string, path: string, options: RequestOptions<T> = {}): Promise<Reply<T>> {
    const { body, holdMilliseconds, lookUp, signal = this.caller.signal } = options;
    let { token, query } = await this.prepare(options);
    const payload = body === undefined || Buffer.isBuffer(body) ? body : stringifyJson(body);
    const target = path + queryString({ ...query, ...options.query });
    const throttle = this.endpoint.throttles[method === "GET" ? "read" : "write"];
    const send = async () => {
      const headers = {
        ...this.endpoint.tokenHeader(token),
        ...(payload !== undefined && {
          "content-type": "application/json",
          "content-length": String(Buffer.byteLength(payload)),
        }),
      };
      if (method !== "GET" && !signal.aborted) writers.add(this.caller);
      const followsWrite = method === "GET" && !holdMilliseconds && writers.has(this.caller);
      const raw = { method, target, headers, body: payload, holdMilliseconds, followsWrite, signal };
      const reply = await this.endpoint.send(raw);
      return { body: this.#decode<T>(reply, method, path, options), headers: reply.headers };
    };
    const attempt = () =>
      throttle.run(send, signal).catch(async (error) => {
        if (options.token !== undefined || !(await this.hasLoginExpired(token, error))) throw error;
        ({ token } = await this.prepare(options));
        return throttle.run(send, signal);
      });
    const lookUpReply =
      lookUp && (async () => lookUp().then((body) => (body === undefined ? undefined : { body, headers: {} })));
    let hasStatus = false;
    const status = (message: string) => {
      hasStatus = true;
      this.caller.log.status(message);
    };
    const history = { hasAnswered: () => this.endpoint.hasAnswered, lastSuccess: () => throttle.lastSuccess };
    try {
      return await withRetries(attempt, { ...options, lookUp: lookUpReply }, { signal, log: { status } }, history);
    } finally {
      // Without this, the engine would go on showing a fault that has passed.
      if (hasStatus) status("");
    }
  }

  async get<T>(path: string, options?: RequestOptions<T>): Promise<T> {
    return (await this.request("GET", path, options)).body;
  }

  async put<T>(path: string, body?: unknown, options?: RequestOptions<T>): Promise<T> {
    return (await this.request("PUT", path, { ...options, body })).body;
  }

  async post<T>(path: string, body?: unknown, options?: RequestOptions<T>): Promise<T> {
    return (await this.request("POST", path, { ...options, body })).body;
  }

  async delete<T>(path: string, options?: RequestOptions<T>): Promise<T> {
    return (await this.request("DELETE", path, options)).body;
  }

  /** Gives the object now, and again whenever it may have changed, until the caller stops or the operation ends. */
  async *watch<T>(path: string, options: RequestOptions<T> = {}): AsyncGenerator<T, never> {
    const indexHeader = `x-${this.endpoint.product.toLowerCase()}-index`;
    let reply = await this.request("GET", path, options);
    while (true) {
      yield reply.body;
      const index = String(reply.headers[indexHeader] ?? "");
      // With more waits than connections, the rest poll, so that none is stuck behind another.
      if (!this.endpoint.canBlock || !index) {
        await sleep(POLL_MILLISECONDS, options.signal ?? this.caller.signal);
        reply = await this.request("GET", path, options);
      } else {
        const query = { ...options.query, index: index === "0" ? "1" : index, wait: `${HOLD_MILLISECONDS}ms` };
        reply = await this.request("GET", path, { ...options, query, holdMilliseconds: HOLD_MILLISECONDS });
      }
    }
  }

  /** Runs a read-modify-write cycle while no other operation of this provider runs one under the same key. */
  exclusively<T>(key: string, task: () => Promise<T>): Promise<T> {
    return this.endpoint.locks.run(key, task);
  }

  #decode<T>(reply: RawReply, method: string, path: string, { text: asText, acceptedStatus }: RequestOptions): T {
    const { product, address } = this.endpoint;
    const text = reply.bytes.toString();
    if (reply.status >= 300 && !(reply.status === acceptedStatus && text.startsWith("{"))) {
      const summary = `${product} answered ${reply.status} to ${method} ${path}`;
      if (reply.status === 400 && text.includes("HTTP request to an HTTPS server")) {
        throw new TlsError(`${summary}: it speaks TLS. Use an https:// address.`);
      }
      throw new ApiError(summary, this.#describe(reply, text, method, path), { ...reply, text: text.trim() });
    }
    try {
      const isEmptyWrite = text.trim() === "" && (method !== "GET" || reply.status === 204);
      const body = asText ? text : isEmptyWrite ? undefined : parseJson(text);
      this.endpoint.hasAnswered = true;
      // The caller names the type that the API documents.
      return body as T;
    } catch {
      const what = isHtml(text) ? describePage(text) : "something that is not JSON";
      const message = `${address} answered ${method} ${path} with ${what}. Check that the address is ${product}'s HTTP API.`;
      throw new ConnectionError(message, { wasSent: true, isPassing: true });
    }
  }

  #describe({ status, headers }: RawReply, text: string, method: string, path: string): string {
    const { product } = this.endpoint;
    if (status < 400) {
      const where = headers.location?.replace(/\?.*/, "") ?? "another address";
      return `a redirect to ${where}. Redirects are not followed, to keep the token safe; set the address to ${product}'s own.`;
    }
    if (isHtml(text))
      return `${describePage(text)}, so from something in front of ${product}. Check the address and any proxy.`;
    return this.explain({ words: unnested(text.trim()) || "(no text)", status, method, path });
  }
}

const isHtml = (text: string) => /^\s*<(!doctype|html|head|body|h1|\?xml)/i.test(text);

function describePage(html: string): string {
  const title = /<(?:title|h1)>([^<]{1,100})</i.exec(html)?.[1];
  return title ? `an HTML page ("${title.trim()}")` : "an HTML page";
}

/** Adds a sentence of advice to the server's message. */
export const advise = (words: string, advice: string): string => `${words.replace(/\.$/, "")}. ${advice}`;
