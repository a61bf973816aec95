import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "sysbatch",
  type: "sysbatch",
  periodic: { cron: "@yearly" },
  groups: [{ name: "web", tasks: [{ name: "main", driver: "exec" }] }],
};
