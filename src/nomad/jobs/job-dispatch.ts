import { isUtf8 } from "node:buffer";
import { isRefusal } from "../../http/errors.ts";
import * as f from "../../model/fields.ts";
import { adopt } from "../../model/ownership.ts";
import { notStored } from "../../model/releases.ts";
import { asBag, asList, mapValues } from "../../model/value.ts";
import { namespaceField, namespaceFilter, splitNamespace } from "../client/namespaced.ts";
import { defineResource } from "../define.ts";
import { isParent, type JobStub, type LiveJob } from "./api.ts";
import { dispatch, hasFailedForGood, tokenFor } from "./dispatch.ts";
import { JobHandle } from "./handle.ts";
import { JobMask } from "./mask/job-mask.ts";
import { assertMayOverwrite, describeAuthor, markTaken, returnStamp, takerOf } from "./ownership/rules.ts";
import { stampOn } from "./ownership/stamp.ts";
import { identityOf } from "./state.ts";
import { Rollout } from "./watch/follow.ts";

const MAX_PAYLOAD_BYTES = 16 * 1024;

const PRIORITY_SINCE = "1.10.2";

function assertPriority({ Priority }: LiveJob, wanted: number | undefined): void {
  if (!wanted || Priority === wanted) return;
  throw new Error(notStored({ displayName: "Nomad" }, `priority, so the run has ${Priority}`, PRIORITY_SINCE));
}

const NOT_RUN_AGAIN =
  "its replacement found the same run, since it cannot tell `--replace` from an update that was killed. " +
  "To run the job again, change triggers, or give the resource the option `deleteBeforeReplace`.";

export const jobDispatch = defineResource({
  name: "JobDispatch",
  description:
    "One run of a parameterized job. It is dispatched once for each set of inputs, however often an update is " +
    "interrupted, and not again when Nomad has forgotten it. Deleting it purges the dispatched job.",
  addition: true,
  example: { jobId: "report", meta: { month: "2030-01" }, waitFor: "complete" },
  checksStored: true,
  editsInPlace: true,
  importId: "<dispatched job's id>@<namespace>",
  importing: { partOf: "Job" },
  inputs: {
    jobId: f.string("The ID of the parameterized job.").required().replaces(),
    namespace: namespaceField,
    meta: f.stringMap("Values for the job's `meta_required` and `meta_optional` keys.").replaces(),
    payload: f
      .string("Text for the job's `dispatch_payload`, of at most 16 KiB.")
      .validate((text) => (Buffer.byteLength(text) > MAX_PAYLOAD_BYTES ? "is over Nomad's limit of 16 KiB" : undefined))
      .replaces(),
    triggers: f.any("Any value. When it changes, the job is dispatched again.").replaces(),
    idPrefixTemplate: f.string("Text to put into the ID of the dispatched job.").unreadable().replaces(),
    priority: f
      .integer("The priority of the run, instead of the parameterized job's. A change applies to the next dispatch.")
      .unreadable()
      .since(PRIORITY_SINCE),
    idempotencyToken: f
      .string("Dispatches with the same token share one run. By default it follows from the resource and its inputs.")
      .unreadable()
      .replaces(),
    waitFor: f
      .enumeration("What to wait for: the dispatch, or the successful end of the run.", ["registered", "complete"])
      .default("registered"),
    adopt,
  },
  outputs: {
    dispatchedJobId: f.string("The ID of the job that was dispatched."),
    region: f.string("The region that holds it."),
    status: f.string("Its status: `pending`, `running` or `dead`."),
    __ownedAt: f.integer().internal(),
  },
  filters: namespaceFilter,

  identity: {
    isGlobal: true,
    owns: ({ namespace, region, dispatchedJobId: name }) => name && identityOf({ name, namespace, region }),
  },
  parseId: splitNamespace,
  diff: (inputs, old, { changes }) => ({
    changes,
    // While the old run exists, a chosen token would only find it again.
    deleteFirst: Boolean(inputs.idempotencyToken) && inputs.idempotencyToken === old.idempotencyToken,
  }),

  async write(inputs, context) {
    const { client, old, checkpoint, isUnfinished } = context;
    const region = old?.region || client.region;
    const handleOf = (id: string) => new JobHandle(client, { id, namespace: inputs.namespace, region });
    const mustComplete = inputs.waitFor === "complete";
    const earlier = old && handleOf(old.dispatchedJobId ?? old.id);
    let live = await earlier?.find();
    if (live && isUnfinished && inputs.priority === old?.priority) assertPriority(live, inputs.priority);
    if (old && !(mustComplete && (live || isUnfinished))) return;
    if (earlier && live && isUnfinished && (await hasFailedForGood(earlier, live))) {
      await earlier.purge();
      live = undefined;
    }

    if (!live) {
      const token = await tokenFor(inputs, context);
      let { id, existed } = await dispatch(handleOf(inputs.jobId), inputs, token);
      // A replacement that was forced has the token of the run that it replaces.
      if (existed && context.ownership.isReplacing(identityOf({ name: id, namespace: inputs.namespace, region }))) {
        await handleOf(id).purge();
        ({ id, existed } = await dispatch(handleOf(inputs.jobId), inputs, token));
      }
      const handle = handleOf(id);
      // Only a token that the program chose can find another stack's run.
      const shared = existed && inputs.idempotencyToken ? await handle.get() : undefined;
      if (shared && (await stampOn(handle, shared))) await assertMayOverwrite(handle, { live: shared }, context);
      checkpoint({ id, dispatchedJobId: id, region });
      live = await handle.get();
      if (inputs.idempotencyToken) checkpoint({ __ownedAt: (await markTaken(handle, live, context)).ownedAt });
      if (!existed) assertPriority(live, inputs.priority);
    }
    checkpoint({ region: live.Region, status: live.Status });
    // What a periodic job dispatches is a schedule, which has no end.
    if (!mustComplete || isParent(live)) return;
    // The parameterized job is not this resource's, so any of its values may be a secret.
    const mask = new JobMask({ hideKnown: context.mask, inputs, mayLiveBeSecret: true });
    await new Rollout(handleOf(live.ID), live, { goal: "complete", promote: false, mask }, context).follow();
    return { status: "dead" };
  },
  async read({ id, namespace, region, dispatchedJobId }, { client }) {
    const live = await new JobHandle(client, { id: dispatchedJobId ?? id, namespace, region }).find();
    // A run cannot be edited, and it counts as done even when Nomad has forgotten it.
    if (dispatchedJobId) return { status: live?.Status ?? "dead" };
    if (!live) return undefined;
    if (!live.Dispatched) throw new Error(`"${id}" was not dispatched; import it as a Job`);

    const { MetaRequired, MetaOptional } = asBag(live.ParameterizedJob);
    const keys = [...asList(MetaRequired), ...asList(MetaOptional)];
    const defaults = (await new JobHandle(client, { id: live.ParentID, namespace }).find())?.Meta ?? {};
    const isGiven = (value: string, key: string) =>
      keys.includes(key) && (asList(MetaRequired).includes(key) || value !== defaults[key]);
    const payload = Buffer.from(String(live.Payload ?? ""), "base64");
    return {
      jobId: live.ParentID,
      meta: mapValues(live.Meta ?? {}, (value, key) => (isGiven(value, key) ? value : undefined)),
      payload: isUtf8(payload) ? payload.toString() : undefined,
      dispatchedJobId: live.ID,
      region: live.Region,
      status: live.Status,
    };
  },
  // A stopped job would keep its token, and so keep the same dispatch from ever running again.
  async delete(old, { client, log, ownership }) {
    const { id, dispatchedJobId = id, namespace, region } = old;
    const handle = new JobHandle(client, { id: dispatchedJobId, namespace, region });
    const live = old.idempotencyToken ? await handle.find() : undefined;
    const taker = live && takerOf(await stampOn(handle, live), old, ownership);
    if (taker)
      return log.warn(`The run is left as it is, because ${describeAuthor(taker, ownership)} has taken it over.`);
    try {
      await handle.purge();
    } catch (error) {
      const isOver = isRefusal(error, 403) && ((await handle.find())?.Status ?? "dead") === "dead";
      if (!isOver) throw error;
      log.info("The token may not purge the finished run, so it is left to Nomad's garbage collection.");
    }
  },
  async handOver({ id, dispatchedJobId = id, namespace, region, idempotencyToken }, keeper, context) {
    if (keeper.isBlindReplacement) throw new Error(NOT_RUN_AGAIN);
    const handle = new JobHandle(context.client, { id: dispatchedJobId, namespace, region });
    const live = idempotencyToken ? await handle.find() : undefined;
    if (live) await returnStamp(handle, live, keeper, context);
  },
  async list({ namespace, prefix }, { client }) {
    const jobs = await client.list<JobStub>("/v1/jobs", { query: { namespace, prefix } });
    return jobs
      .filter(({ ID, ParentID }) => ParentID && ID.startsWith(`${ParentID}/dispatch-`) && !ID.includes("/periodic-"))
      .map(({ ID, Namespace }) => ({ id: `${ID}@${Namespace}`, name: ID }));
  },
});
