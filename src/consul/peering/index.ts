export { getPeering, getPeerings } from "./get-peerings.ts";
export { peering } from "./peering.ts";
export { peeringToken } from "./peering-token.ts";
