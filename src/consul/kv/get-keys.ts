import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { naming, withoutLeadingSlash } from "./entry.ts";
import { pathsOf, variables } from "./key-list.ts";
import { lookUpScope, namedKeys } from "./look-up.ts";
import { readKeys } from "./read.ts";

export const getKeys = defineFunction({
  name: "getKeys",
  description: "Reads single keys of the key/value store.",
  example: { keys: [{ name: "currency", path: "shop/config/currency", default: "EUR" }] },
  inputs: {
    keys: namedKeys("The key's whole path."),
    errorOnMissingKeys: f.boolean("Fails when a key that has no `default` does not exist."),
    ...lookUpScope,
  },
  outputs: { var: f.stringMap("The values, by name.") },

  async call({ keys = [], errorOnMissingKeys, ...scope }, { client }) {
    const consul = client.in(scope);
    const live = await readKeys(consul, pathsOf(keys));
    const missing = keys.filter((key) => !key.default && !live.has(withoutLeadingSlash(key.path)));
    if (errorOnMissingKeys && missing.length > 0) throw new Error(`Consul has no key ${naming(pathsOf(missing))}`);
    return { id: "-", datacenter: await consul.datacenter(), var: variables(keys, live) };
  },
});
