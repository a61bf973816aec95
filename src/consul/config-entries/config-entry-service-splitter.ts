import * as f from "../../model/fields.ts";
import { headerModifiers, tenancy } from "./fields.ts";
import { roundWeight } from "./meaning.ts";
import { defineTypedEntry } from "./typed.ts";

export const configEntryServiceSplitter = defineTypedEntry({
  name: "ConfigEntryServiceSplitter",
  kind: "service-splitter",
  description: "Divides a service's HTTP requests among services or subsets, by weight.",
  example: {
    name: "shop",
    splits: [
      { service: "shop", weight: 90 },
      { service: "shop-next", weight: 10 },
    ],
  },
  fields: {
    splits: f
      .objectList("The shares, whose weights add up to 100.", {
        weight: f.number("The share in percent. Consul rounds it to hundredths.").meaning(roundWeight).required(),
        service: f.string("The service that gets it.").required(),
        serviceSubset: f.string("Its subset, where that is not the default one."),
        ...tenancy,
        ...headerModifiers,
      })
      .required(),
  },
});
