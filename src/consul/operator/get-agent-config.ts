import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";

const outputs = {
  datacenter: f.string("The agent's datacenter."),
  nodeId: f.string("The ID of the agent's node."),
  nodeName: f.string("The name of the agent's node."),
  server: f.boolean("Whether the agent is a server."),
  version: f.string("The agent's Consul version."),
  revision: f.string("The commit that the agent was built from."),
};

export const getAgentConfig = defineFunction({
  name: "getAgentConfig",
  description: "Describes the agent that the provider talks to.",
  example: {},
  inputs: {},
  outputs,

  async call(_, { client }) {
    const config = fromApi(outputs, (await client.get<{ Config: object }>("/v1/agent/self")).Config);
    return { id: `agent-${config.nodeId}`, ...config };
  },
});
