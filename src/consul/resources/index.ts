export { aclPolicy } from "./acl-policy.ts";
export { configEntry } from "./config-entry.ts";
