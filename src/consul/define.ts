import { functionsOf } from "../model/function.ts";
import { resourcesOf } from "../model/resource.ts";
import type { ConsulClient } from "./client/client.ts";

export const defineResource = resourcesOf<ConsulClient>();
export const defineFunction = functionsOf<ConsulClient>();
