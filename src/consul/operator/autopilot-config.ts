import { fromApi } from "../../model/api.ts";
import { diff } from "../../model/diff.ts";
import * as f from "../../model/fields.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { datacenter } from "../client/scope.ts";
import { defineResource } from "../define.ts";

const PATH = "/v1/operator/autopilot/configuration";
const ID_PREFIX = "consul-autopilot-";

const settings = {
  cleanupDeadServers: f.boolean("Removes failed servers once new ones have joined.").default(true),
  lastContactThreshold: f.duration("How long a healthy server may go without word from the leader.").default("200ms"),
  maxTrailingLogs: f.integer("How many Raft log entries a healthy server may lag by.").default(250),
  serverStabilizationTime: f.duration("How long a new server must be healthy before it can vote.").default("10s"),
  redundancyZoneTag: f.string("The node metadata key that names a server's zone.").since("Enterprise").default(""),
  disableUpgradeMigration: f.boolean("Turns off automated upgrades.").since("Enterprise").default(false),
  upgradeVersionTag: f
    .string("The node metadata key that overrides a server's version.")
    .since("Enterprise")
    .default(""),
};

export const autopilotConfig = defineResource({
  name: "AutopilotConfig",
  description: "How a datacenter's servers judge each other's health. Deleting it leaves the settings as they are.",
  example: { cleanupDeadServers: false, lastContactThreshold: "1s" },
  importId: `${ID_PREFIX}<datacenter>`,
  inputs: { ...settings, datacenter },

  identity: { id: ({ datacenter = "" }) => ID_PREFIX + datacenter, builtIn: true },
  parseId(importId) {
    const name = importId.startsWith(ID_PREFIX) ? importId.slice(ID_PREFIX.length) : importId;
    return { id: ID_PREFIX + name, datacenter: name };
  },

  async write(config, { client }) {
    const consul = client.in(config);
    await consul.put(PATH, toApiOver(settings, config, await consul.get<object>(PATH)));
  },
  read: async (known, { client }) => fromApi(settings, await client.in(known).get<object>(PATH)),
  delete: async () => {},
  async list(_, { client }) {
    const isChanged = diff(settings, fromApi(settings, await client.get<object>(PATH)), {}).length > 0;
    return isChanged ? [{ id: ID_PREFIX + (await client.datacenter()), name: "autopilot" }] : [];
  },
});
