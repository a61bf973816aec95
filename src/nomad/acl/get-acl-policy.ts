import * as f from "../../model/fields.ts";
import { orEmpty } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { findPolicy } from "./acl-policy.ts";

const outputs = { description: f.string("What the policy is for."), rules: f.string("Its rules, in HCL or JSON.") };

export const getAclPolicy = defineFunction({
  name: "getAclPolicy",
  description: "Reads an ACL policy. The result is empty if there is none.",
  example: { name: "deploy" },
  inputs: { name: f.string("The policy's name.").required() },
  outputs,

  async call({ name }, { client, log }) {
    const policy = orEmpty(log, outputs, await findPolicy(client, name), `ACL policy "${name}"`);
    return policy && { id: name, ...policy };
  },
});
