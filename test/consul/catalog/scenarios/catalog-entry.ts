import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const full = { name, id: `${name}-1`, address: "192.0.2.9", port: 80, tags: ["b", "a"] };
  return {
    type: "CatalogEntry",
    rows: [
      {
        inputs: { node: name, address: "192.0.2.1", services: [{ name }, full], token: agent.token },
        stored: {
          address: "192.0.2.1",
          services: [{ ID: name }, { ID: full.id, Address: "192.0.2.9", Port: 80, Tags: ["b", "a"] }],
        },
      },
      {
        inputs: { node: name, address: "192.0.2.2", services: [{ ...full, port: 81 }], datacenter: "dc1" },
        stored: { address: "192.0.2.2", services: [{ ID: full.id, Port: 81 }] },
      },
    ],
    async stored() {
      const found = await fetchStored(agent, `/v1/catalog/node/${name}`);
      return found && { address: found.Node.Address, services: Object.values(found.Services) };
    },
    drift: () => agent.api("PUT", "/v1/catalog/deregister", { Node: name, ServiceID: full.id }),
    importId: () => name,
    listedBy: false,
  };
};

export default scenario;
