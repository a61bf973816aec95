import { tlsConflicts } from "../http/tls.ts";
import { membersOf, type Package } from "../model/package.ts";
import * as acl from "./acl/index.ts";
import { bareIds } from "./bare-ids.ts";
import type { NomadClient } from "./client/client.ts";
import { connect } from "./client/connect.ts";
import { places } from "./client/places.ts";
import { settings } from "./client/settings.ts";
import * as cluster from "./cluster/index.ts";
import * as jobs from "./jobs/index.ts";
import * as nodes from "./nodes/index.ts";
import * as packs from "./packs/index.ts";
import { terraformNames } from "./terraform-names.ts";
import * as variables from "./variables/index.ts";
import * as volumes from "./volumes/index.ts";

const { resources, functions } = membersOf<NomadClient>([acl, cluster, jobs, nodes, packs, variables, volumes]);

export const nomad: Package<NomadClient, typeof settings> = {
  name: "nomad",
  displayName: "Nomad",
  version: "2.100.2",
  description: "Manages HashiCorp Nomad through its HTTP API.",
  settings,
  check: tlsConflicts,
  connect,
  disconnect: async (client) => client.endpoint.close(),
  // Nomad silently drops a field that it does not know.
  lacking: ({ status, text }, { since }) => (since && status === 404 && text === "" ? [] : undefined),
  places,
  resources,
  functions,
  terraformNames,
  bareIds,
};
