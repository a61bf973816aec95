import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { type Store, withoutLeadingSlash } from "./entry.ts";
import { pathsOf, variables } from "./key-list.ts";
import { lookUpScope, namedKeys } from "./look-up.ts";
import { contentsOf, readPrefix } from "./prefix.ts";
import { readKeys } from "./read.ts";

export const getKeyPrefix = defineFunction({
  name: "getKeyPrefix",
  description: "Reads every key under a prefix of the key/value store, or only the named ones.",
  example: { pathPrefix: "shop/config/" },
  inputs: {
    pathPrefix: f.string("What the keys start with.").required(),
    subkeyCollection: namedKeys("The path after the prefix."),
    ...lookUpScope,
  },
  outputs: {
    subkeys: f.stringMap("Every value, by its path after the prefix. It is empty when `subkeyCollection` is given."),
    var: f.stringMap("The values that `subkeyCollection` asks for, by name."),
  },

  async call({ subkeyCollection = [], ...given }, { client }) {
    const consul = client.in(given);
    const pathPrefix = withoutLeadingSlash(given.pathPrefix);
    const keys = subkeyCollection.map((key) => ({ ...key, path: pathPrefix + key.path }));
    const all: Store = keys.length === 0 ? await readPrefix(consul, pathPrefix) : new Map();
    return {
      id: "-",
      datacenter: await consul.datacenter(),
      subkeys: contentsOf(all, { pathPrefix }, false).subkeys,
      var: variables(keys, await readKeys(consul, pathsOf(keys))),
    };
  },
});
