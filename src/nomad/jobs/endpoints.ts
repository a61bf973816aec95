/** Where the running allocations of a job listen. */
import * as f from "../../model/fields.ts";
import { asBag, asList, type Bag } from "../../model/value.ts";
import type { Allocation, Job } from "./api.ts";
import type { JobHandle } from "./handle.ts";

const endpoint = f
  .object("One port of one allocation.", {
    group: f.string("The allocation's group.").required(),
    label: f.string("The port's label.").required(),
    address: f.string("The address on the node.").required(),
    port: f.integer("The port on the node.").required(),
    allocationId: f.string("The allocation's ID.").required(),
  })
  .sharedTypeName("JobEndpoint");

export const endpointFields = {
  endpoints: f.list("The ports of the running allocations of the deployed version, sorted.", endpoint),
  canaryEndpoints: f.list("The ports of the running canaries that have not been promoted, sorted.", endpoint),
};

const portsOf = (network: unknown): Bag[] =>
  [...asList(asBag(network).ReservedPorts), ...asList(asBag(network).DynamicPorts)].map(asBag);

export const hasPorts = ({ TaskGroups }: Job): boolean =>
  (TaskGroups ?? [])
    .flatMap((group) => [group.Networks, ...(group.Tasks ?? []).map(({ Resources }) => Resources?.Networks)])
    .some((networks) => asList(networks).flatMap(portsOf).length > 0);

/** A job with no ports needs no request. */
export async function endpointsOf(handle: JobHandle, live: Job) {
  const running = hasPorts(live) ? await handle.runningAllocations() : [];
  const isCanary = ({ DeploymentStatus }: Allocation) => Boolean(DeploymentStatus?.Canary);
  const byGroup = Map.groupBy(
    running.filter((one) => !isCanary(one)),
    ({ TaskGroup }) => TaskGroup,
  );
  // In the middle of a rollout, the older allocations are about to stop.
  const deployed = [...byGroup.values()].flatMap((allocations) => {
    const newest = Math.max(...allocations.map(({ JobVersion }) => JobVersion));
    return allocations.filter(({ JobVersion }) => JobVersion === newest);
  });
  return { endpoints: listed(deployed), canaryEndpoints: listed(running.filter(isCanary)) };
}

function listed(allocations: Allocation[]) {
  const endpoints = allocations.flatMap(({ ID, TaskGroup, AllocatedResources }) => {
    const { Shared, Tasks } = asBag(AllocatedResources);
    // Old jobs ask for ports in a task's resources.
    const ofTasks = Object.values(asBag(Tasks))
      .flatMap((task) => asList(asBag(task).Networks))
      .flatMap((network) => portsOf(network).map((port): Bag => ({ ...port, HostIP: asBag(network).IP })));
    return [...asList(asBag(Shared).Ports).map(asBag), ...ofTasks].map(({ Label, HostIP, Value }) => ({
      group: TaskGroup,
      label: String(Label),
      address: String(HostIP),
      port: Number(Value),
      allocationId: ID,
    }));
  });
  const keyOf = ({ group, label, address, port }: (typeof endpoints)[number]) =>
    [group, label, address, String(port).padStart(5)].join("\0");
  return endpoints.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}
