import { expect } from "vitest";
import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { putPolicy } from "../../support/fixtures.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const [a, b] = [`${name}-a`, `${name}-b`];
  await Promise.all([putPolicy(agent, a), putPolicy(agent, b)]);
  return {
    type: "AclRole",
    rows: [
      {
        inputs: { name, description: "deploys", policies: [{ name: b }, { name: a }, { name: b }] },
        stored: { Name: name, Description: "deploys", Policies: expect.arrayContaining([{ Name: a }, { Name: b }]) },
      },
      {
        inputs: { name: `${name}-2`, policies: [{ name: a }] },
        stored: { Name: `${name}-2`, Description: "", Policies: [{ Name: a }] },
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/acl/role/${id}`),
    drift: ({ id }) => agent.api("PUT", `/v1/acl/role/${id}`, { ID: id, Name: `${name}-2`, Policies: [{ Name: b }] }),
  };
};

export default scenario;
