import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { getOne } from "../lookup.ts";

const outputs = { description: f.string("What the policy is for."), rules: f.string("Its rules, in HCL or JSON.") };

export const getAclPolicy = defineFunction({
  name: "getAclPolicy",
  description: "Reads an ACL policy.",
  example: { name: "deploy" },
  inputs: { name: f.string("The policy's name.").required() },
  outputs,

  async call({ name }, { client }) {
    return { id: name, ...(await getOne(client, outputs, path`/v1/acl/policy/${name}`, `ACL policy "${name}"`)) };
  },
});
