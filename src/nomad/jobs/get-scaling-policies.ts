import * as f from "../../model/fields.ts";
import { getAll } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { scalingSummary } from "./get-scaling-policy.ts";

const policy = { id: f.string("The policy's ID."), ...scalingSummary };

export const getScalingPolicies = defineFunction({
  name: "getScalingPolicies",
  description: "Lists the scaling policies in the namespace that `NOMAD_NAMESPACE` names, or else in `default`.",
  example: { jobId: "web" },
  inputs: { jobId: f.string("Keeps the policies of this job."), type: f.string("Keeps the policies of this type.") },
  outputs: { policies: f.objectList("The policies.", policy) },

  async call({ jobId, type }, { client }) {
    return { policies: await getAll(client, policy, "/v1/scaling/policies", { job: jobId, type }) };
  },
});
