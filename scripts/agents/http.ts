import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";

/** Paths of PEM files. The certificate must name 127.0.0.1. */
export interface AgentTls {
  caFile: string;
  certFile: string;
  keyFile: string;
  /** Demand a client certificate. */
  verifyClient?: boolean;
  /** What `fetch` and `api` present when one is demanded; by default the agent's own pair. */
  clientCertFile?: string;
  clientKeyFile?: string;
}

export interface AgentClient {
  /** A string or bytes are sent as they are, any other body as JSON. The token `""` sends none. */
  fetch(method: string, path: string, body?: unknown, token?: string): Promise<Response>;
  /** The parsed answer (`undefined` when empty). Throws unless the status is 2xx. */
  api<T = unknown>(method: string, path: string, body?: unknown): Promise<T>;
}

/** Vitest sets no deadline for the top level of a test file, where agents start. */
const HANG_MS = 120_000;

export function agentClient(address: string, tokenHeader: string, ownToken: string, tls?: AgentTls): AgentClient {
  const credentials = tls && {
    allowPartialTrustChain: true,
    ca: readFileSync(tls.caFile),
    cert: readFileSync(tls.clientCertFile ?? tls.certFile),
    key: readFileSync(tls.clientKeyFile ?? tls.keyFile),
  };

  const fetch: AgentClient["fetch"] = async (method, path, body, token = ownToken) => {
    const payload = typeof body === "string" || body instanceof Uint8Array ? body : (JSON.stringify(body) ?? "");
    const headers = { "content-length": Buffer.byteLength(payload), ...(token && { [tokenHeader]: token }) };
    const reply = await new Promise<http.IncomingMessage>((resolve, reject) => {
      // Each request has its own connection, since the server can close a kept one just as it is reused.
      const options = { method, headers, agent: false, signal: AbortSignal.timeout(HANG_MS), ...credentials };
      (tls ? https : http).request(`${address}${path}`, options, resolve).on("error", reject).end(payload);
    });
    const bytes = await buffer(reply);
    return new Response(bytes.length > 0 ? bytes : null, {
      status: reply.statusCode,
      headers: Object.entries(reply.headers).map(([name, value]) => [name, String(value)]),
    });
  };

  async function api<T>(method: string, path: string, body?: unknown): Promise<T> {
    const response = await fetch(method, path, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : (undefined as T);
  }

  return { fetch, api };
}
