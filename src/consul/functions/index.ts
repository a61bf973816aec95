export { getDatacenters } from "./get-datacenters.ts";
