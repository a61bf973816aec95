import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "parameterized",
  type: "batch",
  parameterized: { payload: "required", metaRequired: ["a"], metaOptional: ["b"] },
  groups: [{ name: "web", tasks: [{ name: "main", driver: "docker", dispatchPayload: { file: "input.json" } }] }],
};
