import { defineAttachment } from "../acl/attachment.ts";
import { partition } from "../client/scope.ts";
import { namespaceHolder, policyDefaults } from "./namespaces.ts";

export const namespacePolicyAttachment = defineAttachment({
  name: "NamespacePolicyAttachment",
  description: "Gives every token of a namespace one policy.",
  since: "Enterprise",
  example: { namespace: "shop", policy: "shop-read" },
  from: ["namespace", "The namespace's name."],
  scope: { partition },
  holder: namespaceHolder,
  list: policyDefaults,
});
