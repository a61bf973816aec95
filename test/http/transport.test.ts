/** What the two runtimes' transports must do alike. The test runs on both builds. */
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { describe, expect, test } from "vitest";
import { stopAfterAll, useConsul, useNomad } from "../support/agents.ts";
import { makeChain } from "../support/certificates.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { startProxy } from "../support/proxy.ts";
import { connectWith, tokenKey } from "./connection.ts";

const chain = await stopAfterAll(makeChain("IP:127.0.0.1,IP:192.0.2.7,IP:2001:db8::7,DNS:cluster.test"));
const { caFile } = chain;
const [nomad, consul] = await Promise.all([useNomad({ tls: chain, client: false }), useConsul({ tls: chain })]);

async function listening(server: net.Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { address: `127.0.0.1:${server.address().port}`, [Symbol.dispose]: () => void server.close() };
}

function forward(socket: net.Socket, { address }: { address: string }) {
  const upstream = net.connect(Number(new URL(address).port), "127.0.0.1");
  upstream
    .on("error", () => socket.destroy())
    .pipe(socket.on("error", () => upstream.destroy()))
    .pipe(upstream);
}

describe.concurrent.each([
  { name: "nomad", agent: nomad },
  { name: "consul", agent: consul },
])("$name", ({ name, agent }) => {
  const connect = (settings, env = {}) => connectWith(name, { ...settingsFor(name, agent), caFile, ...settings }, env);

  test("trusts a CA file that holds only the intermediate, and not another of the same root", async () => {
    expect(await connect({})).toBe("connected");
    await expect(connect({ caFile: chain.siblingFile })).rejects.toThrow("not trusted");
  });

  test.each(["192.0.2.7", "2001:db8::7", "[2001:db8::7]", "cluster.test"])("takes %s as tlsServerName", async (name) =>
    expect(await connect({ tlsServerName: name })).toBe("connected"),
  );

  test.each(["192.0.2.8", "other.test"])("refuses a certificate that is not for %s", (tlsServerName) =>
    expect(connect({ tlsServerName })).rejects.toThrow(/for another name.*Use that name, or set tlsServerName/),
  );

  test("checks the certificate against the address, whatever the Host header says", async () =>
    expect(await connect({ headers: [{ name: "Host", value: "other.test" }] })).toBe("connected"));

  test("tunnels through HTTPS_PROXY, and says when it refuses", async () => {
    const asked: string[] = [];
    const server = http.createServer().on("connect", ({ url, headers }, socket) => {
      socket.on("error", () => undefined);
      if (headers["proxy-authorization"] !== `Basic ${btoa("ann:right")}`) return socket.end("HTTP/1.1 407 No\r\n\r\n");
      asked.push(url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      forward(socket, agent);
    });
    using proxy = await listening(server);
    const through = (password: string) =>
      connect({ address: "https://cluster.test:4646" }, { HTTPS_PROXY: `http://ann:${password}@${proxy.address}` });
    expect(await through("right")).toBe("connected");
    expect(asked).toEqual(["cluster.test:4646"]);
    await expect(through("hunter2")).rejects.toThrow(/^(?!.*hunter2).*the proxy answered 407 to CONNECT/s);
  });

  test.each(["end", "resetAndDestroy"])("waits behind a balancer that can only %s each connection", async (refuse) => {
    let refusals = 0;
    const server = net.createServer((socket) => {
      // The retries of one request give up after seven tries.
      if (refusals > 8) return forward(socket, agent);
      refusals++;
      socket
        .on("error", () => undefined)
        .resume()
        [refuse]();
    });
    using balancer = await listening(server);
    expect(await connect({ address: `https://${balancer.address}`, waitForReady: "2m" })).toBe("connected");
  });

  test("does not wait for a certificate that it does not trust", () =>
    expect(connect({ caFile: chain.siblingFile, waitForReady: "1h" })).rejects.toThrow("not trusted"));

  test("says when the port is not HTTP's", async () => {
    using other = await listening(
      net.createServer((socket) =>
        socket
          .on("error", () => undefined)
          .end("SSH-2.0\r\n")
          .resume(),
      ),
    );
    await expect(connectWith(name, { address: other.address, [tokenKey[name]]: "t" })).rejects.toThrow(
      "not speak HTTP",
    );
  });
});

test("a write on a kept connection that breaks is never sent again behind the client's back", async () => {
  await using proxy = await startProxy(consul, { tls: chain });
  await using provider = await Provider.start("consul", { ...settingsFor("consul", proxy), caFile });
  const policy = await provider.create("AclPolicy", { rules: "#" });
  for (const [pattern, write] of [
    [/^PUT \/v1\/acl\/policy/, () => policy.up({ rules: "##" })],
    [/^DELETE/, () => policy.destroy()],
  ] as const) {
    provider.logs.length = 0;
    proxy.breakNext(pattern, "refuse");
    await write();
    await eventually(() => expect(policy.logged("status")).toMatch(/retrying: .*the connection broke/));
  }
});
