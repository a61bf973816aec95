import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { defineResource } from "../define.ts";

const inputs = {
  name: f.name("The policy's name.").replaces(),
  description: f.string("What the policy is for."),
  scope: f
    .string("The requests that it judges.")
    .required()
    .oneOf("submit-job", "submit-host-volume", "submit-csi-volume"),
  enforcementLevel: f
    .string("Whether a failure warns, blocks unless overridden, or always blocks.")
    .required()
    .oneOf("advisory", "soft-mandatory", "hard-mandatory"),
  policy: f.source("The policy, in the Sentinel language.").required().fileEnding(".sentinel"),
};

const policyUrl = (name: string) => path`/v1/sentinel/policy/${name}`;

export const sentinelPolicy = defineResource({
  name: "SentinelPolicy",
  description: "A Sentinel policy, which judges what is submitted to the cluster.",
  since: "Enterprise",
  example: { name: "freeze", scope: "submit-job", enforcementLevel: "soft-mandatory", policy: "main = rule { false }" },
  importId: "<name>",
  inputs,

  identity: { id: ({ name }) => name, isGlobal: true },

  async write(policy, { client, old }) {
    const url = policyUrl(policy.name);
    await client.put(url, toApiOver(inputs, policy, old && (await client.find<object>(url))));
  },
  read: async ({ id }, { client }) => fromStored(inputs, await client.find<object>(policyUrl(id))),
  delete: ({ id }, { client }) => client.delete(policyUrl(id)).catch(ignoring(/policy.* not found/i)),
  async list(_, { client }) {
    const unsupported = ignoring(501, /ACL support disabled/);
    const policies = await client.list<{ Name: string }>("/v1/sentinel/policies").catch(unsupported);
    return (policies ?? []).map(({ Name }) => ({ id: Name, name: Name }));
  },
});
