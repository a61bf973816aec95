import * as f from "../../model/fields.ts";
import { block, getOne } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { namespaceUrl } from "./governance.ts";
import { access, capabilities, namespaceFields } from "./namespace.ts";

const { description, meta, quota } = namespaceFields;

const outputs = {
  description,
  meta,
  quota,
  capabilities: block("The task drivers and network modes that its jobs may use.", capabilities),
  nodePoolConfigs: block("The node pools that its jobs may use.", access("node pools")).api("NodePoolConfiguration"),
  vaultConfigs: block("The Vault clusters that its jobs may use.", access("Vault clusters")).api("VaultConfiguration"),
  consulConfigs: block("The Consul clusters that its jobs may use.", access("Consul clusters")).api(
    "ConsulConfiguration",
  ),
};

export const getNamespace = defineFunction({
  name: "getNamespace",
  description: "Reads a namespace.",
  example: { name: "shop" },
  inputs: { name: f.string("The namespace's name.").required() },
  outputs,

  async call({ name }, { client }) {
    return { id: name, ...(await getOne(client, outputs, namespaceUrl(name), `namespace "${name}"`)) };
  },
});
