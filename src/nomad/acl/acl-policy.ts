import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { NomadClient } from "../client/client.ts";
import { defineResource } from "../define.ts";
import { workloadPolicyName } from "../jobs/check/names.ts";

const inputs = {
  name: f.name("The policy's name, by which tokens and roles refer to it.").replaces(),
  description: f.string("What the policy is for."),
  rulesHcl: f.source("The rules, in HCL or JSON.").required().api("Rules").fileEnding(".hcl"),
  jobAcl: f
    .object("Grants the policy to the workload identities of a namespace, job, group or task.", {
      namespace: f.string("The namespace of the workloads.").default("default").refersTo("Namespace", "name"),
      jobId: f.string("Narrows it to one job."),
      group: f.string("Narrows it to one group of that job."),
      task: f.string("Narrows it to one task of that group."),
    })
    .keepsZero(),
};

const policyUrl = (name: string) => path`/v1/acl/policy/${name}`;

export async function findPolicy(client: NomadClient, name: string): Promise<object | undefined> {
  const policy = await client.find<{ Name?: string }>(policyUrl(name));
  // Newer servers answer a read of the name `self` with the caller's own policies.
  if (policy && policy.Name !== name) throw new Error(`Nomad reserves the name "${name}"`);
  return policy;
}

export const aclPolicy = defineResource({
  name: "AclPolicy",
  description: "A named set of ACL rules.",
  example: { name: "deploy", rulesHcl: 'namespace "shop" { policy = "write" }' },
  importId: "<name>",
  inputs,

  check: ({ jobAcl }) => [
    Boolean(jobAcl?.group && !jobAcl.jobId) && "jobAcl.group needs jobAcl.jobId",
    Boolean(jobAcl?.task && !jobAcl.group) && "jobAcl.task needs jobAcl.group",
  ],
  identity: {
    id: ({ name }) => name,
    isGlobal: true,
    provides: ({ jobAcl }) => (jobAcl ? [workloadPolicyName(jobAcl)] : []),
  },

  async write(policy, { client, old }) {
    await client.put(policyUrl(policy.name), toApiOver(inputs, policy, old && (await findPolicy(client, old.id))));
  },
  read: async ({ id }, { client }) => fromStored(inputs, await findPolicy(client, id)),
  delete: ({ id }, { client }) => client.delete(policyUrl(id)),
  async list(_, { client }) {
    const policies = await client.list<{ Name: string }>("/v1/acl/policies");
    return policies.map(({ Name }) => ({ id: Name, name: Name }));
  },
});
