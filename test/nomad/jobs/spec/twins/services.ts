import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "services",
  groups: [
    {
      name: "web",
      networks: [{ ports: [{ name: "http" }, { name: "rpc" }] }],
      services: [
        {
          name: "shop",
          kind: "api-gateway",
          port: "http",
          address: "shop.example.com",
          task: "main",
          tags: ["a"],
          canaryTags: ["b"],
          enableTagOverride: true,
          onUpdate: "ignore",
          meta: { v: "1" },
          canaryMeta: { v: "2" },
          taggedAddresses: { wan: "192.0.2.1" },
          weights: { passing: 5, warning: 2 },
          identity: { aud: ["consul"] },
          checks: [
            {
              name: "home",
              type: "http",
              interval: "10s",
              timeout: "2s",
              path: "/",
              protocol: "https",
              method: "POST",
              body: "ping",
              header: { Accept: ["a", "b"] },
              tlsServerName: "shop",
              tlsSkipVerify: true,
              initialStatus: "warning",
              successBeforePassing: 2,
              failuresBeforeWarning: 3,
              failuresBeforeCritical: 4,
              notes: "The front page",
              onUpdate: "ignore_warnings",
              checkRestart: { limit: 3, grace: "0s", ignoreWarnings: true },
            },
            {
              type: "grpc",
              interval: "10s",
              timeout: "2s",
              port: "rpc",
              addressMode: "host",
              grpcService: "Shop",
              grpcUseTls: true,
            },
          ],
        },
        {
          name: "worker",
          addressMode: "alloc",
          checks: [
            { type: "script", interval: "1m", timeout: "5s", task: "main", command: "/bin/check", args: ["-q"] },
          ],
        },
      ],
      tasks: [{ name: "main", driver: "exec" }],
    },
  ],
};
