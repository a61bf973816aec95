import { namespace, partition } from "../client/scope.ts";
import { defineAttachment } from "./attachment.ts";
import { policyLinks, roleHolder } from "./holders.ts";

export const aclRolePolicyAttachment = defineAttachment({
  name: "AclRolePolicyAttachment",
  description: "Links one policy to a role, and leaves the role's other links alone.",
  example: { roleId: "7c1d52b4-9e0a-4f36-8b21-5a3e6d90c7f8", policy: "shop-read" },
  from: ["roleId", "The role's ID."],
  scope: { namespace, partition },
  holder: roleHolder,
  list: policyLinks,
});
