import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const read = 'namespace "default" { policy = "read" }';
const write = 'namespace "default" { policy = "write" }';

const scenario: ScenarioFactory = (agent, name) => ({
  type: "AclPolicy",
  rows: [
    { inputs: { name, rulesHcl: read }, stored: { Name: name, Rules: read, JobACL: null } },
    {
      inputs: { name, description: "deploys", rulesHcl: write, jobAcl: { jobId: "web", group: "app", task: "run" } },
      stored: {
        Description: "deploys",
        Rules: write,
        JobACL: { Namespace: "default", JobID: "web", Group: "app", Task: "run" },
      },
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/acl/policy/${id}`),
  drift: ({ id }) => agent.api("PUT", `/v1/acl/policy/${id}`, { Name: id, Description: "deploys", Rules: write }),
});

export default scenario;
