import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineResource } from "../define.ts";

const inputs = {
  name: f.name("The policy's name, by which tokens and roles refer to it.").replaces(),
  description: f.string("What the policy is for."),
  rulesHcl: f.source("The rules, in HCL or JSON.").required().api("Rules"),
  jobAcl: f
    .object("Grants the policy to the workload identities of a namespace, job, group or task.", {
      namespace: f.string("The namespace of the workloads.").default("default"),
      jobId: f.string("Narrows it to one job."),
      group: f.string("Narrows it to one group of that job."),
      task: f.string("Narrows it to one task of that group."),
    })
    .keepsZero(),
};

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
  id: ({ name }) => name,

  async write(policy, { client }) {
    await client.put(path`/v1/acl/policy/${policy.name}`, toApi(inputs, policy));
  },
  read: async ({ id }, { client }) => fromApi(inputs, await client.find<object>(path`/v1/acl/policy/${id}`)),
  delete: ({ id }, { client }) => client.delete(path`/v1/acl/policy/${id}`),
  async list(_, { client }) {
    const policies = await client.list<{ Name: string }>("/v1/acl/policies");
    return policies.map(({ Name }) => ({ id: Name, name: Name }));
  },
});
