/** Servers that answer for what cannot run here: Consul Enterprise, a newer Consul and AWS. */
import type { IncomingHttpHeaders } from "node:http";
import { agentClient } from "../../scripts/agents/http.ts";
import type { Agent } from "../support/agents.ts";
import { startProxy } from "../support/proxy.ts";

export interface Call {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
  token: string;
}

/** A loopback server that gives these answers, and records the calls that it gets. */
export async function startServer(answer: (call: Call) => Response | Promise<Response>, token = "") {
  const calls: Call[] = [];
  const proxy = await startProxy({ address: "" });
  const { address, stop } = proxy;
  proxy.fault = async ({ method, url, headers, body }) => {
    const { pathname: path, searchParams: query } = new URL(url, address);
    const call = { method, path, query, headers, body: String(body), token: String(headers["x-consul-token"] ?? "") };
    calls.push(call);
    const reply = await answer(call);
    const kept = [...reply.headers].filter(([name]) => /^(x-consul|content-type)/.test(name));
    return { status: reply.status, headers: Object.fromEntries(kept), body: await reply.text() };
  };
  return { ...agentClient(address, "X-Consul-Token", token), address, token, calls, stop, [Symbol.asyncDispose]: stop };
}

/** Answers a call, perhaps with the help of the agent behind. */
export type Handler = (call: Call, forward: (call: Call) => Promise<Response>) => Promise<Response>;

/** Such a server in front of a real agent, to be used in its place. */
export async function startFront(agent: Agent, handle: Handler = (call, forward) => forward(call)) {
  const forward = ({ method, path, query, body, token }: Call) => agent.fetch(method, `${path}?${query}`, body, token);
  return { ...agent, ...(await startServer((call) => handle(call, forward), agent.token)) };
}

export type Front = Awaited<ReturnType<typeof startFront>>;
