import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "inheritance",
  update: { maxParallel: 4, canary: 2, autoRevert: true },
  migrate: { maxParallel: 3 },
  reschedule: { delay: "1m" },
  vault: { role: "job" },
  secrets: [{ name: "job", provider: "nomad", path: "job" }],
  groups: [
    {
      name: "web",
      update: { canary: 0, autoRevert: false },
      vault: { env: false },
      secrets: [{ name: "group", provider: "nomad", path: "group" }],
      networks: [{ ports: [{ name: "http" }] }],
      services: [
        {
          port: "http",
          checkRestart: { limit: 3, grace: "1m" },
          checks: [{ type: "tcp", interval: "5s", timeout: "1s", checkRestart: { limit: 5 } }],
        },
      ],
      tasks: [
        { name: "main", driver: "exec" },
        { name: "own", driver: "exec", vault: {} },
      ],
    },
    {
      name: "plain",
      tasks: [{ name: "main", driver: "exec", secrets: [{ name: "task", provider: "nomad", path: "task" }] }],
    },
  ],
};
