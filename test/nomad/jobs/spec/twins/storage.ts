import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "storage",
  groups: [
    {
      name: "web",
      ephemeralDisk: { size: 500, sticky: true, migrate: true },
      volumes: [
        { name: "cache", type: "host", source: "cache", sticky: true },
        {
          name: "data",
          type: "csi",
          source: "db",
          readOnly: true,
          perAlloc: true,
          accessMode: "single-node-reader-only",
          attachmentMode: "file-system",
          mountOptions: { fsType: "ext4", mountFlags: ["noatime"] },
        },
      ],
      tasks: [
        {
          name: "main",
          driver: "docker",
          volumeMounts: [
            {
              volume: "data",
              destination: "/data",
              readOnly: true,
              propagationMode: "host-to-task",
              selinuxLabel: "Z",
            },
            { volume: "cache", destination: "/cache" },
          ],
          csiPlugin: {
            id: "nfs",
            type: "node",
            mountDir: "/plugin",
            stagePublishBaseDir: "/local/stage",
            healthTimeout: "1m",
          },
        },
      ],
    },
  ],
};
