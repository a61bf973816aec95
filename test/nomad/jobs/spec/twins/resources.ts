import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "resources",
  groups: [
    {
      name: "web",
      tasks: [
        {
          name: "main",
          driver: "docker",
          resources: {
            cpu: 250,
            memory: 64,
            memoryMax: 128,
            secrets: 2,
            networks: [{ mbits: 10, ports: [{ name: "old" }] }],
            devices: [
              {
                name: "nvidia/gpu",
                count: 2,
                constraints: [{ attribute: "${device.attr.memory}", operator: ">", value: "2 GiB" }],
                affinities: [{ attribute: "${device.model}", value: "T4" }],
              },
              { name: "fpga" },
            ],
          },
        },
        { name: "pinned", driver: "exec", resources: { cores: 2 } },
      ],
    },
  ],
};
