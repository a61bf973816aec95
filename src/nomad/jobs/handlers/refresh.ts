import { ignoring } from "../../../http/errors.ts";
import { path } from "../../../http/path.ts";
import { recordedJob } from "../address.ts";
import { type Deployment, finishes, isBatch, type LiveJob } from "../api.ts";
import { appliedAs, confirmed, isAsApplied, isAsRecorded, NOTHING_APPLIED, specAsLive } from "../applied.ts";
import { decide } from "../compare/decision.ts";
import { recordedFacts } from "../compare/facts.ts";
import { editsOf, planIfAllowed, revisionOf } from "../compare/revision.ts";
import { unmanagedOf } from "../content.ts";
import type { JobContext, JobState, Learned } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { isForeign, ownedAtOf } from "../ownership/rules.ts";
import { readJob, unlessRefused } from "../read/desired.ts";
import { maskOf } from "../read/mask.ts";
import { describeEdits, indented } from "../report.ts";
import { hideForeignValues, outputsOf } from "../state.ts";

/** Reads the job, and notes whether it has drifted. A job without drift needs one request. */
export async function refreshJob(recorded: JobState, context: JobContext): Promise<Learned | undefined> {
  const source = declaredSource(recorded, context);
  const old = { ...recorded, ...source };
  const handle = await recordedJob(old, context.client);
  const live = await handle.find();
  const { __applied: applied, runOnce } = old;
  const staysStopped = decide({ ...recordedFacts(context.declared ?? old, old, context), live: "stopped" }) === "leave";
  if (!live && (await hasFinished(old, context))) return { ...source, ...forgotten(old) };
  // Nomad's garbage collection also removes a stopped job, and that must not make an update start it.
  if (!live && !(old.stop && staysStopped)) return undefined;
  if ((!live || (live.Stop && applied?.index !== live.JobModifyIndex)) && !runOnce && !applied?.isStopped) {
    const next = staysStopped ? "With rerunIfDead, an update starts it" : "The next update starts it";
    context.log.warn(`Job "${handle.address.id}" has been stopped. ${next} again.`);
  }
  if (!live) return { ...source, ...forgotten(old), stop: true };

  const hasChanged = !isAsRecorded(live, old);
  const hadSecrets = applied?.hadSecrets || (hasChanged && (await isForeign(handle, live, old, context.ownership)));
  const mask = maskOf(context, old, old).with({ mayLiveBeSecret: hadSecrets });
  const learned = {
    ...(await outputsOf(live, handle, old)),
    // Undoing drift would start a stopped job, or one that has had its run.
    ...(live.Stop || runOnce
      ? { __applied: applied && { ...applied, hadSecrets, hasDrifted: undefined } }
      : await drift(live, old, hadSecrets, context)),
    deploymentStatus: live.Stop ? "" : await deploymentStatus(old, handle),
    __ownedAt: await ownedAtOf(handle, live, old, context.ownership),
  };
  if (hasChanged) hideForeignValues(learned, mask, context);
  return { ...source, ...learned };
}

/** Nomad's garbage collection removes a batch job that has finished, which must not make it run again. */
async function hasFinished(old: JobState, context: JobContext): Promise<boolean> {
  if (!isBatch({ ID: old.id, Type: old.type }) || old.periodicConfigs?.length) return false;
  // Only the source tells whether it was parameterized.
  const desired = old.runOnce ? undefined : await unlessRefused(readJob(old, old, context));
  // Without the program's options, this asks whether any update would have to register the job again.
  const facts = recordedFacts({}, old, context);
  return decide({ ...facts, live: "missing", finishes: !desired || finishes(desired.job) }) === "leave";
}

const forgotten = ({ __applied }: JobState): Learned => ({
  status: "dead",
  stop: false,
  endpoints: [],
  canaryEndpoints: [],
  __applied: __applied && { ...__applied, hasDrifted: undefined },
});

/** The program's latest source. After an edit that needed no update, only the inputs have it, and not the outputs. */
function declaredSource(old: JobState, { declared, isUnfinished }: JobContext): Learned {
  // A recorded spec may hold live values under ignored paths, which the inputs lack.
  if (!declared || isUnfinished || (old.spec && declared.spec)) return {};
  const { jobspec, json, hcl2, spec } = declared;
  return { jobspec, json, hcl2, spec };
}

async function deploymentStatus({ deploymentId, deploymentStatus: status = "" }: JobState, handle: JobHandle) {
  if (!deploymentId || ["successful", "failed", "cancelled"].includes(status)) return status;
  const found = handle.client.get<Deployment>(path`/v1/deployment/${deploymentId}`, handle.options());
  return (await found.catch(ignoring(404)))?.Status ?? status;
}

async function drift(live: LiveJob, old: JobState, hadSecrets: boolean, context: JobContext): Promise<Learned> {
  const applied = old.__applied;
  if (applied && isAsApplied(live, old) && (!old.spec || applied.snapshot)) {
    return { __applied: confirmed(live, old, applied) };
  }

  const { desired, edits } = await compare(live, old, context);
  // The record is missing in state from the bridged provider. It is stale after a new spelling or an upgrade of Nomad.
  const isRecordStale = desired && (desired.digest !== applied?.wanted || !applied.stored || isAsApplied(live, old));
  if (isRecordStale && edits?.length === 0) return { __applied: appliedAs(live, desired, hadSecrets) };
  if (!edits && isAsRecorded(live, old)) return {};

  const mask = desired?.mask.with({ mayLiveBeSecret: hadSecrets });
  const lines = mask && edits ? describeEdits(edits, mask, "drift").map((line) => mask.text(line)) : [];
  const heading = `Job "${live.ID}" was changed on the cluster, and is now at version ${live.Version}.`;
  context.log.warn(
    lines.length > 0
      ? indented(`${heading} An update will change back whatever is not under ignoreChanges:`, lines)
      : heading,
  );

  const spec = specAsLive(live, old);
  const withDrift = spec && (await compare(live, { ...old, spec }, context));
  if (withDrift?.desired && withDrift.desired.digest !== desired?.digest && !withDrift.edits?.length) {
    return { spec, __applied: appliedAs(live, withDrift.desired, hadSecrets) };
  }
  const blank = { ...NOTHING_APPLIED, wanted: desired?.digest ?? "", floating: [...unmanagedOf(live, old).floating] };
  return { __applied: { ...(applied ?? blank), hadSecrets, hasDrifted: true } };
}

/** Gives no edits if the token may not plan, or if the jobspec has random values or its files are not here. */
async function compare(live: LiveJob, state: JobState, context: JobContext) {
  const desired = await unlessRefused(readJob(state, state, context));
  const revision = desired && !desired.isRandom ? revisionOf(desired, live) : undefined;
  return { desired, edits: revision && editsOf(revision, await unlessRefused(planIfAllowed(revision))) };
}
