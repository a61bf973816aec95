/** Refreshes of many resources that are all parts of one Consul object. The parts are put there directly. */
import type { Bag } from "../../src/model/value.ts";
import type { ConsulAgent } from "../agents/index.ts";
import { Batch } from "./batch.ts";
import { withConsul, withPlugin } from "./consul.ts";
import { type Figures, inFlight } from "./measure.ts";
import type { Subject } from "./plugin.ts";

const namesOf = (count: number) => Array.from({ length: count }, (_, index) => `app-${index}`);

function refresh(subject: Subject, engine: string, agent: ConsulAgent, token: string, states: Map<string, Bag>) {
  return withPlugin(subject, engine, agent, (plugin) => Batch.existing(plugin, token, states).refresh());
}

export function servicesOfNode(subject: Subject, engine: string, count: number): Promise<Figures> {
  return withConsul(async (agent) => {
    const names = namesOf(count);
    await inFlight(names, (name) =>
      agent.api("PUT", "/v1/catalog/register", {
        Node: "external",
        Address: "192.0.2.1",
        Service: { Service: name, Port: 80 },
        Check: { CheckID: name, Name: name, ServiceID: name },
      }),
    );
    const states = new Map(names.map((name) => [name, { node: "external", name, port: 80 }]));
    return { services: await refresh(subject, engine, agent, "consul:index/service:Service", states) };
  });
}

export function intentionsOfDestination(subject: Subject, engine: string, count: number): Promise<Figures> {
  return withConsul(async (agent) => {
    const names = namesOf(count);
    const Sources = names.map((Name) => ({ Name, Action: "allow" }));
    await agent.api("PUT", "/v1/config", { Kind: "service-intentions", Name: "db", Sources });
    const states = new Map(
      names.map((sourceName) => [`${sourceName}/db`, { sourceName, destinationName: "db", action: "allow" }]),
    );
    const token = "consul:index/serviceIntention:ServiceIntention";
    return { intentions: await refresh(subject, engine, agent, token, states) };
  });
}
