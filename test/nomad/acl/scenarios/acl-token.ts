import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { putRole } from "../../support/fixtures.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const role = await putRole(agent, `${name}-role`);
  const lasting = { type: "client", global: true, expirationTtl: "90m" };
  return {
    type: "AclToken",
    rows: [
      { inputs: { name, type: "management" }, stored: { Name: name, Type: "management", Global: false } },
      { inputs: { name, type: "client", policies: ["zulu"] }, stored: { Type: "client", Policies: ["zulu"] } },
      {
        inputs: { ...lasting, name, policies: ["zulu", "alpha"] },
        stored: { Global: true, ExpirationTTL: "1h30m0s", Policies: ["zulu", "alpha"] },
        replaces: true,
      },
      {
        inputs: { ...lasting, name: `${name}-2`, roles: [{ id: role }] },
        stored: { Name: `${name}-2`, Policies: [], Roles: [{ ID: role, Name: `${name}-role` }] },
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/acl/token/${id}`),
    async drift({ id }) {
      const token = await fetchStored(agent, `/v1/acl/token/${id}`);
      await agent.api("PUT", `/v1/acl/token/${id}`, { ...token, Policies: ["by-hand"], Roles: null });
    },
  };
};

export default scenario;
