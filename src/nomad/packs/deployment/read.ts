import { normalize } from "../../../model/normalize.ts";
import { mapValues } from "../../../model/value.ts";
import { recordedJob } from "../../jobs/address.ts";
import type { JobStub } from "../../jobs/api.ts";
import { type Inputs as JobInputs, type JobState, inputs as jobFields } from "../../jobs/fields.ts";
import { importJob } from "../../jobs/handlers/import.ts";
import { refreshJob } from "../../jobs/handlers/refresh.ts";
import { isThisStack } from "../../jobs/ownership/rules.ts";
import { stampOn } from "../../jobs/ownership/stamp.ts";
import type { Learned, PackContext } from "../fields.ts";
import { forEachJob, jobContextOf } from "./job-context.ts";
import { DEPLOYMENT_KEY, type DeployedJob, deploymentIn, recordOf } from "./record.ts";

/** Refreshes each job, without rendering. A missing job leaves the state, so the next update registers it again. */
export async function refreshPack(old: Learned, context: PackContext): Promise<Learned | undefined> {
  const deployment = deploymentIn(await withDeployment(old, context));
  const jobs = await readEach(deployment.jobs, async (job) => {
    const { id, createIndex } = job.state;
    const live = await refreshJob(job.state, jobContextOf(context, job, job));
    if (createIndex && live?.createIndex && live.createIndex !== createIndex)
      context.ownership.reportRecreated(`job "${id}"`);
    return live;
  });
  if (jobs.length === 0 && deployment.jobs.length > 0) return undefined;
  for (const { state } of deployment.jobs.filter(({ inputs }) => !jobs.some((job) => job.inputs === inputs))) {
    context.log.warn(`Job "${state.id}" is gone. The next update registers it again.`);
  }
  return recordOf({ ...deployment, jobs });
}

/** A failed write may have had no room for the list of jobs. They are then found again, by their meta and their stamps. */
export async function withDeployment<S extends Learned>(old: S, context: PackContext): Promise<S> {
  if (old.__deployment) return old;
  const { jobs } = deploymentIn(await importPack(old.name ?? old.id ?? "", context));
  const own = await forEachJob(jobs, async (job) => {
    const handle = await recordedJob(job.state, context.client);
    const live = await handle.find();
    return live && isThisStack(await stampOn(handle, live), context.ownership) ? [{ ...job, isUnfinished: true }] : [];
  });
  return { ...old, ...recordOf({ seed: old.__seed, jobs: own.flat() }) };
}

/**
 * Finds the running jobs of a deployment, by its name or by one of them as `<id>@<namespace>`. The next update matches
 * them with their templates.
 */
export async function importPack(importId: string, context: PackContext): Promise<Learned | undefined> {
  type Stub = JobStub & { Meta?: Record<string, string>; Stop?: boolean };
  const stubs = await context.client.list<Stub>("/v1/jobs", { query: { namespace: "*", meta: true } });
  const nameOf = (stub?: Stub) => stub?.Meta?.[DEPLOYMENT_KEY];
  const name = nameOf(
    stubs.find((stub) => nameOf(stub) === importId) ??
      stubs.find(({ ID, Namespace }) => `${ID}@${Namespace}` === importId),
  );
  const inputs = normalize(jobFields, {}) as JobInputs;
  const found = stubs
    .filter((stub) => name && nameOf(stub) === name && !stub.ParentID && !stub.Stop)
    .map(({ ID, Namespace, Meta = {} }): DeployedJob => {
      const meta = mapValues(Meta, (value, key) => (key.startsWith("pack.") ? value : undefined));
      return { template: "", inputs, meta, state: { ...inputs, id: ID, namespace: Namespace } };
    });
  const jobs = await readEach(found, (job) => importJob(job.state, false, jobContextOf(context, job, undefined)));
  const withSources = jobs.map((job) => ({
    ...job,
    inputs: { ...inputs, jobspec: job.state.jobspec, json: job.state.json },
  }));
  return jobs[0] && { id: name, name, packName: jobs[0].meta["pack.name"], ...recordOf({ jobs: withSources }) };
}

async function readEach(jobs: DeployedJob[], read: (job: DeployedJob) => Promise<Partial<JobState> | undefined>) {
  const found = await forEachJob(jobs, async (job) => {
    const live = await read(job);
    return live ? [{ ...job, state: { ...job.state, ...live } }] : [];
  });
  return found.flat();
}
