import * as f from "../../model/fields.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineFunction } from "../define.ts";
import { formatEntry } from "./json.ts";
import { findEntry } from "./store.ts";

export const getConfigEntry = defineFunction({
  name: "getConfigEntry",
  description: "Reads a config entry of any kind.",
  example: { kind: "service-defaults", name: "shop" },
  inputs: {
    kind: f.string("The kind of entry, such as `service-defaults`.").required(),
    name: f.string("The entry's name.").required(),
    namespace,
    partition,
  },
  outputs: { configJson: f.string("The entry's other fields, as compact JSON with sorted keys.") },

  async call(location, context) {
    const { kind, name } = location;
    const entry = await findEntry(context.client, location);
    if (!entry) throw new Error(`there is no ${kind} entry named "${name}"`);
    return { id: `${kind}/${name}`, configJson: formatEntry(kind, entry, context) };
  },
});
