import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { nodeIdOf, reader, writer } from "../../support/fixtures.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const [first, second] = [join(agent.directory, `${name}-1`), join(agent.directory, `${name}-2`)];
  await Promise.all([mkdir(first), mkdir(second)]);
  const nodeId = await nodeIdOf(agent);
  return {
    type: "DynamicHostVolumeRegistration",
    rows: [
      {
        inputs: { name, nodeId, hostPath: first, capabilities: [writer] },
        stored: { Name: name, NodeID: nodeId, HostPath: first, State: "ready" },
      },
      {
        inputs: {
          name,
          nodeId,
          hostPath: second,
          capabilities: [reader],
          capacity: "10GB",
          parameters: { tier: "cold" },
        },
        stored: {
          HostPath: second,
          RequestedCapabilities: [{ AccessMode: reader.accessMode }],
          CapacityBytes: 10e9,
          Parameters: { tier: "cold" },
        },
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/volume/host/${id}`),
    async drift({ id }) {
      const volume = await fetchStored(agent, `/v1/volume/host/${id}`);
      await agent.api("PUT", "/v1/volume/host/register", { Volume: { ...volume, CapacityBytes: 1024 } });
    },
    importId: ({ id }) => `${id}@default`,
  };
};

export default scenario;
