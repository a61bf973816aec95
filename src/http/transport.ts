/** The call that sends bytes. It is all that differs between the runtimes: it neither retries nor follows a redirect. */
import type { IncomingHttpHeaders } from "node:http";
import type { TlsOptions } from "./tls.ts";

/** How to reach one server. */
export interface Route {
  url: URL;
  socketPath?: string;
  proxy?: string;
  tls?: TlsOptions;
}

export interface Outgoing {
  method: string;
  /** The path and query string. */
  target: string;
  headers: Record<string, string>;
  body?: string | Buffer;
}

/** The reply, before it is parsed. */
export interface RawReply {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

export interface Transport {
  /** A failure has the socket's or TLS's `code`. */
  send(request: Outgoing, signal: AbortSignal): Promise<RawReply>;
  /** Closes the pool's connections. A later request opens new ones. */
  close(): void;
}
