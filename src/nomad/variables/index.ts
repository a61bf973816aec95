export { getVariable } from "./get-variable.ts";
export { variable } from "./variable.ts";
export { variableItem } from "./variable-item.ts";
