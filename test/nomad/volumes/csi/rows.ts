/** What the scenarios of the four CSI resources share. */
import type { Agent } from "../../../support/agents.ts";
import { fetchStored, type Known, type Scenario } from "../../../support/lifecycle.ts";
import { reader, writer } from "../../support/fixtures.ts";
import { pluginId } from "./start.ts";

const rack = (name: string) => ({ topologies: [{ segments: { rack: name } }] });
const mounting = { mountOptions: { fsType: "ext4", mountFlags: ["noatime"] }, secrets: { key: "made-up-secret" } };
const mounted = { MountOptions: { FSType: "ext4", MountFlags: ["[REDACTED]"] } };
const bothWays = [{ AccessMode: reader.accessMode }, { AccessMode: writer.accessMode }];

export function createdRows(name: string): Scenario["rows"] {
  const first = {
    volumeId: name,
    name,
    pluginId,
    snapshotId: "snap-1",
    parameters: { tier: "fast" },
    topologyRequest: { required: rack("r1"), preferred: rack("r1") },
  };
  const second = { volumeId: `${name}-2`, name: `${name}-2`, pluginId, cloneId: "ext-origin" };
  return [
    {
      inputs: { ...first, capabilities: [writer], capacityMin: "1GiB", capacityMax: "2GiB" },
      stored: {
        ExternalID: `ext-${name}`,
        SnapshotID: "snap-1",
        Capacity: 2 ** 30,
        Parameters: { tier: "fast" },
        RequestedTopologies: { Required: [{ Segments: { rack: "r1" } }], Preferred: [{ Segments: { rack: "r1" } }] },
      },
    },
    {
      inputs: { ...first, ...mounting, capabilities: [reader, writer], capacityMin: "10GB", capacityMax: "20GB" },
      stored: { ...mounted, Capacity: 10e9, RequestedCapacityMax: 20e9, RequestedCapabilities: bothWays },
    },
    {
      inputs: { ...second, capabilities: [writer], capacityMin: "1500MB" },
      stored: { ID: `${name}-2`, CloneID: "ext-origin", Capacity: 1.5e9, RequestedCapabilities: [bothWays[1]] },
      replaces: true,
    },
  ];
}

export function registeredRows(name: string): Scenario["rows"] {
  const first = { volumeId: name, name, pluginId, externalId: "disk-1", parameters: { tier: "slow" } };
  return [
    {
      inputs: { ...first, capabilities: [writer], context: { share: "/a" } },
      stored: { ExternalID: "disk-1", Parameters: { tier: "slow" }, Context: { share: "/a" } },
    },
    {
      inputs: { ...first, ...mounting, capabilities: [reader, writer], context: { share: "/b" } },
      stored: { ...mounted, Context: { share: "/b" }, RequestedCapabilities: bothWays },
    },
    {
      inputs: { ...first, externalId: "disk-2", capabilities: [writer], topologyRequest: { required: rack("r1") } },
      stored: {
        ExternalID: "disk-2",
        Topologies: [{ Segments: { rack: "r1" } }],
        RequestedCapabilities: [bothWays[1]],
      },
      replaces: true,
    },
  ];
}

export function csiAccess(agent: Agent) {
  const stored = ({ id }: Known) => fetchStored(agent, `/v1/volume/csi/${id}`);
  return {
    stored,
    async drift(known: Known) {
      const RequestedCapabilities = [{ AccessMode: reader.accessMode, AttachmentMode: "block-device" }];
      const volume = { ...(await stored(known)), RequestedCapabilities };
      await agent.api("PUT", `/v1/volume/csi/${known.id}`, { Volumes: [volume] });
    },
    importId: ({ id }: Known) => `${id}@default`,
  };
}
