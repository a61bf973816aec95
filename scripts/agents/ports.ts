import { randomInt } from "node:crypto";
import { createServer } from "node:net";

// Below the ports that Nomad gives to tasks (from 20000) and that the kernel gives to outgoing connections.
const [lowest, highest] = [11_000, 20_000];
const handedOut = new Set<number>();

/** A loopback port that is free now. Another process can still win it, so whoever binds it must be ready to retry. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(lowest, highest);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await canBind(port)) return port;
  }
}

function canBind(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}
