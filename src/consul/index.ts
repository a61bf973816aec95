import { tlsConflicts } from "../http/tls.ts";
import { membersOf, type Package } from "../model/package.ts";
import * as acl from "./acl/index.ts";
import { bareIds } from "./bare-ids.ts";
import * as catalog from "./catalog/index.ts";
import { lacking } from "./client/advice.ts";
import type { ConsulClient } from "./client/client.ts";
import { connect } from "./client/connect.ts";
import { logOut } from "./client/login.ts";
import { inherit, places } from "./client/places.ts";
import { settings } from "./client/settings.ts";
import * as configEntries from "./config-entries/index.ts";
import * as enterprise from "./enterprise/index.ts";
import * as kv from "./kv/index.ts";
import * as operator from "./operator/index.ts";
import * as peering from "./peering/index.ts";
import { terraformNames } from "./terraform-names.ts";

const { resources, functions } = membersOf<ConsulClient>([
  acl,
  catalog,
  configEntries,
  enterprise,
  kv,
  operator,
  peering,
]);

export const consul: Package<ConsulClient, typeof settings> = {
  name: "consul",
  displayName: "Consul",
  version: "3.100.2",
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
  lacking,
  disconnect: (client) => logOut(client).finally(() => client.endpoint.close()),
  inherit,
  places,
  resources,
  functions,
  terraformNames,
  bareIds,
};
