import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { storedUnder } from "../store.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const path = `${name}/a`;
  return {
    type: "Keys",
    rows: [
      {
        inputs: {
          keys: [
            { path, value: "1", delete: true },
            { path: `${name}/empty`, value: "", delete: true },
            { path: `${name}/absent`, name: "absent", default: "none" },
          ],
          adopt: true,
          cas: true,
          token: agent.token,
        },
        stored: { a: { value: "1", flags: 0 }, empty: { value: "" } },
      },
      {
        inputs: { keys: [{ path, value: "2", flags: 7, delete: true }], datacenter: "dc1" },
        stored: { a: { value: "2", flags: 7 } },
      },
    ],
    stored: () => storedUnder(agent, `${name}/`),
    drift: () => agent.api("PUT", `/v1/kv/${path}`, "2"),
    importId: () => path,
    listedBy: { prefix: `${name}/` },
    // Consul does not know which keys are to be deleted.
    unreadable: ["keys"],
  };
};

export default scenario;
