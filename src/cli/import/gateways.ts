/**
 * Nomad writes the config entry of each ingress and terminating gateway in a job, at every registration, so a stack
 * must not own it too. The entry does not show that. The gateway's instances show it while it runs, and otherwise only
 * its job does.
 */
import { ConsulClient } from "../../consul/client/client.ts";
import { nameOfEntry } from "../../consul/config-entries/location.ts";
import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { namesOf } from "../../model/resource.ts";
import { asBag, asList } from "../../model/value.ts";
import type { JobStub } from "../../nomad/jobs/api.ts";
import { JobHandle } from "../../nomad/jobs/handle.ts";
import { reveal } from "../../plugin/secrets.ts";
import { resolveConnection } from "../connection.ts";
import type { Host } from "../host.ts";
import { packages } from "../packages.ts";
import { Provider, reasonOf } from "../provider.ts";
import { type Discovery, remarkOn } from "./discover.ts";
import type { Importable } from "./object.ts";

/** Each kind of entry, and its block in a job. */
const KINDS = { "ingress-gateway": "Ingress", "terminating-gateway": "Terminating" };

interface Gateway {
  object: Importable;
  kind: string;
  name: string;
  namespace?: string;
  partition?: string;
}

export async function leaveOutNomadGateways(
  discovery: Discovery,
  consul: Provider,
  stack: string | undefined,
  host: Host,
) {
  const gateways = discovery.found.flatMap(gatewayOf);
  if (gateways.length === 0) return;
  const inJobs = await gatewaysInJobs(stack, host).catch(reasonOf);
  for (const gateway of gateways) {
    const { object, kind, name } = gateway;
    if (
      (typeof inJobs !== "string" && inJobs.has(`${kind} ${name.toLowerCase()}`)) ||
      (await isRunByNomad(gateway, consul))
    ) {
      discovery.found = discovery.found.filter((other) => other !== object);
      discovery.skipped.push(remarkOn(object, "Nomad writes it for a job"));
    } else if (typeof inJobs === "string") {
      discovery.warnings.push(
        remarkOn(object, `a Nomad job may write it too, but Nomad could not be asked: ${inJobs}`),
      );
    }
  }
}

function gatewayOf(object: Importable): Gateway[] {
  const state = reveal(object.outputs);
  const [name = "", namespace, partition] = [state.name, state.namespace, state.partition].map((part) =>
    String(part ?? ""),
  );
  const owned = namesOf(object.resource, state);
  return Object.keys(KINDS)
    .map((kind) => ({ object, kind, name, namespace, partition }))
    .filter((gateway) => owned.includes(nameOfEntry(gateway)));
}

function isRunByNomad(gateway: Gateway, consul: Provider): Promise<boolean> {
  return consul.run("look for a gateway's instances", async ({ client }) => {
    if (!(client instanceof ConsulClient)) return false;
    type Instance = { ServiceID: string; ServiceKind: string };
    const instances = await client
      .in(gateway)
      .list<Instance>(path`/v1/catalog/service/${gateway.name}`)
      .catch(ignoring(403));
    return (instances ?? []).some(
      ({ ServiceID, ServiceKind }) => ServiceKind === gateway.kind && ServiceID.startsWith("_nomad-"),
    );
  });
}

/** The kind and name of every gateway in a job, on the Nomad that the stack or the environment names. */
async function gatewaysInJobs(stack: string | undefined, host: Host): Promise<Set<string>> {
  const { settings } = await resolveConnection(packages.nomad, { stack }, host);
  return Provider.use(packages.nomad, settings, host.env, (nomad) =>
    nomad.run("read the jobs", async ({ client }) => {
      const stubs = await client.list<JobStub>("/v1/jobs", { query: { namespace: "*" } });
      const handles = stubs.flatMap(({ ID, Namespace, ParentID }) =>
        ParentID ? [] : new JobHandle(client, { id: ID, namespace: Namespace }),
      );
      const groups = (await Promise.all(handles.map((handle) => handle.find()))).flatMap(
        (job) => job?.TaskGroups ?? [],
      );
      const services = groups.flatMap(({ Services }) => asList(Services).map(asBag));
      return new Set(
        services.flatMap(({ Name, Connect }) =>
          Object.entries(KINDS).flatMap(([kind, block]) =>
            asBag(asBag(Connect).Gateway)[block] ? [`${kind} ${String(Name).toLowerCase()}`] : [],
          ),
        ),
      );
    }),
  );
}
