import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { askedDatacenter } from "../catalog/query.ts";
import { defineFunction } from "../define.ts";

const outputs = {
  healthy: f.boolean("Whether every server is healthy."),
  failureTolerance: f.integer("How many more servers can fail without an outage."),
  servers: f.objectList("The servers.", {
    id: f.string("The server's Raft ID."),
    name: f.string("The server's node name."),
    address: f.string("The server's Raft address."),
    version: f.string("The server's Consul version."),
    serfStatus: f.string("How gossip sees it, such as `alive`."),
    healthy: f.boolean("Whether it meets the autopilot settings."),
    leader: f.boolean("Whether it leads."),
    voter: f.boolean("Whether it votes."),
    lastContact: f.string("How long ago it heard from the leader."),
    lastTerm: f.integer("The last Raft term that it knows."),
    lastIndex: f.integer("The index of its last Raft log entry."),
    stableSince: f
      .string("When its health last changed, such as `2030-01-02 15:04:05 +0000 UTC`.")
      .convert<string>({ fromApi: (time) => time.replace(/T(.*)Z$/, " $1 +0000 UTC") }),
  }),
};

export const getAutopilotHealth = defineFunction({
  name: "getAutopilotHealth",
  description: "Reads the health of a datacenter's servers.",
  example: {},
  inputs: { datacenter: askedDatacenter },
  outputs,

  async call(scope, { client }) {
    const consul = client.in(scope);
    // Consul sends the same report under 429 when a server is unhealthy.
    const health = await consul.get<object>("/v1/operator/autopilot/health", { acceptedStatus: 429 });
    return { id: `autopilot-health-${await consul.datacenter()}`, ...fromApi(outputs, health) };
  },
});
