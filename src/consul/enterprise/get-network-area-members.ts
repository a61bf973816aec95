import { path } from "../../http/path.ts";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { token } from "../client/scope.ts";
import { defineFunction } from "../define.ts";

const member = {
  id: f.string("The server's node ID."),
  name: f.string("Its node name, with its datacenter appended."),
  address: f.string("Its IP address.").api("Addr"),
  port: f.integer("Its RPC port."),
  datacenter: f.string("Its datacenter."),
  role: f.string("Its role, which is always `server`."),
  build: f.string("Its Consul version."),
  protocol: f.integer("Its protocol version."),
  status: f.string("Its health: `alive`, `leaving`, `left` or `failed`."),
  rtt: f.integer("The estimated round trip to it, in nanoseconds.").api("RTT"),
};

export const getNetworkAreaMembers = defineFunction({
  name: "getNetworkAreaMembers",
  description: "Lists the servers in a network area.",
  since: "Enterprise",
  example: { uuid: "7c1d52b4-9e0a-4f36-8b21-5a3e6d90c7f8" },
  inputs: {
    uuid: f.string("The area's ID.").required(),
    datacenter: f.string("The datacenter, where it is not the provider's.").computed(),
    token,
  },
  outputs: { members: f.objectList("The servers on both sides.", member) },

  async call(inputs, { client }) {
    const consul = client.in(inputs);
    const members = await consul.list<object>(path`/v1/operator/area/${inputs.uuid}/members`);
    return {
      id: `consul-network-area-members-${inputs.uuid}`,
      datacenter: await consul.datacenter(),
      members: members.map((server) => fromApi(member, server)),
    };
  },
});
