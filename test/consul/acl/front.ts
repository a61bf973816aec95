import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { agentClient } from "../../../scripts/agents/http.ts";
import type { Agent } from "../../support/agents.ts";

export interface Call {
  method: string;
  path: string;
  query: URLSearchParams;
  body: string;
  token: string;
}

/** Answers a call, perhaps with the help of the agent behind. Giving nothing breaks the connection. */
export type Handler = (call: Call, forward: (call: Call) => Promise<Response>) => Promise<Response | undefined>;

export interface Front extends Agent, AsyncDisposable {
  calls: Call[];
}

/** A loopback server in front of a real agent, to be used in its place. It records the calls that it gets. */
export async function startFront(agent: Agent, handle: Handler = (call, forward) => forward(call)): Promise<Front> {
  const calls: Call[] = [];
  const forward = ({ method, path, query, body, token }: Call) => agent.fetch(method, `${path}?${query}`, body, token);
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url ?? "", "http://front");
    const token = String(request.headers["x-consul-token"] ?? "");
    const call = { method: request.method ?? "", path, query, token, body: await text(request) };
    calls.push(call);
    const reply = await handle(call, forward);
    if (!reply) return response.destroy();
    const headers = [...reply.headers].filter(([name]) => name.startsWith("x-consul"));
    return response.writeHead(reply.status, Object.fromEntries(headers)).end(await reply.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const stop = async () => server.close().closeAllConnections();
  const client = agentClient(address, "X-Consul-Token", agent.token);
  return { ...agent, ...client, address, calls, stop, [Symbol.asyncDispose]: stop };
}

/** Loses the reply to the first write to this path, after `behind` has handled it. */
export function losingReply(path: string, behind: Handler = (call, forward) => forward(call)): Handler {
  let isLost = false;
  return async (call, forward) => {
    const reply = await behind(call, forward);
    if (isLost || call.method === "GET" || call.path !== path) return reply;
    isLost = true;
    return undefined;
  };
}
