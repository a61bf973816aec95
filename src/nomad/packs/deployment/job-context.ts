import { messageOf } from "../../../model/errors.ts";
import type { JobContext } from "../../jobs/fields.ts";
import type { PackContext } from "../fields.ts";
import type { DeployedJob, RenderedJob } from "./record.ts";

/** What the handlers of `Job` get for one job of a pack. */
export function jobContextOf(context: PackContext, job: RenderedJob, old: DeployedJob | undefined): JobContext {
  const labelled = (write: (message: string) => void) => (message: string) =>
    write(/\b[Jj]ob "/.test(message) ? message : `${labelOf(old ?? job)}: ${message}`);
  const { status, info, warn } = context.log;
  return {
    ...context,
    declared: old?.inputs,
    ignored: [],
    isUnfinished: old?.isUnfinished ?? false,
    log: { status: labelled(status), info: labelled(info), warn: labelled(warn) },
    isSecret: (key, ...rest) =>
      key === "jobspec" ? job.secretWords !== undefined : key === "triggers" && context.isSecret(key, ...rest),
    secretWords: [job.secretWords ?? [], old?.secretWords ?? []].flat(),
    isRendered: true,
    extraMeta: ({ ID }) => ({ ...job.meta, "pack.job": ID }),
  };
}

export const labelOf = (job: RenderedJob & Partial<DeployedJob>): string => job.template || `job "${job.state?.id}"`;

/** Works on all jobs at once, since one may need another to become healthy. It throws only when all have ended. */
export async function forEachJob<J extends RenderedJob, T>(jobs: J[], work: (job: J) => Promise<T>): Promise<T[]> {
  const failures: string[] = [];
  const errors: unknown[] = [];
  const outcomes = await Promise.allSettled(jobs.map(work));
  const results = outcomes.flatMap((result, index) => {
    if (result.status === "fulfilled") return [result.value];
    // A fault of Steppe's own is reported as such.
    if (result.reason instanceof TypeError) throw result.reason;
    errors.push(result.reason);
    failures.push(`${labelOf(jobs[index] as J)}: ${messageOf(result.reason)}`);
    return [];
  });
  if (failures.length > 0) throw new AggregateError(errors, failures.join("\n"));
  return results;
}
