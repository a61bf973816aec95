export { aclPolicy } from "./acl-policy.ts";
export { configEntry } from "./config-entry.ts";
export { keyPrefix } from "./key-prefix.ts";
export { keys } from "./keys.ts";
