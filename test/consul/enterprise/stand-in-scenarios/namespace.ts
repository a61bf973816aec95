import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { makePolicy, makeRole } from "../../acl/support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  await Promise.all([makePolicy(agent, name), makeRole(agent, name)]);
  const path = `/v1/namespace/${name}?partition=retail`;
  return {
    type: "Namespace",
    rows: [
      {
        inputs: { name, partition: "retail", policyDefaults: [name] },
        stored: { ACLs: { PolicyDefaults: [{ Name: name }] } },
      },
      {
        inputs: { name, partition: "retail", description: "shop", meta: { tier: "1" }, roleDefaults: [name] },
        stored: {
          Description: "shop",
          Meta: { tier: "1" },
          ACLs: { PolicyDefaults: [], RoleDefaults: [{ Name: name }] },
        },
      },
    ],
    stored: () => fetchStored(agent, path),
    drift: () => agent.api("PUT", path, { Name: name, Partition: "retail" }),
    importId: () => `retail/${name}`,
    listedBy: { partition: "retail" },
  };
};

export default scenario;
