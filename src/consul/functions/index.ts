export { getConfigEntry } from "./get-config-entry.ts";
export { getConfigEntryV2ExportedServices } from "./get-config-entry-v2-exported-services.ts";
export { getDatacenters } from "./get-datacenters.ts";
export { getKeyPrefix } from "./get-key-prefix.ts";
export { getKeys } from "./get-keys.ts";
