export { getVariable } from "./get-variable.ts";
