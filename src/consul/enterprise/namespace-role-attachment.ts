import { defineAttachment } from "../acl/attachment.ts";
import { partition } from "../client/scope.ts";
import { namespaceHolder, roleDefaults } from "./namespaces.ts";

export const namespaceRoleAttachment = defineAttachment({
  name: "NamespaceRoleAttachment",
  description: "Gives every token of a namespace one role.",
  since: "Enterprise",
  example: { namespace: "shop", role: "shop-reader" },
  from: ["namespace", "The namespace's name."],
  scope: { partition },
  holder: namespaceHolder,
  list: roleDefaults,
});
