import { defineResource } from "../define.ts";
import { jobHealth } from "../jobs/handlers/health.ts";
import { applyPack } from "./deployment/apply.ts";
import { diffPack } from "./deployment/diff.ts";
import { jobContextOf } from "./deployment/job-context.ts";
import { namesIn } from "./deployment/ownership.ts";
import { previewPack } from "./deployment/preview.ts";
import { importPack, refreshPack, withDeployment } from "./deployment/read.ts";
import { deploymentIn } from "./deployment/record.ts";
import { removeJobs } from "./deployment/remove.ts";
import { inputs, outputs } from "./fields.ts";

export const pack = defineResource({
  name: "Pack",
  description:
    "A deployment of a Nomad Pack, with no `nomad-pack` binary. Each of its jobs gets the plan, the wait, the drift " +
    "detection and the removal of a `Job`.",
  addition: true,
  example: { source: "./packs/redis", vars: { app_count: 2 }, waitFor: "healthy" },
  editsInPlace: true,
  importId: "<deployment name>",
  inputs,
  outputs,
  importing: { partOf: "Job" },
  identity: {
    // A job's name holds its region, since a jobspec can choose another than the provider's.
    isGlobal: true,
    parts: namesIn,
  },

  diff: diffPack,
  preview: previewPack,
  write: async (inputs, context) =>
    applyPack(inputs, { ...context, old: context.old && (await withDeployment(context.old, context)) }),
  read: (known, context) => (context.isImport ? importPack(known.id, context) : refreshPack(known, context)),
  delete: async (old, context) => removeJobs(deploymentIn(await withDeployment(old, context)).jobs, old, context),
  // Nomad does not know where a pack came from, so an import cannot write a program for one.
  list: async () => [],
  health: async (state, context) =>
    (
      await Promise.all(deploymentIn(state).jobs.map((job) => jobHealth(job.state, jobContextOf(context, job, job))))
    ).flat(),
});
