import * as f from "../../model/fields.ts";
import { orEmpty } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { accessorId, secretId, tokenSummary, tokenUrl } from "./tokens.ts";

const outputs = {
  ...tokenSummary,
  secretId,
  expirationTtl: f.duration("How long it was made to last; `0s` is for ever."),
};

export const getAclToken = defineFunction({
  name: "getAclToken",
  description: "Reads an ACL token, with its secret. The result is empty if there is none.",
  example: { accessorId: "3b8e6f10-94ac-4d27-b5c1-7e0f2a9d6c43" },
  inputs: { accessorId: accessorId.required() },
  outputs,

  async call({ accessorId: id }, { client, log }) {
    const found = await client.find<object>(tokenUrl(id));
    const token = orEmpty(log, outputs, found, `ACL token with the accessor ID "${id}"`);
    return token && { id, ...token, expirationTtl: token.expirationTtl || "0s" };
  },
});
