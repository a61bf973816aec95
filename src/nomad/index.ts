import { tlsConflicts } from "../http/tls.ts";
import type { Package } from "../model/package.ts";
import { bridged } from "./bridged.ts";
import type { NomadClient } from "./client.ts";
import { connect } from "./connect.ts";
import * as functions from "./functions/index.ts";
import * as resources from "./resources/index.ts";
import { settings } from "./settings.ts";

export const nomad: Package<NomadClient, typeof settings> = {
  name: "nomad",
  displayName: "Nomad",
  version: "2.100.0",
  description: "Manages HashiCorp Nomad through its HTTP API.",
  settings,
  check: tlsConflicts,
  connect,
  resources: Object.values(resources),
  functions: Object.values(functions),
  bridged,
};
