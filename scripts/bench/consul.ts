/** The work on Consul, for a plugin and for the floor. Each round has an agent and a plugin process of its own. */
import { type ConsulAgent, startConsul } from "../agents/index.ts";
import { Batch } from "./batch.ts";
import { bareClient } from "./floor.ts";
import { type Figures, inFlight, median, timed, usageOf } from "./measure.ts";
import { type Plugin, type Subject, startPlugin } from "./plugin.ts";

const STARTS = 9;
const OPERATIONS_PER_TRANSACTION = 128;

export const policiesOf = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    name: `policy-${index}`,
    description: `Reads the keys of app ${index}`,
    rules: `key_prefix "app-${index}/" { policy = "read" }`,
  }));

export const keysOf = (count: number) =>
  Array.from(
    { length: count },
    (_, index) => [`service-${index % 100}/key-${index}`, `value of key ${index}`] as const,
  );

export async function withConsul<T>(work: (agent: ConsulAgent) => Promise<T>): Promise<T> {
  const agent = await startConsul();
  return work(agent).finally(agent.stop);
}

export async function withPlugin<T>(
  subject: Subject,
  engine: string,
  agent: ConsulAgent,
  work: (plugin: Plugin) => Promise<T>,
) {
  const plugin = await startPlugin(subject, engine, { address: agent.address, token: agent.token });
  return work(plugin).finally(plugin.stop);
}

export function startUp(subject: Subject, engine: string): Promise<Figures> {
  return withConsul(async ({ address, token }) => {
    const times: number[] = [];
    while (times.length < STARTS) {
      const [milliseconds, plugin] = await timed(() => startPlugin(subject, engine, { address, token }));
      times.push(milliseconds);
      await plugin.stop();
    }
    return { start: median(times) };
  });
}

export function policies(subject: Subject, engine: string, count: number): Promise<Figures> {
  return withConsul((agent) =>
    withPlugin(subject, engine, agent, async (plugin) => {
      const batch = new Batch(plugin, "consul:index/aclPolicy:AclPolicy", policiesOf(count));
      await batch.check();
      const create = await batch.create();
      const compare = (await batch.check()) + (await batch.diff());
      const refresh = await batch.refresh();
      const { cpuMilliseconds: cpu, peakMegabytes: memory } = usageOf(plugin.pid);
      return { create, compare, refresh, cpu, memory };
    }),
  );
}

export function prefix(subject: Subject, engine: string, count: number): Promise<Figures> {
  return withConsul((agent) =>
    withPlugin(subject, engine, agent, async (plugin) => {
      const inputs = { pathPrefix: "bench/", subkeys: Object.fromEntries(keysOf(count)) };
      const batch = new Batch(plugin, "consul:index/keyPrefix:KeyPrefix", [inputs]);
      await batch.check();
      const times = { write: await batch.create(), diff: await batch.diff(), read: await batch.refresh() };
      return { ...times, keysMemory: usageOf(plugin.pid).peakMegabytes };
    }),
  );
}

export function consulFloor(policyCount: number, keyCount: number): Promise<Figures> {
  return withConsul(async (agent) => {
    const send = bareClient(agent);
    const bodies = policiesOf(policyCount).map((policy) => JSON.stringify(policy));
    const [create, created] = await timed(() => inFlight(bodies, (body) => send("PUT", "/v1/acl/policy", body)));
    const paths = created.map(({ text }) => `/v1/acl/policy/${JSON.parse(text).ID}`);
    const [refresh] = await timed(() => inFlight(paths, (path) => send("GET", path)));

    const writes = keysOf(keyCount).map(([key, value]) => ({
      KV: { Verb: "set", Key: `bench/${key}`, Value: btoa(value) },
    }));
    const transactions: string[] = [];
    while (writes.length > 0) transactions.push(JSON.stringify(writes.splice(0, OPERATIONS_PER_TRANSACTION)));
    const [write] = await timed(() => inFlight(transactions, (body) => send("PUT", "/v1/txn", body)));
    const [read] = await timed(() => send("GET", "/v1/kv/bench/?recurse"));
    return { create, refresh, write, read };
  });
}
