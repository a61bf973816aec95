import type { ScenarioFactory } from "../../../../support/lifecycle.ts";
import { createdRows, csiAccess } from "../rows.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "CsiVolume",
  rows: createdRows(name),
  ...csiAccess(agent),
  listedBy: { bySize: true },
  unreadable: ["cloneId"],
});

export default scenario;
