import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { orEmpty } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";

export const scalingSummary = {
  enabled: f.boolean("Whether the policy is on."),
  type: f.string("Its type, such as `horizontal`."),
  target: f.stringMap("What it scales, under the keys `Namespace`, `Job` and `Group`."),
};

const outputs = {
  ...scalingSummary,
  min: f.integer("The least count."),
  max: f.integer("The greatest count."),
  policy: f.json("The autoscaler's settings, as JSON."),
};

export const getScalingPolicy = defineFunction({
  name: "getScalingPolicy",
  description: "Reads a scaling policy. The result is empty if there is none.",
  example: { id: "e2b7a9c4-6d15-4f08-93ab-5c1d8e0f7a32" },
  inputs: { id: f.string("The policy's ID.").required() },
  outputs,

  async call({ id }, { client, log }) {
    const found = await client.find<object>(path`/v1/scaling/policy/${id}`);
    const result = orEmpty(log, outputs, found, `scaling policy with the ID "${id}"`);
    return result && { ...result, policy: result.policy || "null" };
  },
});
