import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "task-scaling",
  groups: [
    {
      name: "web",
      tasks: [
        {
          name: "main",
          driver: "docker",
          scalings: [
            { name: "cpu", min: 100, max: 900, enabled: false, policy: { cooldown: "1m" } },
            { name: "mem", min: 0, max: 2048 },
          ],
        },
      ],
    },
  ],
};
