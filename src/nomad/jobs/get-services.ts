import * as f from "../../model/fields.ts";
import { namespaceOf, optionalNamespace } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";

interface ApiServices {
  Namespace: string;
  Services: { ServiceName: string; Tags: string[] | null }[];
}

export const getServices = defineFunction({
  name: "getServices",
  description: "Lists the services in Nomad's own service discovery. The namespace `*` is all of them.",
  addition: true,
  example: { namespace: "*" },
  inputs: { namespace: optionalNamespace },
  outputs: {
    services: f.objectList("The services, in the order of their namespaces and names.", {
      namespace: f.string("The service's namespace."),
      name: f.string("Its name."),
      tags: f.stringList("The tags of all of its instances, in order."),
    }),
  },

  async call({ namespace }, { client }) {
    const groups = await client.list<ApiServices>("/v1/services", {
      query: { namespace: namespaceOf(client, namespace) },
    });
    const services = groups.flatMap(({ Namespace, Services }) =>
      Services.map(({ ServiceName, Tags }) => ({ namespace: Namespace, name: ServiceName, tags: Tags?.toSorted() })),
    );
    // Nomad's order differs from call to call, which would show as a change in whatever uses the result.
    return { services: services.sort((a, b) => (`${a.namespace} ${a.name}` < `${b.namespace} ${b.name}` ? -1 : 1)) };
  },
});
