import { fetchStored, type ScenarioFactory } from "../../../../support/lifecycle.ts";

const given = {
  cpu: 2000,
  cores: -1,
  memoryMb: 512,
  memoryMaxMb: 1024,
  devices: [{ name: "nvidia/gpu", count: 2 }, { name: "fpga" }],
  storage: { variablesMb: 10, hostVolumesMb: 500 },
};
const sent = {
  CPU: 2000,
  Cores: -1,
  MemoryMB: 512,
  MemoryMaxMB: 1024,
  Devices: [
    { Name: "nvidia/gpu", Count: 2 },
    { Name: "fpga", Count: 0 },
  ],
  Storage: { VariablesMB: 10, HostVolumesMB: 500 },
};

const scenario: ScenarioFactory = (agent, name) => ({
  type: "QuoteSpecification",
  rows: [
    {
      inputs: { name, limits: [{ region: "global", regionLimit: {} }] },
      stored: { Name: name, Limits: [{ Region: "global", RegionLimit: {} }] },
    },
    {
      inputs: {
        name,
        description: "for small teams",
        limits: [
          { region: "west", regionLimit: { cpu: 100 } },
          { region: "global", regionLimit: { ...given, nodePools: [{ nodePool: "gpu", ...given }] } },
        ],
      },
      stored: {
        Description: "for small teams",
        Limits: [
          { Region: "west", RegionLimit: { CPU: 100 } },
          { Region: "global", RegionLimit: { ...sent, NodePools: [{ NodePool: "gpu", ...sent }] } },
        ],
      },
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/quota/${id}`),
  drift: ({ id }) => agent.api("PUT", "/v1/quota", { Name: id, Limits: [{ Region: "west", RegionLimit: { CPU: 1 } }] }),
});

export default scenario;
