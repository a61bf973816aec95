import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "access",
  groups: [
    {
      name: "web",
      consul: { partition: "retail" },
      tasks: [
        {
          name: "main",
          driver: "docker",
          identities: [
            { env: true, file: true },
            {
              name: "cloud",
              aud: ["sts"],
              file: true,
              filepath: "local/token",
              ttl: "1h",
              changeMode: "signal",
              changeSignal: "SIGHUP",
              serviceName: "shop",
            },
          ],
          vault: {
            role: "shop",
            env: false,
            disableFile: true,
            changeMode: "signal",
            changeSignal: "SIGUSR2",
            allowTokenExpiration: true,
          },
          consul: { partition: "retail" },
          services: [{ name: "shop" }],
          secrets: [
            { name: "db", provider: "vault", path: "kv/db", config: { engine: "kv_v2" } },
            { name: "key", provider: "aws", path: "key", env: { REGION: "north" } },
          ],
        },
      ],
    },
  ],
};
