/** Reads through an address that passes no write: an agent with `allow_write_http_from`, or a proxy for GET alone. */
import { describe, expect, test } from "vitest";
import { stopAfterAll, useConsul } from "../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../support/driver.ts";
import { startProxy } from "../support/proxy.ts";
import { tokenWith } from "./acl/support.ts";

const consul = await useConsul({ config: { http_config: { allow_write_http_from: ["127.0.0.1/32"] } } });
const writer = await useProvider("consul", consul);
const fromElsewhere = await stopAfterAll(startProxy(consul, { localAddress: "127.0.0.2" }));
const getOnly = await stopAfterAll(startProxy(consul));
getOnly.fault = ({ method }) => (method === "GET" ? undefined : { status: 405, body: "<html><h1>Not Allowed</h1>" });
const narrow = await tokenWith(consul, "narrow", 'key_prefix "open/" { policy = "read" }');

describe.each([
  ["allow_write_http_from", fromElsewhere],
  ["proxy", getOnly],
])("%s", (id, proxy) => {
  const start = (token = consul.token) => Provider.start("consul", settingsFor("consul", proxy, token));

  test("keys are read, and a hidden one is not taken for a missing one", async () => {
    await consul.api("PUT", "/v1/kv/open/a", "1");
    await using reader = await start(narrow.SecretID);
    const keys = ["a", "missing"].map((name) => ({ name, path: `open/${name}`, default: "none" }));
    expect((await reader.invoke("getKeys", { keys })).var).toEqual({ a: "1", missing: "none" });
    await expect(reader.invoke("getKeys", { keys: [{ name: "x", path: "shut/x" }] })).rejects.toThrow("key:read");
  });

  test("a refresh finds what is missing, and only with a token that could see it", async () => {
    const node = await writer.create("Node", { name: `node-${id}`, address: "192.0.2.1" });
    const service = await writer.create("Service", { name: "web", node: node.outputs.name });
    const keys = await writer.create("Keys", { keys: [{ path: `${id}/a`, value: "1" }] });
    await using reader = await start();
    for (const token of [narrow.SecretID, ""]) {
      await using blind = await start(token);
      for (const resource of [node, service]) {
        resource.provider = blind;
        await expect(resource.refresh()).rejects.toThrow(token ? "the token may not read" : "missing or hidden");
      }
    }
    for (const resource of [node, service, keys]) {
      resource.provider = reader;
      expect(await resource.refresh()).toEqual([]);
    }
    await consul.api("PUT", "/v1/catalog/deregister", { Node: node.outputs.name });
    await consul.api("DELETE", `/v1/kv/${id}/a`);
    expect([await node.refresh(), await service.refresh()]).toEqual(["gone", "gone"]);
    expect(await keys.refresh()).not.toEqual([]);
  });
});

test("a write that allow_write_http_from refuses does not blame the token", async () => {
  await using provider = await Provider.start("consul", settingsFor("consul", fromElsewhere));
  await expect(provider.create("AclPolicy", { rules: "#" })).rejects.toThrow(
    /allow_write_http_from takes no write[^\n]*$/,
  );
});
