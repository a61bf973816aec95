import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { getOne } from "../lookup.ts";
import { accessorId, secretId, tokenSummary, tokenUrl } from "../tokens.ts";

const outputs = {
  ...tokenSummary,
  secretId,
  expirationTtl: f.duration("How long it was made to last; `0s` is for ever."),
};

export const getAclToken = defineFunction({
  name: "getAclToken",
  description: "Reads an ACL token, with its secret.",
  example: { accessorId: "3b8e6f10-94ac-4d27-b5c1-7e0f2a9d6c43" },
  inputs: { accessorId: accessorId.required() },
  outputs,

  async call({ accessorId: id }, { client }) {
    const token = await getOne(client, outputs, tokenUrl(id), `ACL token with the accessor ID "${id}"`);
    return { id, ...token, expirationTtl: token.expirationTtl || "0s" };
  },
});
