import { hcl, update } from "../../../nomad/jobs/jobs.ts";
import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const url = (id: string) => `/v1/job/${encodeURIComponent(id)}`;
  const row = (id: string, rev: string, Version: number) => ({
    inputs: {
      jobspec: hcl(id, { job: update(), rev: `${name}-rev-${rev}` }),
      waitFor: "healthy",
      purgeOnDestroy: true,
    },
    stored: { ID: id, Version, Stable: true, TaskGroups: [{ Tasks: [{ Env: { REV: `${name}-rev-${rev}` } }] }] },
  });
  return {
    type: "Job",
    rows: [row(name, "a", 0), row(name, "b", 1), { ...row(`${name}-2`, "b", 0), replaces: true }],
    stored: ({ id }) => fetchStored(agent, url(id)),
    drift: ({ id }) => agent.api("POST", `${url(id)}/scale`, { Count: 0, Target: { Group: "web" } }),
    importId: ({ id }) => `${id}@default`,
  };
};

export default scenario;
