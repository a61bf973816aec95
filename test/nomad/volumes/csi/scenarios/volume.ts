import type { ScenarioFactory } from "../../../../support/lifecycle.ts";
import { csiAccess, registeredRows } from "../rows.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "Volume",
  rows: registeredRows(name),
  ...csiAccess(agent),
  listedBy: false,
});

export default scenario;
