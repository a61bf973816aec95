/** Work on Consul whose cost could grow with the square of its size. */
import { randomUUID } from "node:crypto";
import { Secret } from "../../src/plugin/secrets.ts";
import { Batch } from "./batch.ts";
import { withConsul, withPlugin } from "./consul.ts";
import { type Figures, inFlight } from "./measure.ts";
import type { Subject } from "./plugin.ts";

const PREFIX = "consul:index/keyPrefix:KeyPrefix";

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

/** Half of the keys are secret, and someone has changed those. */
export function driftedSecrets(subject: Subject, engine: string, count: number): Promise<Figures> {
  return withConsul((agent) =>
    withPlugin(subject, engine, agent, async (plugin) => {
      const subkeys = times(count, (index) => [`key-${index}`, index % 2 ? new Secret(randomUUID()) : "plain"]);
      const batch = new Batch(plugin, PREFIX, [{ pathPrefix: "bench/", subkeys: Object.fromEntries(subkeys) }]);
      await batch.check();
      await batch.create();
      const secretKeys = times(count / 2, (index) => `bench/key-${2 * index + 1}`);
      await inFlight(secretKeys, (Key) =>
        agent.api("PUT", "/v1/txn", [{ KV: { Verb: "set", Key, Value: btoa(randomUUID()) } }]),
      );
      return { driftRefresh: await batch.refresh(), driftUpdate: await batch.update() };
    }),
  );
}

export function tokensBesideTwins(subject: Subject, engine: string, count: number): Promise<Figures> {
  return withConsul(async (agent) => {
    const tokens = times(count, () => ({ description: "twin" }));
    await inFlight(tokens, (token) => agent.api("PUT", "/v1/acl/token", token));
    return withPlugin(subject, engine, agent, async (plugin) => {
      const batch = new Batch(plugin, "consul:index/aclToken:AclToken", tokens);
      await batch.check();
      return { twins: await batch.create() };
    });
  });
}

export function manyPrefixes(subject: Subject, engine: string, count: number): Promise<Figures> {
  return withConsul((agent) =>
    withPlugin(subject, engine, agent, async (plugin) => {
      const prefixes = times(count, (index) => ({ pathPrefix: `app-${index}/`, subkeys: { port: "80" } }));
      const batch = Batch.existing(plugin, PREFIX, new Map(prefixes.map((inputs) => [inputs.pathPrefix, inputs])));
      return { prefixes: (await batch.check()) + (await batch.diff()) };
    }),
  );
}
