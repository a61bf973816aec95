import { nodeIdOf } from "../../../nomad/support/fixtures.ts";
import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

/** The other scenarios run their jobs on this same client, so it is never drained here. */
const scenario: ScenarioFactory = async (agent, name) => {
  const nodeId = await nodeIdOf(agent);
  const url = `/v1/client/metadata?node_id=${nodeId}`;
  const row = (value: string) => ({
    inputs: { nodeId, meta: { [name]: value }, eligible: true, drainOnDelete: false },
    stored: { value },
  });
  return {
    type: "Node",
    rows: [row(`${name}-first`), row(`${name}-second`)],
    async stored() {
      const value = (await fetchStored(agent, url)).Meta[name];
      return value && { value };
    },
    drift: () => agent.api("POST", url, { Meta: { [name]: "by hand" } }),
    unreadable: ["meta", "drainOnDelete"],
  };
};

export default scenario;
