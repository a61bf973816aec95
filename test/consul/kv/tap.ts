import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { Agent } from "../../support/agents.ts";
import { Provider, settingsFor } from "../../support/driver.ts";

/** A request that would change something. `size` counts a transaction's operations, and is 0 for any other. */
export interface SeenWrite {
  path: string;
  size: number;
  forward(): Promise<Response>;
}

/** A provider whose writes are counted, and pass through `meddle`. Where that gives no reply, the connection is cut. */
export async function tappedProvider(
  agent: Agent,
  meddle: (write: SeenWrite, index: number) => Promise<Response | undefined> = ({ forward }) => forward(),
) {
  const writes: SeenWrite[] = [];
  const server = createServer(async (request, response) => {
    const { method = "GET", url = "", headers } = request;
    const body = await buffer(request);
    const forward = () => agent.fetch(method, url, body, String(headers["x-consul-token"] ?? ""));
    const path = url.replace(/\?.*/, "");
    const write = { path, size: path === "/v1/txn" ? JSON.parse(body.toString()).length : 0, forward };
    const isRead = method === "GET" || body.includes('"Verb":"get"');
    const reply = await (isRead ? forward() : meddle(write, writes.push(write) - 1));
    if (!reply) return response.destroy();
    const passed = [...reply.headers].filter(([name]) => name.startsWith("x-consul-"));
    response.writeHead(reply.status, Object.fromEntries(passed)).end(await reply.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = await Provider.start("consul", settingsFor("consul", { ...agent, address }));
  const stop = async () => {
    await provider.stop();
    server.close().closeAllConnections();
  };
  return { provider, writes, [Symbol.asyncDispose]: stop };
}

export async function losingFirstReply({ forward }: SeenWrite, index: number) {
  const reply = await forward();
  return index === 0 ? undefined : reply;
}
