import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const path = `${name}/release`;
  const row = (value: string, seed: boolean, stored: string) => ({
    inputs: { path, key: "version", value, seed },
    stored: { Items: { version: stored } },
  });
  return {
    type: "VariableItem",
    rows: [row("first", true, "first"), row("second", true, "first"), row("third", false, "third")],
    stored: () => fetchStored(agent, `/v1/var/${path}`),
    drift: () => agent.api("PUT", `/v1/var/${path}`, { Items: { version: "by hand" } }),
    listedBy: { path },
  };
};

export default scenario;
