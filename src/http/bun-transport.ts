/** Bun's `fetch` is native code, and takes a fraction of the CPU time of its `node:http`. */
import { nodeTransport } from "./node-transport.ts";
import type { Outgoing, RawReply, Route, Transport } from "./transport.ts";

declare const Bun: {
  FetchSession: new (options: object) => { fetch(url: string, init: object): Promise<Response>; close(): void };
};

export function bunTransport(route: Route): Transport {
  const { url, socketPath, proxy, tls } = route;
  // Steppe has chosen the proxy by Go's rules, so Bun must not look at the environment.
  const way = socketPath ? { unix: socketPath } : { proxy: proxy ? { url: proxy, respectNoProxy: false } : false };
  const session = new Bun.FetchSession({ ...way, tls });
  const { origin } = url;

  async function send({ method, target, headers, body }: Outgoing, signal: AbortSignal): Promise<RawReply> {
    const sent =
      method === "GET" ? { headers } : unrepeatable(headers, Buffer.isBuffer(body) ? body : Buffer.from(body ?? ""));
    const init = { method, ...sent, signal, redirect: "manual", decompress: false };
    const response = await session.fetch(origin + target, init);
    const bytes = Buffer.from(await response.arrayBuffer());
    return { status: response.status, headers: Object.fromEntries(response.headers), bytes };
  }

  /** Bun 1.5 has one code for every failed handshake, so a harmless request through `node:https` learns the reason. */
  async function explainHandshake(error: Error, signal: AbortSignal): Promise<never> {
    const transport = nodeTransport(route);
    await transport.send({ method: "HEAD", target: url.pathname, headers: {} }, signal).finally(transport.close);
    throw error;
  }

  return {
    send: (request, signal) =>
      send(request, signal).catch((error: NodeJS.ErrnoException) => {
        if (error.code === "EPROTO") return explainHandshake(error, signal);
        // The text after the code is advice for programmers, not for users.
        throw error.code && error.message.startsWith(error.code)
          ? Object.assign(error, { message: error.code })
          : error;
      }),
    close: () => session.close(),
  };
}

/**
 * When a kept connection breaks, Bun 1.5 silently sends a PUT or a DELETE again, though Nomad and Consul create objects
 * with PUT. It cannot do that with a body that is a stream.
 */
function unrepeatable(headers: Outgoing["headers"], bytes: Buffer) {
  // A "direct" stream ends with its last byte. In Bun 1.5, another kind may outlast the reply and cost the connection.
  const source: object = {
    type: "direct",
    pull(sink: { write(bytes: Buffer): void; end(): void }) {
      sink.write(bytes);
      sink.end();
    },
  };
  const body = new ReadableStream(source);
  return { headers: { ...headers, "content-length": String(bytes.length) }, body };
}
