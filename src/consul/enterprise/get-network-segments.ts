import * as f from "../../model/fields.ts";
import { token } from "../client/scope.ts";
import { defineFunction } from "../define.ts";

export const getNetworkSegments = defineFunction({
  name: "getNetworkSegments",
  description: "Lists a datacenter's network segments.",
  since: "Enterprise",
  example: {},
  inputs: { datacenter: f.string("The datacenter, where it is not the provider's.").computed(), token },
  outputs: { segments: f.stringList("Their names. The default segment's is empty.") },

  async call(inputs, { client }) {
    const consul = client.in(inputs);
    const [segments, datacenter] = await Promise.all([
      consul.list<string>("/v1/operator/segment"),
      consul.datacenter(),
    ]);
    return { id: `consul-segments-${datacenter}`, datacenter, segments };
  },
});
