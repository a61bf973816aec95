import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "system",
  type: "system",
  update: { maxParallel: 3, stagger: "1m" },
  groups: [{ name: "web", tasks: [{ name: "main", driver: "exec" }] }],
};
