export { getPack } from "./get-pack.ts";
export { pack } from "./pack.ts";
