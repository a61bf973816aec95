export { adminPartition } from "./admin-partition.ts";
export { getNetworkAreaMembers } from "./get-network-area-members.ts";
export { getNetworkSegments } from "./get-network-segments.ts";
export { license } from "./license.ts";
export { namespace } from "./namespace.ts";
export { namespacePolicyAttachment } from "./namespace-policy-attachment.ts";
export { namespaceRoleAttachment } from "./namespace-role-attachment.ts";
export { networkArea } from "./network-area.ts";
