import * as f from "../../model/fields.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineFunction } from "../define.ts";
import { exported, findExports, v2Kind } from "./v2-exports.ts";

export const getConfigEntryV2ExportedServices = defineFunction({
  name: "getConfigEntryV2ExportedServices",
  description: "Reads exported services from the resource API of Consul 1.18. The lists are results only.",
  example: { kind: "ExportedServices", name: "shop" },
  inputs: {
    kind: v2Kind,
    name: f.string("The name of the set of exports.").required(),
    namespace,
    partition,
    ...exported,
  },
  outputs: {},

  async call(location, { client }) {
    const found = await findExports(client, location);
    if (!found) throw new Error(`there is no ${location.kind} named "${location.name}"`);
    return { id: found.uid, ...found };
  },
});
