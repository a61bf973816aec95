import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { reader, writer } from "../../support/fixtures.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const placed = {
    pluginId: "mkdir",
    nodePool: "default",
    constraints: [
      { attribute: "${node.datacenter}", value: "dc1" },
      { attribute: "${attr.kernel.name}", operator: "is_set" },
    ],
  };
  return {
    type: "DynamicHostVolume",
    rows: [
      {
        inputs: { ...placed, name, capabilities: [writer] },
        stored: {
          Name: name,
          State: "ready",
          Constraints: [{ LTarget: "${node.datacenter}", Operand: "=", RTarget: "dc1" }, { Operand: "is_set" }],
        },
      },
      {
        inputs: {
          ...placed,
          name,
          capabilities: [reader, writer],
          capacityMin: "1GiB",
          capacityMax: "10GB",
          parameters: { mode: "0750" },
        },
        stored: {
          State: "ready",
          RequestedCapabilities: [{ AccessMode: reader.accessMode }, { AccessMode: writer.accessMode }],
          RequestedCapacityMinBytes: 2 ** 30,
          RequestedCapacityMaxBytes: 10e9,
          Parameters: { mode: "0750" },
        },
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/volume/host/${id}`),
    async drift({ id }) {
      const volume = await fetchStored(agent, `/v1/volume/host/${id}`);
      await agent.api("PUT", "/v1/volume/host/create", { Volume: { ...volume, RequestedCapacityMaxBytes: 2 ** 31 } });
    },
    importId: ({ id }) => `${id}@default`,
  };
};

export default scenario;
