import querystring from "node:querystring";
import pLimit from "p-limit";
import { Cancelled } from "../model/errors.ts";
import type { Environment } from "../model/package.ts";
import { withoutBom } from "../model/text.ts";
import { bunTransport } from "./bun-transport.ts";
import { Locks } from "./concurrency.ts";
import { connectionError } from "./errors.ts";
import { nodeTransport } from "./node-transport.ts";
import { proxyFor } from "./proxy.ts";
import { Throttle } from "./throttle.ts";
import { type TlsSettings, tlsOptions } from "./tls.ts";
import type { Outgoing, RawReply, Transport } from "./transport.ts";

export interface EndpointSettings extends TlsSettings {
  address: string;
  /** Forces TLS, whatever the address says. */
  https?: boolean;
  httpAuth?: string;
  headers?: { name: string; value: string }[];
}

export interface RawRequest extends Outgoing {
  /** How long the server may hold a blocking query. */
  holdMilliseconds?: number;
  /** A read that follows a write is sent even after a cancellation, so that the write is recorded. */
  followsWrite?: boolean;
  signal: AbortSignal;
}

/** Two queues of this size keep two provider processes under Nomad's limit of 100 connections for each address. */
const LANE_SIZE = 24;
const ANSWER_MILLISECONDS = 60_000;
/** A write whose operation times out gets this long to finish, so that what it made can be recorded. */
const WRITE_GRACE_MILLISECONDS = 2000;

/** One server address with its connection pool, shared by all operations. It never follows a redirect. */
export class Endpoint {
  readonly product: string;
  /** The address for messages, without credentials. */
  readonly address: string;
  /** What a gateway may echo of basic authentication: the whole of it, and the password. */
  readonly credentials: string[];
  /** Consul limits reads and writes separately. */
  readonly throttles = { read: new Throttle(), write: new Throttle() };
  readonly locks = new Locks();
  /** Blocking queries have a queue of their own, so that long waits never starve other calls. */
  readonly #blockingLane = pLimit(LANE_SIZE);
  /** Until the API has answered once, a refused connection most likely means a wrong address. */
  hasAnswered = false;
  readonly #lane = pLimit(LANE_SIZE);
  readonly #transport: Transport;
  readonly #headers: Outgoing["headers"];
  readonly #prefix: string;

  constructor(product: string, settings: EndpointSettings, environment: Environment) {
    const { url, socketPath } = parseAddress(settings.address, settings.https);
    const tls = url.protocol === "https:" ? tlsOptions(settings, url.hostname) : undefined;
    const route = { url, socketPath, tls, proxy: proxyFor(url, environment) };

    this.product = product;
    this.#prefix = url.pathname.replace(/\/+$/, "");
    this.address = socketPath ? `unix://${socketPath}` : url.origin + this.#prefix;
    this.#transport = process.versions.bun ? bunTransport(route) : nodeTransport(route);
    const basic = basicAuthentication(settings, url);
    this.credentials = basic ? [basic, basic.slice(basic.indexOf(":") + 1)] : [];
    this.#headers = sharedHeaders(settings, basic);
  }

  /** Whether a blocking query would be sent at once. */
  get canBlock(): boolean {
    return this.#blockingLane.activeCount < LANE_SIZE;
  }

  tokenHeader(token: string): Record<string, string> {
    return token ? { [`x-${this.product.toLowerCase()}-token`]: token } : {};
  }

  /** Closes the pool's connections. A later request opens new ones. */
  close(): void {
    this.#transport.close();
  }

  send(request: RawRequest): Promise<RawReply> {
    return (request.holdMilliseconds ? this.#blockingLane : this.#lane)(() => this.#exchange(request));
  }

  #exchange(given: RawRequest): Promise<RawReply> {
    const { method, target, headers, body, holdMilliseconds = 0, followsWrite, signal } = given;
    const isCancelled = () => signal.reason instanceof Cancelled;
    if (!(followsWrite && isCancelled())) signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<RawReply>();
    const fail = (error: Error) => reject(connectionError(error, this.product, this.address));
    const sending = new AbortController();
    const request = { method, target: this.#prefix + target, headers: { ...this.#headers, ...headers }, body };
    this.#transport.send(request, sending.signal).then(resolve, fail);
    const giveUpAfter = (milliseconds: number, reason: () => void) =>
      setTimeout(() => {
        reason();
        sending.abort();
      }, milliseconds);
    const waitTime = ANSWER_MILLISECONDS + holdMilliseconds;
    let timer = giveUpAfter(waitTime, () => fail(new Error(`no answer within ${Math.round(waitTime / 1000)} seconds`)));
    const onAbort = () => {
      // The engine waits for us after one Ctrl-C, and ends the process after a second.
      if (isCancelled() && (method !== "GET" || followsWrite)) return;
      clearTimeout(timer);
      timer = giveUpAfter(method === "GET" ? 0 : WRITE_GRACE_MILLISECONDS, () => reject(signal.reason));
    };
    signal.addEventListener("abort", onAbort);
    return promise.finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
    });
  }
}

/** Gives `user:password`, from the setting or else from the address. */
function basicAuthentication({ httpAuth }: EndpointSettings, url: URL): string {
  const fromUrl = url.username && querystring.unescape(`${url.username}:${url.password}`);
  const given = withoutBom(httpAuth ?? "").replace(/[\r\n]+$/, "") || fromUrl;
  return given && !given.includes(":") ? `${given}:` : given;
}

/** What every request carries: the basic authentication, and the headers of the settings. */
function sharedHeaders({ headers = [] }: EndpointSettings, basic: string): Outgoing["headers"] {
  const values = new Map<string, string[]>();
  if (basic) values.set("authorization", [`Basic ${Buffer.from(basic).toString("base64")}`]);
  for (const { name, value } of headers) {
    const key = name.trim().toLowerCase();
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(key)) throw new Error(`headers: ${JSON.stringify(name)} is not a header name`);
    values.set(key, [...(values.get(key) ?? []), headerValue(`the value of header ${name}`, value)]);
  }
  return Object.fromEntries(Array.from(values, ([key, list]) => [key, list.join(key === "cookie" ? "; " : ", ")]));
}

/** Takes a value as people save it, with a BOM or a line end, and refuses what a header cannot carry. */
export function headerValue(what: string, text: string): string {
  const value = text.trim();
  if (/[^\t\x20-\x7e\x80-\xff]/.test(value)) throw new Error(`${what} has a character that HTTP cannot carry`);
  return value;
}

function parseAddress(given: string, forceTls = false): { url: URL; socketPath?: string } {
  const address = given.trim();
  const [, scheme = "http", rest = ""] = /^(?:([a-z][a-z\d+.-]*):\/\/)?(.*)$/is.exec(address) ?? [];
  const protocol = forceTls ? "https" : scheme.toLowerCase();
  if (scheme === "unix") return { url: new URL(`${forceTls ? "https" : "http"}://localhost`), socketPath: rest };
  const url = /^https?$/i.test(scheme) ? URL.parse(`${protocol}://${rest}`) : null;
  if (url) return { url };
  const shown = JSON.stringify(address.replace(/^([a-z][a-z\d+.-]*:\/\/)?.*@/is, "$1"));
  throw new Error(`address ${shown} is not valid: use host:port, http://…, https://… or unix://…`);
}
