import * as f from "../../model/fields.ts";
import { namespaceFilter, splitNamespace } from "../client/namespaced.ts";
import { defineResource } from "../define.ts";
import type { JobStub } from "./api.ts";
import { inputs, outputs } from "./fields.ts";
import { applyJob } from "./handlers/apply.ts";
import { diffJob } from "./handlers/diff.ts";
import { handOverJob } from "./handlers/hand-over.ts";
import { jobHealth } from "./handlers/health.ts";
import { importJob } from "./handlers/import.ts";
import { previewJob } from "./handlers/preview.ts";
import { refreshJob } from "./handlers/refresh.ts";
import { namespaceIn } from "./read/parser.ts";
import { inputProblems } from "./read/problems.ts";
import { identityOf } from "./state.ts";
import { removeJob } from "./write/remove.ts";

const AS_SPEC = "spec:";

export const job = defineResource({
  name: "Job",
  description:
    "A job. A preview shows Nomad's plan, a refresh finds any edit made on the cluster, and an update can wait " +
    "until the job is healthy or complete.",
  example: {
    jobspec: `job "web" {
  group "web" {
    task "server" {
      driver = "docker"
      config {
        image = "nginx:1.29"
      }
    }
  }
}
`,
    waitFor: "healthy",
  },
  checksStored: true,
  editsInPlace: true,
  importId: `[${AS_SPEC}]<id>@<namespace>`,
  importing: {
    reasonToSkip: ({ stop }) => stop && "it is stopped, and an update could start it again",
  },
  inputs,
  outputs,
  filters: { ...namespaceFilter, asSpec: f.boolean("Gives IDs that import each job as `spec`.").default(false) },

  check: (given, { log }) => inputProblems(given, log),
  identity: {
    // The name holds the region, since a jobspec can choose another than the provider's.
    isGlobal: true,
    owns: (state) => (state.name ? identityOf(state) : undefined),
  },
  parseId(importId) {
    const asSpec = importId.startsWith(AS_SPEC);
    return { ...splitNamespace(asSpec ? importId.slice(AS_SPEC.length) : importId), asSpec };
  },
  // The published SDKs have no namespace input, so an import gives it only where the job needs it.
  trim({ namespace, ...rest }) {
    const isImplied =
      namespace === "default" || namespace === (rest.spec?.namespace ?? namespaceIn(rest.jobspec ?? ""));
    return isImplied ? rest : { namespace, ...rest };
  },

  diff: diffJob,
  preview: previewJob,
  write: applyJob,
  read: (known, context) => (context.isImport ? importJob(known, known.asSpec, context) : refreshJob(known, context)),
  delete: removeJob,
  handOver: handOverJob,
  health: jobHealth,
  async list({ namespace, prefix, asSpec }, { client }) {
    const jobs = await client.list<JobStub>("/v1/jobs", { query: { namespace, prefix } });
    return jobs
      .filter(({ ParentID }) => !ParentID)
      .map(({ ID, Namespace }) => ({ id: `${asSpec ? AS_SPEC : ""}${ID}@${Namespace}`, name: ID }));
  },
});
