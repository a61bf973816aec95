import { ignoring, isRefusal } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import type { Deployment, LiveJob } from "./api.ts";
import { leewayOf } from "./content.ts";
import type { Edit } from "./edits.ts";
import type { Applied, JobContext, JobState, Learned } from "./fields.ts";
import { JobHandle } from "./handle.ts";
import { JobspecError } from "./hcl/diagnostics.ts";
import { addressOf, intentOf, veilOf } from "./intent.ts";
import { describeEdits, indented } from "./report.ts";
import { appliedAs, hasRun, isAsApplied, Revision } from "./revision.ts";
import { outputsOf } from "./state.ts";

/** Reads the job, and notes whether it has drifted. A job that has not takes one call. */
export async function refreshJob(recorded: JobState, context: JobContext): Promise<Learned | undefined> {
  const old = { ...recorded, ...declaredSource(recorded, context) };
  const handle = new JobHandle(context.client, addressOf(recorded));
  const live = await handle.find();
  // Nomad forgets a finished job, which must not make it run again.
  if (!live) return hasRun(old, old) ? { ...declaredSource(recorded, context), status: "dead" } : undefined;

  const isStoppedByHand = live.Stop && !old.runOnce && old.__applied?.index !== live.JobModifyIndex;
  if (isStoppedByHand && !old.rerunIfDead) {
    context.log.warn(
      `Job "${live.ID}" has been stopped, and stays so. Set rerunIfDead to have an update start it again.`,
    );
  }
  return {
    ...declaredSource(recorded, context),
    ...(await outputsOf(live, handle, old)),
    deploymentStatus: await deploymentStatus(old, handle),
    __applied:
      live.Stop || old.runOnce
        ? old.__applied && { ...old.__applied, hasDrifted: undefined }
        : await drift(live, old, context),
  };
}

/** After an edit that changed nothing, the inputs have the program's text and the outputs an older one. */
function declaredSource(old: JobState, { declared }: JobContext): Learned {
  if (!declared || old.__applied?.isUnfinished) return {};
  return { jobspec: declared.jobspec, json: declared.json, hcl2: declared.hcl2 };
}

async function deploymentStatus({ deploymentId, deploymentStatus: status = "" }: JobState, handle: JobHandle) {
  if (!deploymentId || ["successful", "failed", "cancelled"].includes(status)) return status;
  const found = handle.client.get<Deployment>(path`/v1/deployment/${deploymentId}`, handle.options());
  return (await found.catch(ignoring(404)))?.Status ?? status;
}

async function drift(live: LiveJob, old: JobState, context: JobContext): Promise<Applied | undefined> {
  const applied = old.__applied;
  if (applied && isAsApplied(live, old)) return { ...applied, index: live.JobModifyIndex, hasDrifted: undefined };

  const { intent, edits } = (await compare(live, old, context)) ?? {};
  if (!applied) {
    // State from the bridged provider. A plan settles it for good; without one, only the index can tell.
    if (intent && edits?.length === 0) return appliedAs(live, intent);
    if (!edits && String(live.JobModifyIndex) === old.modifyIndex) return undefined;
  }
  const lines = describeEdits(edits ?? [], veilOf(context, old));
  const heading = `Job "${live.ID}" was changed on the cluster, and is now at version ${live.Version}.`;
  context.log.warn(lines.length > 0 ? indented(`${heading} An update would undo that:`, lines) : heading);
  const unknown = { wanted: intent?.digest ?? "", stored: "", index: 0, floating: [...leewayOf(live, old).floating] };
  return { ...(applied ?? unknown), hasDrifted: true };
}

/** The edits are unknown to a token that may only read, and for a jobspec that makes up values or lacks its files. */
async function compare(live: LiveJob, old: JobState, context: JobContext) {
  try {
    const intent = await intentOf(old, old, context);
    const edits: Edit[] | undefined = intent.isRandom
      ? undefined
      : await (await Revision.of(intent, old, undefined, context, live)).edits();
    return { intent, edits };
  } catch (error) {
    if (error instanceof JobspecError || isRefusal(error, 403) || isRefusal(error, /error(s)? occurred/))
      return undefined;
    throw error;
  }
}
