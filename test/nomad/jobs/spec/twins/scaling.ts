import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "scaling",
  groups: [
    {
      name: "web",
      count: 2,
      scaling: {
        min: 0,
        max: 9,
        enabled: false,
        policy: {
          cooldown: "1m",
          check: { load: { query: "avg_cpu", strategy: { "target-value": { target: 0.7 } } } },
        },
      },
      tasks: [{ name: "main", driver: "exec" }],
    },
  ],
};
