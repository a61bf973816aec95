import http from "node:http";
import { buffer } from "node:stream/consumers";
import type { Agent } from "../agents/index.ts";

/** Bare HTTP calls over kept connections: the least that any provider must spend. */
export function bareClient({ address, token }: Pick<Agent, "address" | "token">) {
  const options = { agent: new http.Agent({ keepAlive: true }), headers: { authorization: `Bearer ${token}` } };
  return async (method: string, path: string, body?: string) => {
    const response = await new Promise<http.IncomingMessage>((resolve, reject) =>
      http
        .request(address + path, { ...options, method }, resolve)
        .on("error", reject)
        .end(body),
    );
    const text = (await buffer(response)).toString();
    if (response.statusCode !== 200) throw new Error(`${method} ${path} gave ${response.statusCode}: ${text}`);
    return { text, headers: response.headers };
  };
}
