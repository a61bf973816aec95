import type { ScenarioFactory } from "../../../../support/lifecycle.ts";
import { csiAccess, registeredRows } from "../rows.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "CsiVolumeRegistration",
  rows: registeredRows(name),
  ...csiAccess(agent),
});

export default scenario;
