/** A client node, as `getNode` and `getNodes` describe it. */
import * as f from "../../model/fields.ts";
import { block, byName } from "../client/lookup.ts";

const cpuShares = f.integer("CPU, in MHz.").api("CpuShares");
const memories = block("Memory.", { memoryMb: f.integer("Memory, in MB.") }).api("Memory");
const disks = block("Disk space.", { diskMb: f.integer("Disk space, in MB.") }).api("Disk");

export const nodeFields = {
  name: f.string("The node's name."),
  datacenter: f.string("Its datacenter."),
  nodeClass: f.string("Its class."),
  nodePool: f.string("Its node pool."),
  drain: f.boolean("Whether it is being drained."),
  status: f.string("Its status, such as `ready` or `down`."),
  statusDescription: f.string("More about that status."),
  schedulingEligibility: f.string("`eligible` or `ineligible`."),
  attributes: f.stringMap("What was detected about the machine."),
  drivers: byName("Its task drivers.", "The driver's name.", {
    detected: f.boolean("Whether the driver was found."),
    healthy: f.boolean("Whether it works."),
    attributes: f.stringMap("What was detected about it."),
  }),
  nodeResources: block("What the node has.", {
    cpus: block("Processors.", {
      cpuShares,
      totalCpuCores: f.integer("The number of cores.").api("TotalCpuCores"),
      reservableCpuCores: f.list("The cores that tasks can reserve.", f.integer()).api("ReservableCpuCores"),
    })
      .api("Cpu")
      .typeName("Cpus"),
    memories,
    disks,
    networks: f.objectList("Networks.", {
      device: f.string("The interface."),
      cidr: f.string("Its address range."),
      ip: f.string("Its address."),
      mode: f.string("The network mode."),
    }),
    devices: f.objectList("Devices, by model.", {
      vendor: f.string("The maker."),
      type: f.string("The kind, such as `gpu`."),
      name: f.string("The model."),
      count: f
        .integer("How many there are.")
        .api("Instances")
        .convert<unknown[]>({ fromApi: (instances) => instances.length }),
    }),
    minDynamicPort: f.integer("The lowest port that is handed out."),
    maxDynamicPort: f.integer("The highest port that is handed out."),
  }),
  reservedResources: block("What is kept back from jobs.", {
    cpus: block("Processors.", { cpuShares }).api("Cpu").typeName("Cpus"),
    memories,
    disks,
    networks: f.stringMap("The ports, under the key `reserved_host_ports`.").convert<{ ReservedHostPorts?: string }>({
      fromApi: ({ ReservedHostPorts = "" }) => ({ reserved_host_ports: ReservedHostPorts }),
    }),
  }),
};
