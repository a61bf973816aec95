import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Agent } from "../../support/agents.ts";

export interface Call {
  method: string;
  /** Without the query. */
  path: string;
  body: string;
  /** Sends the request on to the agent, with another body if one is given. */
  forward(body?: unknown): Promise<Response>;
}

/** A server in front of an agent. When the handler gives no response, the connection is cut. */
export async function startProxy(agent: Agent, handle: (call: Call) => Promise<Response | undefined>) {
  const server = createServer(async (request, response) => {
    const { method = "GET", url = "", headers } = request;
    const body = await text(request);
    const forward = (sent: unknown = body) => agent.fetch(method, url, sent, String(headers["x-nomad-token"] ?? ""));
    const reply = await handle({ method, path: url.replace(/\?.*/, ""), body, forward });
    if (!reply) return response.destroy();
    const passed = [...reply.headers].filter(([name]) => name.startsWith("x-nomad-"));
    response.writeHead(reply.status, Object.fromEntries(passed)).end(await reply.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = async () => {
    server.close().closeAllConnections();
  };
  const { port } = server.address() as AddressInfo;
  return { address: `http://127.0.0.1:${port}`, token: agent.token, stop, [Symbol.asyncDispose]: stop };
}

/** Lets the first write reach the agent, and loses its reply. */
export function losingFirstWrite() {
  let isLost = false;
  return async ({ method, forward }: Call) => {
    const reply = await forward();
    if (method === "GET" || isLost) return reply;
    isLost = true;
    return undefined;
  };
}
