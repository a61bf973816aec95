import { namespace, partition } from "../client/scope.ts";
import { defineAttachment } from "./attachment.ts";
import { roleLinks, tokenHolder } from "./holders.ts";

export const aclTokenRoleAttachment = defineAttachment({
  name: "AclTokenRoleAttachment",
  description: "Links one role to a token, and leaves the token's other links alone.",
  example: { tokenId: "7c1d52b4-9e0a-4f36-8b21-5a3e6d90c7f8", role: "shop" },
  from: ["tokenId", "The token's accessor ID."],
  scope: { namespace, partition },
  holder: tokenHolder,
  list: roleLinks,
});
