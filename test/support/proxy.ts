import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { AgentTls } from "../../scripts/agents/http.ts";

export interface Seen {
  method: string;
  /** With the query string. */
  url: string;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

/** `refuse` drops the connection before the server hears of the request, and `cut` after it has acted. */
export type Fault =
  | "refuse"
  | "cut"
  | { delay: number }
  | { status: number; body?: string; headers?: Record<string, string>; afterActing?: true };

export interface ProxyOptions {
  /** Serves HTTPS with this certificate, and trusts its CA towards the server. */
  tls?: AgentTls;
  /** Is taken off each path. */
  prefix?: string;
  socketPath?: string;
  /** The loopback address that the server sees requests come from. */
  localAddress?: string;
}

/** A loopback proxy in front of an agent, which records requests and breaks those that `fault` picks. */
export async function startProxy(target: { address: string; token?: string }, options: ProxyOptions = {}) {
  const { tls, prefix = "", socketPath, localAddress } = options;
  const pem = tls && { ca: readFileSync(tls.caFile), cert: readFileSync(tls.certFile), key: readFileSync(tls.keyFile) };
  const transport = pem ? https : http;
  const agent = new transport.Agent({ keepAlive: true, localAddress, allowPartialTrustChain: true, ...pem });

  function forward({ method, url, headers, body }: Seen, client: http.ServerResponse) {
    return new Promise<http.IncomingMessage>((resolve, reject) => {
      const request = transport.request(proxy.target + url.slice(prefix.length), { method, headers, agent }, resolve);
      client.on("close", () => request.destroy());
      request.on("error", reject).end(body);
    });
  }

  async function handle(request: http.IncomingMessage, response: http.ServerResponse) {
    const seen = { method: request.method, url: request.url, headers: request.headers, body: await buffer(request) };
    proxy.requests.push(seen);
    const fault = await proxy.fault?.(seen);
    if (fault === "refuse") return request.socket.destroy();
    if (fault?.delay) await sleep(fault.delay);
    const reply = fault?.status && !fault.afterActing ? undefined : await forward(seen, response);
    const body = reply && (await buffer(reply));
    await proxy.afterActing?.(seen);
    if (fault === "cut") return request.socket.destroy();
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end(fault.body);
    response.writeHead(reply.statusCode, reply.headers).end(body);
  }

  // A kept connection that the proxy closed just as it was reused would be a fault that no test asked for.
  const server = transport.createServer({ ...pem, keepAliveTimeout: 0 }, (request, response) =>
    handle(request, response).catch(() => request.socket.destroy()),
  );
  await once(socketPath ? server.listen(socketPath) : server.listen(0, "127.0.0.1"), "listening");
  const open = new Set<Socket>();
  server.on("connection", async (socket) => {
    open.add(socket.on("close", () => open.delete(socket)));
    // The end of the connection that this one replaces may be reported just after it.
    await setImmediate();
    proxy.mostConnections = Math.max(proxy.mostConnections, [...open].filter(({ readable }) => readable).length);
  });

  const proxy = {
    address: socketPath
      ? `unix://${socketPath}`
      : `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}${prefix}`,
    token: target.token ?? "",
    target: target.address,
    requests: [] as Seen[],
    mostConnections: 0,
    fault: undefined as ((request: Seen) => Fault | undefined | Promise<Fault | undefined>) | undefined,
    /** Runs when the server has answered and the client does not know it yet. */
    afterActing: undefined as ((request: Seen) => unknown) | undefined,
    /** Breaks the next requests that match `METHOD url`, one for each fault given. */
    breakNext(pattern: RegExp, ...faults: Fault[]) {
      proxy.fault = ({ method, url }) => (pattern.test(`${method} ${url}`) ? faults.shift() : undefined);
    },
    async stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
    [Symbol.asyncDispose]: () => proxy.stop(),
  };
  return proxy;
}

export type Proxy = Awaited<ReturnType<typeof startProxy>>;
