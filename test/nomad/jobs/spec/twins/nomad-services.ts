import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "nomad-services",
  groups: [
    {
      name: "web",
      networks: [{ ports: [{ name: "http", static: 80, ignoreCollision: true }] }],
      tasks: [
        {
          name: "main",
          driver: "docker",
          services: [
            {
              name: "shop",
              provider: "nomad",
              port: "http",
              checks: [{ type: "tcp", interval: "10s", timeout: "2s" }],
            },
          ],
        },
      ],
    },
  ],
};
