import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "short-forms",
  constraints: [{ distinctHosts: true }, { distinctProperty: "${meta.rack}", value: "2" }],
  groups: [
    {
      name: "web",
      constraints: [{ distinctHosts: false }],
      scaling: { max: 3 },
      networks: [{ ports: [{ name: "b" }, { name: "a", static: 80 }] }],
      tasks: [{ name: "main", driver: "docker", identities: [{ name: "default", env: true }], killTimeout: "90s" }],
    },
  ],
};
