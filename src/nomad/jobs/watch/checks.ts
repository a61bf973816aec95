/** Reads the health checks of allocations: Nomad's from their nodes, and Consul's from Consul, where one is named. */
import { ignoring } from "../../../http/errors.ts";
import { path } from "../../../http/path.ts";
import { asBag, asList, type Bag } from "../../../model/value.ts";
import { type ConsulCheck, type ConsulScope, namedConsul } from "../../consul-reader/index.ts";
import type { Allocation, Group, LiveJob } from "../api.ts";
import { groupIn } from "../content.ts";
import type { JobHandle } from "../handle.ts";
import type { WatchContext } from "./context.ts";

export interface Check {
  readonly name: string;
  readonly service: string;
  readonly provider: "nomad" | "consul";
  /** A `pending` check has no result yet, or Consul has yet to pass it on. An `unseen` one is in the job, but could not be read. */
  readonly status: "passing" | "failing" | "pending" | "unseen";
  readonly output: string;
}

export const isUnseenInConsul = ({ provider, status }: Check): boolean => provider === "consul" && status === "unseen";

interface DeclaredCheck extends Pick<Check, "name" | "service" | "provider"> {
  readonly onUpdate: string;
  readonly intervalMilliseconds: number;
}

export function declaredChecks(group: Group | undefined): DeclaredCheck[] {
  const services = [group, ...(group?.Tasks ?? [])].flatMap((owner) => asList(owner?.Services).map(asBag));
  return services.flatMap((service) =>
    asList(service.Checks)
      .map(asBag)
      .map(({ Name, OnUpdate, Interval }) => ({
        name: String(Name),
        service: String(service.Name),
        provider: service.Provider === "nomad" ? "nomad" : "consul",
        onUpdate: String(OnUpdate || service.OnUpdate),
        intervalMilliseconds: Number(Interval ?? 0) / 1e6,
      })),
  );
}

export function consulScopeOf(group: Group | undefined): ConsulScope {
  const { Namespace, Partition } = asBag([group, ...(group?.Tasks ?? [])].find((owner) => owner?.Consul)?.Consul);
  return { namespace: String(Namespace ?? ""), partition: String(Partition ?? "") };
}

/** The checks by allocation ID, except those with `on_update = "ignore"`, on which health does not depend. */
export async function readChecks(handle: JobHandle, job: LiveJob, allocations: Allocation[], context: WatchContext) {
  const byGroup = [...Map.groupBy(allocations, ({ TaskGroup }) => TaskGroup)].map(async ([name, members]) => {
    const group = groupIn(job, name);
    const declared = declaredChecks(group);
    const counted = declared.filter(({ onUpdate }) => onUpdate !== "ignore");
    // Nomad lets a group use only one provider.
    const inConsul = counted[0]?.provider === "consul" ? await readConsul(counted, group, context) : undefined;
    const checksOf = async ({ ID }: Allocation): Promise<Check[]> => {
      if (counted.length === 0) return [];
      const seen = inConsul ? ofAllocation(inConsul, ID, declared) : await readNomad(handle, ID);
      if (seen.length >= counted.length) return seen;
      const unseen = counted.filter((check) => !seen.some(({ name }) => name === check.name));
      return [...seen, ...unseen.map((check) => ({ ...check, status: "unseen" as const, output: "" }))];
    };
    return Promise.all(members.map(async (allocation) => [allocation.ID, await checksOf(allocation)] as const));
  });
  return new Map((await Promise.all(byGroup)).flat());
}

/** A node that does not answer gives no evidence. */
async function readNomad(handle: JobHandle, allocationId: string): Promise<Check[]> {
  const url = path`/v1/client/allocation/${allocationId}/checks`;
  const found = await handle.client.get<Record<string, Bag> | null>(url, handle.options()).catch(ignoring(404, 500));
  return Object.values(found ?? {})
    .filter(({ Mode }) => Mode !== "readiness")
    .map(({ Check, Service, Status, StatusCode, Output }) => ({
      name: String(Check),
      service: String(Service),
      provider: "nomad",
      status: Status === "success" ? "passing" : Status === "pending" ? "pending" : "failing",
      output: [StatusCode && `HTTP ${StatusCode}`, String(Output ?? "").replace(/^nomad: /, "")]
        .filter(Boolean)
        .join(": "),
    }));
}

async function readConsul(declared: DeclaredCheck[], group: Group | undefined, context: WatchContext) {
  const consul = await namedConsul(context);
  if (!consul) return [];
  const names = [...new Set(declared.map(({ service }) => service))];
  // A name with a variable in it is known only to the node, so all of Nomad's services are read.
  const services = names.some((name) => name.includes("${")) ? [undefined] : names;
  return (await Promise.all(services.map((service) => consul.checks(service, consulScopeOf(group))))).flat();
}

/** Nomad makes a service's ID in Consul from that of its allocation. */
function ofAllocation(all: ConsulCheck[], allocationId: string, declared: DeclaredCheck[]): Check[] {
  return all
    .filter(({ ServiceID }) => ServiceID.includes(allocationId))
    .flatMap(({ Name: name, ServiceName: service, Status, Output: output }): Check[] => {
      const onUpdate = declared.find((check) => check.name === name)?.onUpdate;
      const passes = Status === "passing" || (Status === "warning" && onUpdate === "ignore_warnings");
      // Consul calls a check critical from the start, so only an output shows that it has run.
      const status = passes ? "passing" : output ? "failing" : "pending";
      return onUpdate === "ignore" ? [] : [{ name, service, provider: "consul", status, output }];
    });
}
