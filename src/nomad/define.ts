import { functionsOf } from "../model/function.ts";
import { resourcesOf } from "../model/resource.ts";
import type { NomadClient } from "./client/client.ts";

export const defineResource = resourcesOf<NomadClient>();
export const defineFunction = functionsOf<NomadClient>();
