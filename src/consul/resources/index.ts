export { aclPolicy } from "./acl-policy.ts";
