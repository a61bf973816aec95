import type { Agent } from "../../support/agents.ts";
import { Provider, settingsFor } from "../../support/driver.ts";
import { type Fault, startProxy } from "../../support/proxy.ts";

/** A request that would change something. `size` counts a transaction's operations, and is 0 for any other. */
interface SeenWrite {
  size: number;
  index: number;
  body: Buffer;
}

/** A provider whose writes are counted, and broken where `meddle` says so. */
export async function tappedProvider(agent: Agent, meddle?: (write: SeenWrite) => Promise<Fault | undefined>) {
  const writes: SeenWrite[] = [];
  const proxy = await startProxy(agent);
  proxy.fault = ({ method, url, body }) => {
    if (method === "GET" || body.includes('"Verb":"get"')) return undefined;
    const size = url.startsWith("/v1/txn") ? JSON.parse(body.toString()).length : 0;
    const write = { size, index: writes.length, body };
    writes.push(write);
    return meddle?.(write);
  };
  const provider = await Provider.start("consul", settingsFor("consul", proxy));
  const stop = async () => {
    await provider.stop();
    await proxy.stop();
  };
  /** The sizes of the writes, largest first, since some are sent at once. */
  const sizes = () => writes.map(({ size }) => size).sort((a, b) => b - a);
  return { provider, writes, sizes, [Symbol.asyncDispose]: stop };
}

export const losingFirstReply = async ({ index }: SeenWrite) => (index === 0 ? "cut" : undefined);
