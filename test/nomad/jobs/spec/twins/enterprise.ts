import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "enterprise",
  multiregion: {
    strategy: { maxParallel: 1, onFailure: "fail_all" },
    regions: [{ name: "north", count: 2, datacenters: ["a"], nodePool: "big", meta: { home: "yes" } }],
  },
  groups: [
    {
      name: "web",
      tasks: [
        {
          name: "main",
          driver: "docker",
          resources: { cores: 2, numa: { affinity: "require", devices: ["gpu"] } },
          schedule: { cron: { start: "0 30 9 * * MON-FRI *", end: "0 16", timezone: "Europe/Oslo" } },
          vault: { cluster: "second", namespace: "retail" },
          consul: { cluster: "second", namespace: "retail" },
          services: [{ name: "shop", cluster: "second" }],
        },
      ],
    },
  ],
};
