import * as f from "../../model/fields.ts";
import { mapValues } from "../../model/value.ts";
import { defineFunction } from "../define.ts";
import { filter, queryFor, serviceQueryOptions } from "./query.ts";

const joined = (words: string[] | null) => [...new Set(words)].sort().join(" ");

export const getServices = defineFunction({
  name: "getServices",
  description: "Lists the services in the catalog, with their tags.",
  example: {},
  inputs: { queryOptions: serviceQueryOptions, filter: filter.addition().since("1.14") },
  outputs: {
    datacenter: f.string("The datacenter that was asked."),
    names: f.stringList("The services' names, sorted."),
    services: f.stringMap("Each service's tags, sorted and joined by spaces."),
    tags: f.stringMap("Each tag's services, sorted and joined by spaces."),
  },

  async call({ queryOptions, filter }, { client }) {
    const { consul, datacenter, ...options } = await queryFor(client, queryOptions);
    const found = await consul.get<Record<string, string[] | null>>("/v1/catalog/services", {
      ...options,
      query: { ...options.query, filter },
    });
    const pairs = Object.entries(found).flatMap(([name, tags]) => tags?.map((tag) => ({ name, tag })) ?? []);
    const byTag = Object.groupBy(pairs, ({ tag }) => tag);
    return {
      id: `catalog-services-${datacenter}`,
      datacenter,
      names: Object.keys(found).sort(),
      services: mapValues(found, joined),
      tags: mapValues(byTag, (group = []) => joined(group.map(({ name }) => name))),
    };
  },
});

export const getCatalogServices = {
  ...getServices,
  name: "getCatalogServices",
  deprecated: "Use getServices instead.",
};
