export { getConfigEntry } from "./get-config-entry.ts";
export { getDatacenters } from "./get-datacenters.ts";
export { getKeyPrefix } from "./get-key-prefix.ts";
export { getKeys } from "./get-keys.ts";
