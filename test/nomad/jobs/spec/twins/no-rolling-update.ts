import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "no-rolling-update",
  update: { maxParallel: 0 },
  groups: [
    { name: "web", tasks: [{ name: "main", driver: "exec" }] },
    { name: "rolled", update: { maxParallel: 1 }, tasks: [{ name: "main", driver: "exec" }] },
  ],
};
