/**
 * Loopback ports that no other test process is given. A process takes them in blocks, and holds a block by listening
 * on its first port: a lock that all processes see, and that ends with its holder.
 */
import { randomInt } from "node:crypto";
import { createServer, type Server } from "node:net";

export interface PortRange {
  first: number;
  last: number;
}

const BLOCK_SIZE = 100;

/** Both ranges lie below the ports that the kernel gives to outgoing connections. */
const FOR_AGENTS = { lowest: 11_000, blocks: 90 };
const FOR_TASKS = { lowest: 20_000, blocks: 120 };

function listenOn(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).once("error", () => resolve(undefined));
    server.listen(port, "127.0.0.1", () => resolve(server));
  });
}

async function reserveBlock({ lowest, blocks }: typeof FOR_AGENTS): Promise<PortRange> {
  // The block that was let go last may still have agents that are shutting down, so the search starts anywhere.
  const offset = randomInt(blocks);
  for (let tried = 0; tried < blocks; tried++) {
    const lock = lowest + ((offset + tried) % blocks) * BLOCK_SIZE;
    if ((await listenOn(lock))?.unref()) return { first: lock + 1, last: lock + BLOCK_SIZE - 1 };
  }
  throw new Error(`No block of loopback ports is free from ${lowest} to ${lowest + blocks * BLOCK_SIZE - 1}.`);
}

async function* freePorts(): AsyncGenerator<number, never> {
  for (;;) {
    const { first, last } = await reserveBlock(FOR_AGENTS);
    for (let port = first; port <= last; port++) {
      const probe = await listenOn(port);
      if (!probe) continue;
      await new Promise((resolve) => probe.close(resolve));
      yield port;
    }
  }
}

const supply = freePorts();

/** A port where nothing listens. It stays the caller's for as long as this process lives. */
export const freePort = async (): Promise<number> => (await supply.next()).value;

export async function freePortsFor<Name extends string>(names: Name[]): Promise<Record<Name, number>> {
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await freePort()])));
}

/** A range for one Nomad client's tasks. A client knows only which ports it has given out itself. */
export const reserveTaskPorts = () => reserveBlock(FOR_TASKS);
