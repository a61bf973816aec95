import { isIP } from "node:net";
import { createSecureContext } from "node:tls";
import { proxyOptions, withoutBrackets } from "./proxy.ts";
import type { TlsOptions } from "./tls.ts";
import type { Route, Transport } from "./transport.ts";

export function nodeTransport({ url, socketPath, proxy, tls }: Route): Transport {
  // Bun seldom needs these modules, and loading them would slow every start.
  const http = tls ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
  const secure = tls && agentOptions(tls);
  const agent = new http.Agent({ ...secure, keepAlive: true, ...proxyOptions(proxy) });
  const server = socketPath ? { socketPath } : { hostname: withoutBrackets(url.hostname), port: url.port || undefined };
  return {
    send: ({ method, target: path, headers, body }, signal) =>
      new Promise((resolve, reject) => {
        const request = http.request({ ...server, agent, method, path, headers }, (response) => {
          const chunks: Buffer[] = [];
          response.on("data", (chunk: Buffer) => chunks.push(chunk));
          response.on("error", reject);
          response.on("end", () =>
            resolve({ status: response.statusCode ?? 0, headers: response.headers, bytes: Buffer.concat(chunks) }),
          );
        });
        signal.onabort = () => request.destroy();
        request.on("error", reject).end(body);
      }),
    close: () => agent.destroy(),
  };
}

const agentOptions = ({ serverName, rejectUnauthorized, checkServerIdentity, ...material }: TlsOptions) => ({
  // If the certificates were given as text, they would be parsed for each connection and copied for each request.
  secureContext: createSecureContext(material),
  // TLS's extension for the server's name cannot carry an IP address.
  servername: isIP(serverName) ? "" : serverName,
  rejectUnauthorized,
  checkServerIdentity,
});
