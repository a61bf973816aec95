import type { ScenarioFactory } from "../../../../support/lifecycle.ts";
import { createdRows, csiAccess } from "../rows.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "ExternalVolume",
  rows: createdRows(name),
  ...csiAccess(agent),
  unreadable: ["cloneId"],
  listedBy: false,
});

export default scenario;
