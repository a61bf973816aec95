import * as f from "../../model/fields.ts";
import { namespaceField } from "../client/namespaced.ts";
import { defineFunction } from "../define.ts";
import { findVariable, variableId, variablePath } from "./api.ts";

export const getVariable = defineFunction({
  name: "getVariable",
  description: "Reads a variable's items.",
  example: { path: "nomad/jobs/web" },
  inputs: { path: variablePath, namespace: namespaceField },
  outputs: { items: f.stringMap("The keys and values.").secret() },

  async call({ path, namespace }, { client }) {
    const variable = await findVariable(client, { path, namespace });
    if (!variable) throw new Error(`there is no variable "${path}" in namespace "${namespace}"`);
    return { id: variableId({ path, namespace }), items: variable.Items };
  },
});
