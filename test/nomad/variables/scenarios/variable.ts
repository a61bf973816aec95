import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const path = `${name}/db`;
  return {
    type: "Variable",
    rows: [
      { inputs: { path, items: { user: "ann" } }, stored: { Namespace: "default", Items: { user: "ann" } } },
      { inputs: { path, items: { user: "bob", pw: "l1\nl2" } }, stored: { Items: { user: "bob", pw: "l1\nl2" } } },
    ],
    stored: () => fetchStored(agent, `/v1/var/${path}`),
    drift: () => agent.api("PUT", `/v1/var/${path}`, { Items: { user: "eve", extra: "x" } }),
  };
};

export default scenario;
