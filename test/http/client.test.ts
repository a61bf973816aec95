import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../src/consul/client/connect.ts";
import { jwtIssuer } from "../consul/acl/support.ts";
import { stopAfterAll, useConsul, useNomad } from "../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../support/driver.ts";
import { eventually, failureOf } from "../support/eventually.ts";
import { startProxy } from "../support/proxy.ts";

const [nomadAgent, consulAgent] = await Promise.all([useNomad({ client: false }), useConsul()]);
const proxies = {
  nomad: await stopAfterAll(startProxy(nomadAgent)),
  consul: await stopAfterAll(startProxy(consulAgent)),
};
const providers = {
  nomad: await useProvider("nomad", proxies.nomad),
  consul: await useProvider("consul", proxies.consul),
};
const rules = { nomad: { rulesHcl: 'node { policy = "read" }' }, consul: { rules: 'operator = "read"' } };
const page = "<!DOCTYPE html><title>Not Found</title>";

const writes = (name: string) => proxies[name].requests.filter(({ method }) => method === "PUT");

beforeEach(() => {
  for (const proxy of Object.values(proxies)) Object.assign(proxy, { fault: undefined, requests: [] });
});

test.each(["nomad", "consul"])("%s retries passing faults, with a status line", async (name) => {
  const noLeader = { status: 500, body: "rpc error: No cluster leader" };
  proxies[name].breakNext(/^PUT/, "refuse", { status: 429 }, { status: 502, body: page }, noLeader, {
    status: 200,
    body: page,
  });
  const policy = await providers[name].create("AclPolicy", rules[name]);
  expect(writes(name)).toHaveLength(6);
  expect(policy.logged("status")).toMatch(/retrying: .*No cluster leader/);
  expect(providers[name].logs.at(-1)).toMatchObject({ severity: "status", message: "" });
  expect(await policy.refresh()).toEqual([]);
});

test.each(["nomad", "consul"])("%s fails at once on a lasting error that arrives as 500", async (name) => {
  const broken = { [Object.keys(rules[name])[0]]: "not {{ rules" };
  await expect(providers[name].create("AclPolicy", broken)).rejects.toThrow(/answered (400|500) to PUT/);
  expect(writes(name)).toHaveLength(1);
});

test("a run that starts while requests are held, as in an election, outlasts broken connections", async () => {
  await providers.nomad.configure();
  proxies.nomad.fault = async () => {
    const tries = proxies.nomad.requests.length;
    if (tries === 2) await sleep(2500);
    return tries <= 2 ? "refuse" : undefined;
  };
  const { id } = await providers.nomad.create("AclPolicy", rules.nomad);
  expect(await nomadAgent.api("GET", `/v1/acl/policy/${id}`)).toMatchObject({ Name: id });
});

test("an address that never answers is given up on after seven tries", async () => {
  await providers.nomad.configure();
  proxies.nomad.fault = () => "refuse";
  await expect(providers.nomad.invoke("getNamespaces")).rejects.toThrow("the connection broke");
  expect(proxies.nomad.requests).toHaveLength(7);
});

test("Consul is asked again while it knows no address for its new leader", async () => {
  const body = "rpc error: code = Unknown desc = Raft leader not found in server lookup mapping";
  proxies.consul.breakNext(/^PUT/, { status: 500, body });
  await providers.consul.create("AclPolicy", rules.consul);
  expect(writes("consul")).toHaveLength(2);
});

test("a lasting error is not retried because another agent passed it on", async () => {
  const refusal = { status: 500, body: "rpc error making call: cannot parse: expected a key, got: EOF" };
  proxies.consul.breakNext(/^PUT/, refusal, refusal);
  await expect(providers.consul.create("AclPolicy", rules.consul)).rejects.toThrow("cannot parse");
  expect(writes("consul")).toHaveLength(1);
});

test("Nomad is asked twice about a denial, which a restarted server may give wrongly", async () => {
  proxies.nomad.breakNext(/^PUT/, { status: 403, body: "Permission denied" });
  await providers.nomad.create("AclPolicy", rules.nomad);
  expect(writes("nomad")).toHaveLength(2);
});

test("Consul is read consistently, and asked twice about a token that a new leader may not know yet", async () => {
  proxies.consul.breakNext(/^PUT/, { status: 403, body: "rpc error making call: ACL not found" });
  const policy = await providers.consul.create("AclPolicy", rules.consul);
  expect(writes("consul")).toHaveLength(2);
  await policy.refresh();
  expect(proxies.consul.requests.at(-1).url).toContain("consistent=true");
});

test("a delete waits for a new leader to catch up, unless a consistent read has just done that", async () => {
  const operation = { signal: AbortSignal.any([]), log: { status() {}, info() {}, warn() {} }, hide() {} };
  const client = connect(settingsFor("consul", proxies.consul), {})({ ...operation, isPreview: false });
  const url = "/v1/config/service-defaults/absent";
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  await client.find(url);
  await client.delete(url);
  now.mockReturnValue(1000);
  await client.delete(url);
  const asked = proxies.consul.requests.map(({ method, url }) => `${method} ${url.split("/")[2]}`);
  expect(asked).toEqual(["GET config", "DELETE config", "GET session", "DELETE config"]);
});

test("a delete that Consul held, as during an election, is not taken on trust", async () => {
  const policy = await providers.consul.create("AclPolicy", rules.consul);
  const { saved } = policy;
  proxies.consul.breakNext(/^DELETE/, { delay: 1100, status: 200, body: "true" });
  await policy.destroy();
  policy.saved = saved;
  expect(await policy.refresh()).toBe("gone");
});

test("a create that Consul held is not refused for meeting its own first try", async () => {
  proxies.consul.breakNext(/^PUT/, { delay: 1100 }, { status: 200, body: "false" });
  const entry = await providers.consul.create("ConfigEntryServiceResolver", { name: "held", connectTimeout: "5s" });
  expect(writes("consul")).toHaveLength(2);
  expect(await entry.refresh()).toEqual([]);
});

test.each([
  [
    "ConfigEntry",
    "service-defaults-repeated",
    { kind: "service-defaults", name: "repeated", configJson: '{"protocol": "http"}' },
  ],
  [
    "ConfigEntryServiceIntentions",
    "repeated-whole",
    { name: "repeated-whole", sources: [{ name: "a", action: "allow" }] },
  ],
  ["ServiceIntention", "a/repeated-part", { sourceName: "a", destinationName: "repeated-part", action: "allow" }],
])("a %s that Consul held and accepted is in the state, though all later requests fail", async (type, id, inputs) => {
  proxies.consul.fault = ({ method }) => {
    if (method === "PUT" && writes("consul").length === 1) return { delay: 1100 };
    return writes("consul").length > 0 ? { status: 404, body: page } : undefined;
  };
  const entry = providers.consul.resource(type);
  await expect(entry.up(inputs)).rejects.toThrow("answered 404");
  expect(entry.saved).toMatchObject({ id, isPartial: true });
  proxies.consul.fault = undefined;
  await entry.up(inputs);
  expect(await entry.refresh()).toEqual([]);
});

test("a failed create does not take an entry that someone else has made meanwhile", async () => {
  const theirs = { Kind: "service-defaults", Name: "theirs", Protocol: "grpc" };
  proxies.consul.fault = async ({ method }) =>
    method === "PUT"
      ? consulAgent.api("PUT", "/v1/config", theirs).then(() => ({ status: 404, body: page }))
      : undefined;
  const inputs = { kind: "service-defaults", name: "theirs", configJson: '{"protocol": "http"}' };
  const entry = providers.consul.resource("ConfigEntry");
  await expect(entry.up(inputs)).rejects.toThrow("answered 404");
  expect(entry.saved).toBeUndefined();
});

test("a failed create does not take a seeded item that someone else has made meanwhile", async () => {
  const makeTheirs = () => nomadAgent.api("PUT", "/v1/var/seeded", { Items: { tag: "theirs" } });
  proxies.nomad.fault = async ({ method }) =>
    method === "PUT" ? makeTheirs().then(() => ({ status: 404, body: page })) : undefined;
  const item = providers.nomad.resource("VariableItem");
  await expect(item.up({ path: "seeded", key: "tag", value: "ours", seed: true })).rejects.toThrow("answered 404");
  expect(item.saved).toBeUndefined();
});

test("a check-and-set that lands after its look-up is not refused for meeting itself", async () => {
  proxies.consul.fault = async ({ method, url, body }) => {
    if (method !== "PUT" || !url.includes("cas=0")) return;
    const isRepeat = writes("consul").filter((write) => write.url === url).length > 1;
    if (!isRepeat) return { status: 502, body: page };
    // The first try arrives just before its repeat.
    await fetch(consulAgent.address + url, { method, body, headers: { "x-consul-token": consulAgent.token } });
  };
  // A value too large for a transaction goes to /v1/kv, which answers a failed check-and-set with `false`.
  const keys = [{ path: "late", value: "x".repeat(450_000), delete: true }];
  const made = await providers.consul.create("Keys", { keys });
  expect(writes("consul").filter(({ url }) => url.includes("cas=0"))).toHaveLength(2);
  expect(await made.refresh()).toEqual([]);
});

test("a lost reply whose look-up fails says that the write may have been applied", async () => {
  const lookUp = () => (writes("consul").length > 0 ? { status: 404, body: page } : undefined);
  proxies.consul.fault = ({ method }) => (method === "PUT" ? "cut" : lookUp());
  await expect(providers.consul.create("AclPolicy", rules.consul)).rejects.toThrow("may have been applied");
  expect(writes("consul")).toHaveLength(1);
});

test("a create whose reply is lost is looked up, not repeated", async () => {
  proxies.consul.breakNext(/^PUT/, "cut");
  const policy = await providers.consul.create("AclPolicy", { name: "once", ...rules.consul });
  expect(writes("consul")).toHaveLength(1);
  expect(await consulAgent.api("GET", "/v1/acl/policy/name/once")).toMatchObject({ ID: policy.id });
});

test.each(["nomad", "consul"])("%s takes no proxy's 404 for a deleted object", async (name) => {
  const policy = await providers[name].create("AclPolicy", rules[name]);
  for (const body of [page, "404 page not found", ""]) {
    proxies[name].fault = () => ({ status: 404, body });
    await expect(policy.refresh()).rejects.toThrow("answered 404");
  }
  proxies[name].fault = undefined;
  expect(await policy.refresh()).toEqual([]);
});

test.each(["nomad", "consul"])("%s sends no token to where a redirect points", async (name) => {
  await using elsewhere = await startProxy(consulAgent);
  for (const status of [301, 302, 307, 308]) {
    proxies[name].fault = () => ({ status, headers: { location: `${elsewhere.address}/v1/acl/policies` } });
    await expect(providers[name].create("AclPolicy", rules[name])).rejects.toThrow(
      `a redirect to ${elsewhere.address}`,
    );
  }
  expect(elsewhere.requests).toEqual([]);
});

test("a cancellation ends the retries, and names the last failure", async () => {
  proxies.consul.fault = ({ method }) => (method === "PUT" ? { status: 500, body: "No cluster leader" } : undefined);
  const failure = failureOf(providers.consul.create("AclPolicy", rules.consul));
  await eventually(() => expect(writes("consul").length).toBeGreaterThan(1));
  await providers.consul.cancel();
  expect(await failure).toMatch(/was cancelled. The last failure: .*No cluster leader/);
});

test("writes under way at a cancellation are awaited, with the reads that follow them", async () => {
  const cancelled = Promise.withResolvers<void>();
  // Longer than a write gets after a timeout.
  const late = cancelled.promise.then(() => sleep(2500));
  proxies.nomad.fault = async ({ method }) => void (method === "PUT" && (await late));
  const inputs = { Namespace: {}, AclPolicy: rules.nomad, AclToken: { type: "management" } };
  const made = Promise.all(Object.entries(inputs).map(([type, given]) => providers.nomad.create(type, given)));
  await eventually(() => expect(writes("nomad")).toHaveLength(3));
  await providers.nomad.cancel();
  cancelled.resolve();
  for (const resource of await made) expect(await resource.refresh()).toEqual([]);
});

test("a Nomad login whose token ends during the run logs in again", async () => {
  const { config, issue } = jwtIssuer();
  const Config = { JWTValidationPubKeys: config.JWTValidationPubKeys, SigningAlgs: ["ES256"] };
  const method = { Name: "ci", Type: "JWT", TokenLocality: "local", MaxTokenTTL: "1m", Config };
  await nomadAgent.api("PUT", "/v1/acl/auth-method", method);
  await nomadAgent.api("PUT", "/v1/acl/binding-rule", { AuthMethod: "ci", BindType: "management" });
  const authJwt = { authMethod: "ci", loginToken: issue("shop") };
  await using provider = await Provider.start("nomad", { address: proxies.nomad.address, authJwt });
  const policy = await provider.create("AclPolicy", rules.nomad);

  const first = proxies.nomad.requests.at(-1).headers["x-nomad-token"];
  proxies.nomad.fault = ({ headers }) =>
    headers["x-nomad-token"] === first ? { status: 403, body: "ACL token expired" } : undefined;
  expect(await policy.refresh()).toEqual([]);

  const tokens = await nomadAgent.api<{ AccessorID: string; Name: string }[]>("GET", "/v1/acl/tokens");
  const logins = tokens.filter(({ Name }) => Name === "JWT-ci");
  expect(logins).toHaveLength(2);
  for (const { AccessorID } of logins) await nomadAgent.api("DELETE", `/v1/acl/token/${AccessorID}`);
  expect(await policy.refresh()).toEqual([]);
});

test("a nested error reads as one sentence and one list", async () => {
  const tasks = [{ name: "t", rawExec: { command: "a" }, resources: { cpu: 0, memory: 1 } }];
  await expect(
    providers.nomad.create("Job", { spec: { id: "small", groups: [{ name: "g", tasks }] } }),
  ).rejects.toThrow(
    "/v1/jobs: Task group g validation failed: Task t validation failed:\n  * minimum CPU value is 1; got 0\n  * minimum MemoryMB",
  );
});
