export { aclPolicy } from "./acl-policy.ts";
export { namespace } from "./namespace.ts";
export { variable } from "./variable.ts";
