import { isRefusal } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { isUnavailable } from "../../http/retry.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { isUuid } from "../../model/ownership.ts";
import type { NomadClient } from "../client/client.ts";
import { splitNamespace } from "../client/namespaced.ts";
import { defineResource } from "../define.ts";
import type { Deployment, LiveJob } from "./api.ts";
import { groupIn } from "./content.ts";
import { endpointFields, endpointsOf } from "./endpoints.ts";
import { JobHandle } from "./handle.ts";
import { JobMask } from "./mask/job-mask.ts";
import { Rollout } from "./watch/follow.ts";
import { canaryGroups, hasCanaries, judgeDeployment, narrowed } from "./watch/verdict.ts";

const inputs = {
  jobId: f.string("The job's ID, which is the `name` output of a `Job`.").required(),
  namespace: f.string("The job's namespace.").default("default"),
  deploymentId: f
    .string("The `deploymentId` output of the `Job`. It is empty for a job that has no deployment.")
    .required()
    .validate((id) => (id === "" || isUuid(id) ? undefined : "must be a whole ID, as the output of a Job is")),
  groups: f.stringSet("The only groups to promote and to wait for. The default is all."),
};

type Inputs = Values<typeof inputs>;

export const jobPromotion = defineResource({
  name: "JobPromotion",
  description:
    "Promotes the canaries of one deployment once they are healthy, and waits for its end. Make it depend on a smoke " +
    'test of a `Job` that has `waitFor: "canaries"`. A deployment with no canaries just passes. Deleting it does nothing.',
  addition: true,
  example: { jobId: "web", deploymentId: "70638f62-5c19-193e-30d6-f9d6e689ab8e" },
  editsInPlace: true,
  importId: "<deployment ID>@<namespace>",
  inputs,
  outputs: {
    deploymentStatus: f.string("`successful`, or `running` while other groups still await promotion."),
    endpoints: endpointFields.endpoints.describe("The job's `endpoints` after the promotion."),
  },
  importing: { partOf: "Job" },

  parseId: splitNamespace,

  async preview(wanted, _old, { client, log }) {
    // This update may have yet to create the job, or even the cluster.
    const deployment = await findDeployment(handleOf(client, wanted), wanted.deploymentId).catch((error) =>
      isUnavailable(error) || isRefusal(error, 403) ? undefined : Promise.reject(error),
    );
    const own = deployment && (wanted.groups?.length ? narrowed(deployment, wanted.groups) : deployment);
    if (own && hasCanaries(own))
      log.info(`The update will promote the canaries of ${shortId(own.ID)}: ${canaryGroups(own).join(", ")}.`);
  },
  previewUnknown: (_known, { log }) =>
    log.info("The update will promote the canaries of the job's new deployment, if it has any."),

  async write(wanted, context) {
    const handle = handleOf(context.client, wanted);
    const job = await handle.get();
    const groups = wanted.groups?.length ? wanted.groups : undefined;
    const unknown = groups?.find((name) => !groupIn(job, name));
    if (unknown !== undefined) throw new Error(`job "${job.ID}" has no group "${unknown}"`);

    let deployment = await deploymentToPromote(handle, job, wanted);
    if (deployment && deployment.Status !== "successful") {
      const mask = new JobMask({ hideKnown: context.mask, mayLiveBeSecret: true });
      const wait = { goal: "healthy", promote: true, groups, mask } as const;
      const rollout = new Rollout(handle, job, wait, context);
      await rollout.follow();
      deployment = rollout.deployment;
    }
    const { endpoints } = await endpointsOf(handle, job);
    return { id: `${job.ID}@${job.Namespace}`, deploymentStatus: deployment?.Status ?? "", endpoints };
  },

  async read({ id, jobId, namespace, deploymentId }, { client }) {
    const isImport = jobId === undefined;
    const known = { jobId: jobId ?? "", namespace };
    const deployment = await findDeployment(handleOf(client, known), isImport ? id : deploymentId);
    if (isImport && deployment?.Namespace !== namespace) return undefined;

    const handle = handleOf(client, { ...known, jobId: deployment?.JobID ?? known.jobId });
    const job = await handle.find();
    const endpoints = job ? (await endpointsOf(handle, job)).endpoints : [];
    // A promotion cannot be undone, and it counts as done even when Nomad has forgotten the deployment.
    if (!deployment) return { endpoints };
    const found = { jobId: deployment.JobID, deploymentId: deployment.ID, deploymentStatus: deployment.Status };
    return { ...found, ...(isImport && { id: `${deployment.JobID}@${namespace}` }), endpoints };
  },
  delete: async () => undefined,
  list: async () => [],
});

const handleOf = (client: NomadClient, { jobId, namespace }: Pick<Inputs, "jobId" | "namespace">) =>
  new JobHandle(client, { id: jobId, namespace });

const shortId = (id: string) => `deployment ${id.slice(0, 8)}`;

const findDeployment = async (handle: JobHandle, id = "") =>
  isUuid(id) ? handle.client.find<Deployment>(path`/v1/deployment/${id}`, handle.options()) : undefined;

/** Returns nothing when there is nothing to wait for, and never another deployment than the one that was tested. */
async function deploymentToPromote(handle: JobHandle, job: LiveJob, { deploymentId }: Inputs) {
  const [deployment, current] = await Promise.all([findDeployment(handle, deploymentId), handle.deploymentOf(job)]);
  if (deploymentId === "") {
    if (!current || !hasCanaries(current)) return undefined;
    throw new Error(
      `deploymentId is empty, but ${shortId(current.ID)} has canaries. A Job gives the ID only with waitFor: "canaries".`,
    );
  }
  // Nomad forgets a deployment some time after its end. A stable version is one whose deployment succeeded.
  if (!deployment && !current && job.Stable) return undefined;
  if (deployment?.JobID !== job.ID || deployment.Namespace !== job.Namespace)
    throw new Error(`job "${job.ID}" has no deployment ${deploymentId}`);

  const verdict = judgeDeployment(deployment, "healthy");
  if (verdict === "reached" || (verdict === "pending" && deployment.ID === current?.ID)) return deployment;
  const reason = verdict === "failed" ? deployment.StatusDescription : `version ${job.Version} has superseded it`;
  throw new Error(
    `${shortId(deployment.ID)} of job "${job.ID}" cannot be promoted: ${reason}. ` +
      "Deploy the job again: change it or its triggers, or run `pulumi up --refresh` if it was changed by hand.",
  );
}
