/** Finds where a call's requests go, and stops it if that is not the cluster that holds the resource. */
import { type Cluster, compareClusters, type LiveCluster, regionIn } from "../../model/cluster.ts";
import { isUuid } from "../../model/ownership.ts";
import type { Bag } from "../../model/value.ts";
import type { ResourceCall } from "../resource/call.ts";
import { readQuietly } from "./existing.ts";
import { otherClusterOf } from "./messages.ts";

/** How long a call that can do without the cluster waits for it. */
const BRIEF_MILLISECONDS = 10_000;

/**
 * Sends every later request to the place that the state records. A state that records none learns it now. Only a call
 * that writes nothing may be `optional`, and go on while the cluster does not answer.
 *
 * `moved` says that the resource was made on another cluster, and that the stack has accepted this one.
 */
export async function locate(call: ResourceCall, known: Bag, need: "required" | "optional"): Promise<"here" | "moved"> {
  const { context, ownership, pkg, resource, run } = call;
  const { isGlobal, regionOf } = resource.identity;
  const learnPlace = async () => {
    const named = (await regionOf?.(known, context.client)) ?? known.datacenter;
    return pkg.places.current(context.client, typeof named === "string" ? named : undefined);
  };

  let { place } = ownership.record;
  let cluster = await ask(call, regionIn(place), need);
  const compared = cluster;
  if (cluster && !place) place = await (need === "optional" ? learnPlace().catch(() => undefined) : learnPlace());
  // A global object outlives the region that it was written through.
  else if (cluster && place && isGlobal && !cluster.regions.includes(regionIn(place) ?? "")) {
    const { region, datacenter, ...tenancy } = place;
    place = { ...(await learnPlace()), ...tenancy };
  }
  if (cluster && place !== ownership.record.place) cluster = await ask(call, regionIn(place), need);

  call.place = place ?? {};
  context.isReachable = cluster !== undefined;
  ownership.record.place = regionIn(place) ? place : undefined;
  ownership.where = { region: isGlobal ? undefined : regionIn(place), cluster };
  if (place) context.client = pkg.places.at(context.client, place);

  const recorded = ownership.record.cluster;
  if (!recorded || !compared || (await isRecordedCluster(call, recorded, compared))) return "here";
  if (run.acceptsNewCluster) return "moved";
  run.clusters.refusal = new Error(otherClusterOf(pkg.displayName, `${pkg.name}:acceptNewCluster`));
  throw run.clusters.refusal;
}

async function ask({ context, pkg, run, connect }: ResourceCall, region: string | undefined, need: string) {
  const { clusters } = run;
  const known = clusters.known(region);
  if (known || need === "required") return known ?? clusters.ask(pkg.places, context.client, region, false);
  if (clusters.isUnreachable) return undefined;
  // A preview never waits for `waitForReady`, and a Diff may be part of a preview.
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(BRIEF_MILLISECONDS)]);
  return clusters.ask(pkg.places, connect({ ...context, isPreview: true, signal }), region, true).catch(() => {
    clusters.isUnreachable = true;
    return undefined;
  });
}

/** If all keys and servers have been replaced since the state saw them, the stack's objects identify the cluster. */
async function isRecordedCluster(call: ResourceCall, recorded: Cluster, live: LiveCluster): Promise<boolean> {
  const { ownership, run } = call;
  const verdict = compareClusters(recorded, live);
  if (verdict !== "unsure") return verdict === "same";
  const isRecognised = () => run.clusters.isRecognised(recorded);
  if (!isRecognised() && (await hasRecordedObject(call, recorded))) run.clusters.recognise(recorded);
  await ownership.awaitClaims(isRecognised);
  return isRecognised();
}

async function hasRecordedObject(call: ResourceCall, { id, marks }: Cluster): Promise<boolean> {
  const { ownership, old } = call;
  const live = await readQuietly(call).catch(() => undefined);
  if (!live) return false;
  if (ownership.createIndexes) return [live.createIndex].flat().some((index) => ownership.isRecorded(String(index)));
  // If the state has only the servers' addresses, the object's existence is the only evidence available.
  return isUuid(old.id) || (!id && marks.length === 0);
}
