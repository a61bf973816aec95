import { apiJob } from "../../../nomad/jobs/jobs.ts";
import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const Job = { ...apiJob(name), Type: "batch", ParameterizedJob: { MetaRequired: ["month"] } };
  await agent.api("POST", "/v1/jobs", { Job });
  const url = (id: string) => `/v1/job/${encodeURIComponent(id)}`;
  const row = (month: string) => ({
    inputs: { jobId: name, meta: { month }, waitFor: "complete" },
    stored: { ParentID: name, Meta: { month }, Status: "dead" },
  });
  return {
    type: "JobDispatch",
    rows: [row("January"), { ...row("February"), replaces: true }],
    stored: ({ id }) => fetchStored(agent, url(id)),
    drift: ({ id }) => agent.api("DELETE", `${url(id)}?purge=true`),
    isEvent: true,
    importId: ({ id }) => `${id}@default`,
  };
};

export default scenario;
