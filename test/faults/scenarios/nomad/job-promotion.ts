import { expect } from "vitest";
import { byHand, hcl, update } from "../../../nomad/jobs/jobs.ts";
import { eventually } from "../../../support/eventually.ts";
import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const hand = byHand(agent);
  const deploy = async (rev: string, expected: object) => {
    await hand.register(hcl(name, { job: update("canary = 1"), rev }));
    return eventually(async () => {
      const deployment = await hand.get(name, "/deployment");
      expect(deployment).toMatchObject(expected);
      return deployment.ID;
    });
  };
  const first = await deploy("a", { Status: "successful" });
  const second = await deploy("b", { JobVersion: 1 });
  const row = (deploymentId: string, Promoted: boolean) => ({
    inputs: { jobId: name, deploymentId },
    stored: { Status: "successful", TaskGroups: { web: { Promoted } } },
  });
  return {
    type: "JobPromotion",
    rows: [row(first, false), row(second, true)],
    stored: ({ deploymentId }) => fetchStored(agent, `/v1/deployment/${deploymentId}`),
    drift: () => hand.purge(name),
    isEvent: true,
    outlivesDelete: true,
    listedBy: false,
    importId: ({ deploymentId }) => `${deploymentId}@default`,
  };
};

export default scenario;
