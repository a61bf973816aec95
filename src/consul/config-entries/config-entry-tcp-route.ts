import * as f from "../../model/fields.ts";
import { tenancy } from "./fields.ts";
import { backend, parents } from "./gateway-fields.ts";
import { defineTypedEntry } from "./typed.ts";

export const configEntryTcpRoute = defineTypedEntry({
  name: "ConfigEntryTcpRoute",
  kind: "tcp-route",
  description: "Leads the connections of an API gateway's TCP listener to a service.",
  addition: true,
  example: { name: "ledger", parents: [{ name: "edge", sectionName: "db" }], services: [{ name: "ledger" }] },
  fields: {
    parents,
    services: f.objectList("The service that gets them. Consul takes only one.", {
      name: f.string("The service.").required(),
      ...tenancy,
      ...backend,
    }),
  },
});
