export { getDatacenters } from "./get-datacenters.ts";
export { getNode } from "./get-node.ts";
export { getNodePool } from "./get-node-pool.ts";
export { getNodePools } from "./get-node-pools.ts";
export { getNodes } from "./get-nodes.ts";
export { node } from "./node.ts";
export { nodeIntroductionToken } from "./node-introduction-token.ts";
export { nodePool } from "./node-pool.ts";
