import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "job",
  name: "The shop",
  namespace: "retail",
  region: "north",
  datacenters: ["a", "b*"],
  nodePool: "all",
  priority: 70,
  allAtOnce: true,
  meta: { owner: "Zoë" },
  ui: { description: "Sells things", links: [{ label: "Runbook", url: "https://example.com/runbook" }] },
  groups: [{ name: "web", tasks: [{ name: "main", driver: "exec" }] }],
};
