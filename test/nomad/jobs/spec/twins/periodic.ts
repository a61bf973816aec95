import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "periodic",
  type: "batch",
  periodic: { crons: ["@daily", "0 12 * * *"], timeZone: "Europe/Oslo", prohibitOverlap: true, enabled: false },
  groups: [
    { name: "web", restart: { attempts: 2 }, reschedule: { attempts: 0 }, tasks: [{ name: "main", driver: "exec" }] },
  ],
};
