import { tlsConflicts } from "../http/tls.ts";
import type { Package } from "../model/package.ts";
import { bridged } from "./bridged.ts";
import type { ConsulClient } from "./client.ts";
import { connect } from "./connect.ts";
import * as functions from "./functions/index.ts";
import { inherit, resolvingBlanks } from "./placement.ts";
import * as resources from "./resources/index.ts";
import { settings } from "./settings.ts";

export const consul: Package<ConsulClient, typeof settings> = {
  name: "consul",
  displayName: "Consul",
  version: "3.100.0",
  description: "Manages HashiCorp Consul through its HTTP API.",
  settings,
  check: ({ authJwt, ...rest }) => [
    ...tlsConflicts(rest),
    authJwt &&
      !authJwt.bearerToken &&
      !authJwt.useTerraformCloudWorkloadIdentity &&
      "authJwt needs bearerToken or useTerraformCloudWorkloadIdentity",
  ],
  connect,
  inherit,
  resources: Object.values(resources).map(resolvingBlanks),
  functions: Object.values(functions),
  bridged,
};
