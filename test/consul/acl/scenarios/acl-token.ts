import { randomUUID } from "node:crypto";
import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { makePolicy, makeRole } from "../support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  await Promise.all([makePolicy(agent, `${name}-a`), makePolicy(agent, `${name}-b`), makeRole(agent, name)]);
  const accessorId = randomUUID();
  const inAnHour = new Date(Date.now() + 3_600_000).toISOString().slice(0, 19);
  const fixed = { accessorId, local: true, expirationTime: `${inAnHour}.250-02:00` };
  return {
    type: "AclToken",
    rows: [
      {
        inputs: { description: name, policies: [`${name}-a`] },
        stored: { Description: name, Policies: [{ Name: `${name}-a` }], Local: false },
      },
      {
        inputs: { ...fixed, description: name, policies: [`${name}-a`] },
        stored: { AccessorID: accessorId, Local: true, ExpirationTime: `${inAnHour}.25-02:00` },
        replaces: true,
      },
      {
        inputs: {
          ...fixed,
          description: `${name}-2`,
          policies: [`${name}-b`],
          roles: [name],
          serviceIdentities: [{ serviceName: "zeta" }],
          nodeIdentities: [{ nodeName: "barge", datacenter: "dc1" }],
        },
        stored: {
          Description: `${name}-2`,
          Policies: [{ Name: `${name}-b` }],
          Roles: [{ Name: name }],
          ServiceIdentities: [{ ServiceName: "zeta" }],
          NodeIdentities: [{ NodeName: "barge", Datacenter: "dc1" }],
        },
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/acl/token/${id}`, /ACL not found/),
    drift: ({ id }) => agent.api("PUT", `/v1/acl/token/${id}`, { Local: true, Policies: [{ Name: `${name}-a` }] }),
  };
};

export default scenario;
