/** Asks each resource's provider what `pulumi preview --refresh` would, using the recorded inputs. */
import pLimit from "p-limit";
import { consulConnectionSettings } from "../../http/consul-connection.ts";
import { isUnavailable } from "../../http/retry.ts";
import type { Health } from "../../model/health.ts";
import type { Environment, Package } from "../../model/package.ts";
import { type Bag, mapValues } from "../../model/value.ts";
import { decodeSettings } from "../../plugin/config.ts";
import { locate } from "../../plugin/ownership/locate.ts";
import { ResourceCall } from "../../plugin/resource/call.ts";
import { diffResource } from "../../plugin/resource/diff.ts";
import { readResource } from "../../plugin/resource/read.ts";
import { reveal } from "../../plugin/secrets.ts";
import { packageNames, packages } from "../packages.ts";
import { causeOf, Provider, reasonOf } from "../provider.ts";
import { environmentOf, type StackResource } from "../stack.ts";
import { type DriftedField, driftedFields } from "./fields.ts";

export interface ResourceStatus {
  urn: string;
  /** The type, such as `nomad.Job`. */
  type: string;
  name: string;
  /** `unfinished` says that its last update failed, and `unknown` that it could not be read. */
  state: "ok" | "drifted" | "missing" | "unfinished" | "unknown";
  fields: DriftedField[];
  jobs: Health[];
  warnings: string[];
  error?: string;
}

const READS_AT_ONCE = 24;
const TIMEOUT_SECONDS = 120;

/** The status of each resource of Nomad and Consul that the stack manages. */
export async function inspectStack(state: StackResource[], environment: Environment): Promise<ResourceStatus[]> {
  const managed = state.filter(({ isExternal, isReplaced }) => !isExternal && !isReplaced);
  const byProvider = Map.groupBy(managed, ({ provider }) => provider);
  const inspections = state.flatMap((entry) => {
    const { type, urn, id, inputs } = entry;
    const name = packageNames.find((name) => type === `pulumi:providers:${name}`);
    const resources = byProvider.get(`${urn}::${id}`);
    if (!name || !resources) return [];
    const pkg: Package = packages[name];
    const settings = name === "nomad" ? { consul: onlyConsulIn(state), ...inputs } : inputs;
    return Provider.use(pkg, settings, environmentOf(entry, environment), (provider) =>
      inspectAll(provider, resources),
    ).catch((error) => resources.map((resource) => unknown(resource, error)));
  });
  return (await Promise.all(inspections)).flat();
}

/** The connection of the stack's Consul provider, for the checks of jobs. With several, none is used. */
function onlyConsulIn(state: StackResource[]): Bag | undefined {
  const providers = state.filter(({ type, inputs }) => type === "pulumi:providers:consul" && inputs.address);
  const addresses = new Set(providers.map(({ inputs }) => reveal(inputs.address)));
  const given = addresses.size === 1 && providers[0]?.inputs;
  return given
    ? decodeSettings(
        consulConnectionSettings,
        mapValues(consulConnectionSettings, (_, key) => given[key]),
      )
    : undefined;
}

function inspectAll(provider: Provider, resources: StackResource[]): Promise<ResourceStatus[]> {
  const reads = pLimit(READS_AT_ONCE);
  let outage: unknown;
  const inspectOne = async (resource: StackResource) => {
    // During an outage, every read would wait through its own retries.
    if (outage) return unknown(resource, outage);
    try {
      const [found, warnings] = await provider.withWarnings(resource.urn, () => inspect(provider, resource));
      return { ...blank(resource), ...found, warnings: [...new Set(warnings)] };
    } catch (error) {
      if (isUnavailable(causeOf(error))) outage ??= error;
      return unknown(resource, error);
    }
  };
  return Promise.all(resources.map((resource) => reads(() => inspectOne(resource))));
}

async function inspect({ session }: Provider, resource: StackResource): Promise<Partial<ResourceStatus>> {
  const { urn, type, id, inputs, outputs, ignoreChanges, isUnfinished } = resource;
  const request = { urn, type, id, oldInputs: inputs, ignoreChanges, isPreview: true, timeout: TIMEOUT_SECONDS };
  const live = await readResource(session, { ...request, oldOutputs: { ...outputs, id } });
  if (!live) return { state: "missing" };

  const refreshed = { ...request, news: inputs, oldOutputs: live.outputs };
  const { changes } = await diffResource(session, refreshed);
  const state = isUnfinished ? "unfinished" : changes.length > 0 ? "drifted" : "ok";
  if (changes.length === 0 && !session.resource(type).health) return { state };
  return ResourceCall.run(session, "inspect", refreshed, async (call) => {
    const { resource, old, context } = call;
    await locate(call, old, "required");
    const { mask } = context;
    const jobs = (await resource.health?.(old, context)) ?? [];
    return {
      state,
      fields: driftedFields(resource.inputs, changes, inputs, live.outputs, mask),
      jobs: jobs.map((health) => ({
        ...health,
        job: mask(health.job),
        namespace: mask(health.namespace),
        causes: health.causes?.map(mask),
      })),
    };
  });
}

const blank = ({ urn, type, name }: StackResource): ResourceStatus => ({
  urn,
  type: type.replace(/:.*:/, "."),
  name,
  state: "ok",
  fields: [],
  jobs: [],
  warnings: [],
});

const unknown = (resource: StackResource, error: unknown): ResourceStatus => ({
  ...blank(resource),
  state: "unknown",
  error: reasonOf(error),
});
