import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "network",
  groups: [
    {
      name: "web",
      networks: [
        {
          mode: "bridge",
          hostname: "shop",
          ports: [
            { name: "admin", static: 9000 },
            { name: "http", to: 8080, hostNetwork: "public" },
            { name: "metrics" },
          ],
          dns: { servers: ["10.0.0.2"], searches: ["example.com"], options: ["ndots:2"] },
          cni: { args: { zone: "a" } },
        },
      ],
      tasks: [{ name: "main", driver: "exec" }],
    },
  ],
};
