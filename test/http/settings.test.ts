import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { freePort } from "../../scripts/agents/ports.ts";
import { startConsul, useConsul, useNomad } from "../support/agents.ts";
import { Provider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { startProxy } from "../support/proxy.ts";
import { connectWith, tokenKey } from "./connection.ts";

const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
const wrongToken = "11111111-2222-3333-4444-555555555555";
const basic = (credentials: string) => `Basic ${btoa(credentials)}`;

describe.concurrent.each([
  { name: "nomad", agent: nomad, variables: ["NOMAD_ADDR", "NOMAD_TOKEN", "NOMAD_HTTP_AUTH"] },
  { name: "consul", agent: consul, variables: ["CONSUL_HTTP_ADDR", "CONSUL_HTTP_TOKEN", "CONSUL_HTTP_AUTH"] },
])("$name", ({ name, agent, variables: [ADDRESS, TOKEN, AUTH] }) => {
  const connect = (settings, env = {}) =>
    connectWith(name, { address: agent.address, [tokenKey[name]]: agent.token, ...settings }, env);

  test("takes an address and a token as people save them", async () => {
    for (const address of [`${agent.address}/`, agent.address.replace("http://", ""), ` ${agent.address}\r\n`]) {
      expect(await connect({ address, [tokenKey[name]]: `\uFEFF${agent.token}\r\n` })).toBe("connected");
    }
  });

  test("falls back on the environment", async () => {
    expect(await connectWith(name, {}, { [ADDRESS]: agent.address, [TOKEN]: agent.token })).toBe("connected");
    expect(await connect({}, { [ADDRESS]: "ftp://wrong", [TOKEN]: wrongToken })).toBe("connected");
  });

  test("reaches a Unix socket", async () => {
    await using proxy = await startProxy(agent, { socketPath: join(agent.directory, "api.sock") });
    expect(await connect({ address: proxy.address })).toBe("connected");
  });

  test("sends a path prefix, basic authentication and repeated headers", async () => {
    await using proxy = await startProxy(agent, { prefix: "/behind/proxy" });
    const headers = ["red", "blue"].map((value) => ({ name: "X-Team", value }));
    await connect({ address: `${proxy.address}/`, httpAuth: "ann:pa:ss", headers }, { [AUTH]: "loser" });
    await connect({ address: proxy.address }, { [AUTH]: "bob" });
    await connect({ address: proxy.address.replace("//", "//eve:p%40ss@") });
    await connect({ address: proxy.address.replace("//", "//joe:100%@") });
    expect(proxy.requests).toMatchObject([
      {
        url: expect.stringMatching("^/behind/proxy/v1/acl/"),
        headers: { authorization: basic("ann:pa:ss"), "x-team": "red, blue" },
      },
      { headers: { authorization: basic("bob:") } },
      { headers: { authorization: basic("eve:p@ss") } },
      { headers: { authorization: basic("joe:100%") } },
    ]);
  });

  test("goes through the proxy that the environment names, except to this machine", async () => {
    await using proxy = await startProxy(agent);
    proxy.fault = () => ({ status: 200, body: "[]" });
    // This is the agent too, by an address that does not count as this machine's.
    const address = agent.address.replace("127.0.0.1", "0.0.0.0");
    await connect({}, { HTTP_PROXY: proxy.address });
    await connect({ address }, { HTTP_PROXY: proxy.address, no_proxy: "0.0.0.0/8" });
    expect(proxy.requests).toEqual([]);
    await connect({ address }, { HTTP_PROXY: proxy.address });
    await connect({ address }, { http_proxy: proxy.address.replace("http://", "") });
    expect(proxy.requests.map(({ url }) => url.split("/v1/")[0])).toEqual([address, address]);
  });

  test("names the cause of each mistake, and never the token", async () => {
    const failure = (settings) => connect(settings).catch((error) => error.message);
    const refused = await failure({ [tokenKey[name]]: wrongToken });
    expect(refused).toMatch(new RegExp(`answered 403 .*${TOKEN}`, "s"));
    expect(refused).not.toContain(wrongToken);
    expect(await failure({ [tokenKey[name]]: "two\nlines" })).toMatch(
      /the token .* has a character that HTTP cannot carry/,
    );
    expect(await failure({ address: "ftp://ann:hunter2@host" })).toContain('address "ftp://host" is not valid');
    expect(await failure({ address: "http://ann:hun/ter2@host" })).toContain('address "http://host" is not valid');
    expect(await failure({ address: `127.0.0.1:${await freePort()}` })).toMatch(
      /cannot reach .*ECONNREFUSED.*Check the address/,
    );
    expect(await failure({ address: agent.address.replace("http", "https") })).toContain("does not speak TLS");
    expect(await failure({ headers: [{ name: "no spaces", value: "v" }] })).toContain("is not a header name");
  });

  test("previews with no cluster, and gives up waiting for one in the end", async () => {
    await using provider = await Provider.start(name, {
      address: `127.0.0.1:${await freePort()}`,
      waitForReady: "300ms",
    });
    const [policy, inputs] = [provider.resource("AclPolicy"), { [name === "nomad" ? "rulesHcl" : "rules"]: "#" }];
    expect((await policy.preview(inputs)).op).toBe("create");
    await expect(policy.up(inputs)).rejects.toThrow(/was not ready within waitForReady.*ECONNREFUSED/);
  });
});

test("waitForReady waits for a cluster that starts later", async () => {
  const http = await freePort();
  await using provider = await Provider.start("consul", { address: `127.0.0.1:${http}`, waitForReady: "2m" });
  const asking = provider.invoke("getDatacenters");
  await eventually(() => expect(provider.logs.at(0)?.message).toMatch(/^waiting: Consul at .* is not ready/));
  const late = await startConsul({ acl: "off", ports: { http } });
  await expect(asking.finally(() => late.stop())).resolves.toMatchObject({ datacenters: ["dc1"] });
  expect(provider.logs.at(-1)).toMatchObject({ severity: "status", message: "" });
});

test("Nomad needs an address", () =>
  expect(connectWith("nomad", {})).rejects.toThrow("set nomad:address or NOMAD_ADDR"));

test.each([
  [{}, {}, "?region=global&namespace=dock"],
  [{ region: "global" }, { NOMAD_REGION: "elsewhere" }, "?region=global&namespace=dock"],
  [{ ignoreEnvVars: { NOMAD_REGION: true } }, {}, "?namespace=dock"],
  [{ ignoreEnvVars: { NOMAD_REGION: false, NOMAD_NAMESPACE: true } }, { TFC_RUN_ID: "1" }, "?region=global"],
  [{}, { TFC_RUN_ID: "1" }, ""],
])("Nomad's region and namespace, given %j and %j, are %j", async (settings, env, query) => {
  await using proxy = await startProxy(nomad);
  const variables = { NOMAD_REGION: "global", NOMAD_NAMESPACE: "dock", ...env };
  await connectWith("nomad", { address: proxy.address, secretId: nomad.token, ...settings }, variables);
  expect(proxy.requests[0].url).toBe(`/v1/acl/policies${query}`);
});

test("Consul's variables have their order", async () => {
  const [good, bad] = [join(consul.directory, "good.token"), join(consul.directory, "bad.token")];
  await Promise.all([writeFile(good, `${consul.token}\n`), writeFile(bad, wrongToken)]);
  const address = { CONSUL_ADDRESS: consul.address, CONSUL_HTTP_ADDR: "ftp://wrong" };
  for (const tokens of [
    { CONSUL_TOKEN: consul.token, CONSUL_HTTP_TOKEN: wrongToken },
    { CONSUL_HTTP_TOKEN: consul.token, CONSUL_HTTP_TOKEN_FILE: bad },
    { CONSUL_HTTP_TOKEN_FILE: good },
  ]) {
    expect(await connectWith("consul", {}, { ...address, ...tokens })).toBe("connected");
  }
});

test.each([
  ["nomad", consul, "Job", { jobspec: 'job "web" {}' }, "the address is Nomad's"],
  ["nomad", consul, "AclPolicy", { rulesHcl: "#" }, "the address is Nomad's"],
  ["consul", nomad, "KeyPrefix", { pathPrefix: "shop/" }, "the address is Consul's"],
  ["consul", nomad, "AclPolicy", { rules: "#" }, "the address is Consul's"],
] as const)(
  "the %s provider says when it has the other product's address (%#)",
  async (name, other, type, inputs, advice) => {
    await using provider = await Provider.start(name, { address: other.address });
    await expect(provider.create(type, inputs)).rejects.toThrow(advice);
  },
);
