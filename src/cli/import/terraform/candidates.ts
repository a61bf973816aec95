/** Picks the instances that this command can import, as far as the state alone can tell. */
import type { Resource } from "../../../model/resource.ts";
import { mapValues } from "../../../model/value.ts";
import { memberName } from "../../../plugin/terraform/names.ts";
import type { Client, Product } from "../../cluster.ts";
import { UsageError } from "../../host.ts";
import { packageNames } from "../../packages.ts";
import type { Provider } from "../../provider.ts";
import type { ImportOptions } from "../usage.ts";
import { Translation } from "./attributes.ts";
import { linksIn } from "./links.ts";
import type { Candidate } from "./object.ts";
import type { Instance } from "./state.ts";

export const REFRESH = "run `tofu apply -refresh-only` and try again";

export async function candidatesIn(
  instances: Instance[],
  { pkg, ownPath }: Product,
  types: Resource<unknown>[],
  options: ImportOptions,
  provider: Provider,
  skip: (instance: Instance, reason: string) => void,
): Promise<Candidate[]> {
  const shared = pkg.resources.filter(({ addition }) => !addition);
  const translations = new Map(
    shared.map((resource) => [memberName(pkg, resource.name), new Translation(pkg, resource)]),
  );
  const ours = instances.filter(({ provider, isData }) => provider === pkg.name && !isData);
  const alias = chooseAlias(ours, pkg.name, options.providerAlias);
  const linksOf = linksIn(ours);
  const [regions, here] = await provider.run("list the regions", ({ client }) =>
    // The provider is this product's.
    Promise.all([(client as Client).get<string[]>(ownPath), pkg.places.current(client as Client)]),
  );

  function judge(instance: Instance): Candidate | string {
    const { attributes, address } = instance;
    const translation = translations.get(instance.type);
    if (instance.isData) return "it is a data source, which owns nothing";
    if (instance.provider !== pkg.name) {
      const isOurs = packageNames.some((name) => name === instance.provider);
      return isOurs
        ? `\`steppe import ${instance.provider} --from\` takes it`
        : `it belongs to the provider ${instance.provider}`;
    }
    if (instance.alias !== alias) {
      return `it uses another configuration of the provider, which may be another cluster's. --provider-alias ${instance.alias || "default"} takes it`;
    }
    if (!translation) return `Steppe has no type for ${instance.type}`;
    if (instance.isDeposed)
      return "a deposed object is what a failed replacement left behind. Letting go of its address forgets it too";
    if (instance.isTainted) return "it is tainted, so Terraform would replace it. Apply or untaint it first";
    if (!attributes?.id) return `the state has it in an old form, or without an ID, so ${REFRESH}`;

    const { resource } = translation;
    const namespace = resource.importing?.isNamespace ? attributes.name : attributes.namespace;
    const isOutside =
      options.namespace &&
      options.namespace !== "*" &&
      (namespace === "" ? "default" : namespace) !== options.namespace;
    if (!types.includes(resource) || isOutside || !address.startsWith(options.prefix ?? ""))
      return "the options leave it out";

    // A job that names no region has "global".
    const region = attributes.region === "global" && !regions.includes("global") ? undefined : attributes.region;
    const place = mapValues({ region, datacenter: attributes.datacenter }, (name) => (name ? String(name) : undefined));
    const [kind, missing] = Object.entries(place).find(([, name]) => !regions.includes(name)) ?? [];
    if (missing) return `it is on another cluster: this one has no ${kind} ${JSON.stringify(missing)}`;
    const elsewhere = mapValues(place, (name) => (name === (here.region ?? here.datacenter) ? undefined : name));
    const inputs = translation.inputs(attributes);
    return {
      instance,
      translation,
      attributes,
      inputs,
      secret: translation.places(instance.sensitive),
      links: linksOf(instance, inputs),
      elsewhere,
    };
  }

  return instances.flatMap((instance) => {
    const verdict = judge(instance);
    return typeof verdict === "string" ? (skip(instance, verdict) ?? []) : [verdict];
  });
}

/** The state does not say where a provider pointed, so one run takes the objects of one configuration. */
function chooseAlias(instances: Instance[], provider: string, given: string | undefined): string {
  const aliases = [...new Set(instances.map(({ alias }) => alias))];
  const wanted = given === "default" && !aliases.includes(given) ? "" : given;
  const chosen = wanted ?? (aliases.length === 1 ? aliases[0] : undefined) ?? "";
  if (aliases.length === 0 || aliases.includes(chosen)) return chosen;
  const known = aliases.map((alias) => alias || "default").join(", ");
  throw new UsageError(
    `the state has these configurations of the ${provider} provider: ${known}. Name one with --provider-alias.`,
  );
}
