import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "empty-blocks",
  type: "batch",
  parameterized: { metaOptional: [], metaRequired: [] },
  ui: {},
  groups: [
    {
      name: "web",
      consul: {},
      disconnect: {},
      ephemeralDisk: {},
      scaling: { max: 1, policy: {} },
      networks: [{ dns: { servers: [], searches: [], options: [] } }],
      volumes: [
        {
          name: "a",
          type: "csi",
          source: "a",
          accessMode: "single-node-writer",
          attachmentMode: "file-system",
          mountOptions: { mountFlags: [] },
        },
      ],
      tasks: [
        {
          name: "main",
          driver: "docker",
          config: { args: [], labels: {} },
          vault: {},
          identities: [{}, { name: "a", aud: [] }],
          artifacts: [{ source: "https://example.com", destination: "" }],
          actions: [{ name: "a", command: "a", args: [] }],
          resources: {},
          logs: {},
          restart: {},
          templates: [{ data: "a", destination: "b", wait: {} }],
          services: [{ name: "a", weights: {} }],
        },
      ],
    },
  ],
};
