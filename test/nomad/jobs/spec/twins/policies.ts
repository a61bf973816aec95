import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "policies",
  groups: [
    {
      name: "web",
      count: 3,
      shutdownDelay: "0s",
      meta: { tier: "front" },
      update: {
        maxParallel: 2,
        healthCheck: "task_states",
        minHealthyTime: "0s",
        healthyDeadline: "1m30s",
        progressDeadline: "1h",
        canary: 1,
        autoPromote: true,
        autoRevert: true,
        stagger: "5s",
      },
      migrate: { maxParallel: 2, healthCheck: "task_states", minHealthyTime: "1s", healthyDeadline: "2m" },
      restart: { attempts: 5, interval: "10m", delay: "500ms", mode: "delay", renderTemplates: true },
      reschedule: {
        attempts: 3,
        interval: "2h",
        delay: "10s",
        delayFunction: "fibonacci",
        maxDelay: "5m",
        unlimited: false,
      },
      disconnect: { lostAfter: "6h", replace: false, reconcile: "keep_original" },
      tasks: [{ name: "main", driver: "docker", restart: { attempts: 0, renderTemplates: false } }],
    },
    { name: "edge", count: 0, disconnect: { stopOnClientAfter: "2m" }, tasks: [{ name: "main", driver: "exec" }] },
  ],
};
