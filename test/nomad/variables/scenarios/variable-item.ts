import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const path = `${name}/shared`;
  return {
    type: "VariableItem",
    rows: [
      { inputs: { path, key: "user", value: "" }, stored: { Namespace: "default", Items: { user: "" } } },
      { inputs: { path, key: "user", value: "l1\nl2" }, stored: { Items: { user: "l1\nl2" } } },
      { inputs: { path, key: "a/b@c", value: "ann" }, stored: { Items: { "a/b@c": "ann" } }, replaces: true },
    ],
    stored: () => fetchStored(agent, `/v1/var/${path}`),
    drift: () => agent.api("PUT", `/v1/var/${path}`, { Items: { "a/b@c": "eve" } }),
    listedBy: { path },
  };
};

export default scenario;
