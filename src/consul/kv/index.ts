export { getKeyPrefix } from "./get-key-prefix.ts";
export { getKeys } from "./get-keys.ts";
export { keyPrefix } from "./key-prefix.ts";
export { keys } from "./keys.ts";
