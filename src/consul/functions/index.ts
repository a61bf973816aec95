export { getConfigEntry } from "./get-config-entry.ts";
export { getDatacenters } from "./get-datacenters.ts";
