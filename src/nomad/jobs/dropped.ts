/** Nomad accepts a field that it does not know, and drops it silently. */

import { oncePerRun } from "../../http/per-run.ts";
import { keyIn } from "../../model/api.ts";
import type { Log } from "../../model/context.ts";
import { formatPath, type Path } from "../../model/path.ts";
import { needsOf, notStored } from "../../model/releases.ts";
import { asList, isBag, isZero } from "../../model/value.ts";
import type { Job } from "./api.ts";
import { FREE_FORM } from "./content.ts";
import type { DesiredJob } from "./read/desired.ts";
import { parserOf } from "./read/parser.ts";
import { specField } from "./spec/index.ts";

/** Nomad knows these fields, but moves them to inner blocks, or does not show them when they are unset. */
const NOT_SHOWN = /^(Migrate|Reschedule)$|Services\[\d+\]\.CheckRestart$|BindAddresses\b.*Name$|CSIPluginConfig$/i;

/** Nomad's parser gives every field of each block in this job, set or not. */
const SAMPLE = `job "sample" {
  update {}
  periodic {}
  parameterized {}
  constraint {}
  group "sample" {
    update {}
    restart {}
    reschedule {}
    constraint {}
    network {}
    service {
      check {}
    }
    task "sample" {
      config {}
      resources {}
      restart {}
      logs {}
      template {
        change_script {}
      }
      artifact {}
      identity {}
      service {
        check {}
      }
    }
  }
}`;

const samples = oncePerRun<Job | undefined>();

/** The paths of the fields that are set in `sent`, and that the same block of `known` does not have. */
function unknownFields(sent: unknown, known: unknown, path: Path = []): Path[] {
  if (Array.isArray(sent))
    return sent.flatMap((item, i) => unknownFields(item, asList(known)[i] ?? asList(known)[0], [...path, i]));
  if (!isBag(sent) || !isBag(known)) return [];
  return Object.entries(sent).flatMap(([name, value]) => {
    const key = keyIn(known, name);
    if (key) return FREE_FORM.test(key) ? [] : unknownFields(value, known[key], [...path, name]);
    return isZero(value) || NOT_SHOWN.test(formatPath([...path, name])) ? [] : [[...path, name]];
  });
}

/** Fails for a field that Nomad would drop, before the job is registered. Only the common blocks are checked. */
export async function assertKnown(desired: DesiredJob, log?: Log): Promise<void> {
  const { client, address } = desired.handle;
  // Nomad's parser refuses what it does not know.
  if (desired.form === "hcl") return;
  const sample = await samples(client, "", async () => {
    const parsed = await parserOf(client, [address.namespace])(SAMPLE, "").catch(() => undefined);
    return parsed && "job" in parsed ? parsed.job : undefined;
  });
  report(desired, sample, log);
}

/** Fails for a field that Nomad has dropped from the job that it stored. */
export function assertStored(desired: DesiredJob, stored: Job, log: Log): void {
  if (desired.form !== "hcl") report(desired, stored, log);
}

/** A key in JSON that Steppe does not know either gets only a warning: old JSON has fields that Nomad has since removed. */
function report({ job, form }: DesiredJob, known: Job | undefined, log: Log | undefined): void {
  const dropped = unknownFields(job, known).map((path) => ({ field: formatPath(path), need: needOf(path) }));
  const unknown = dropped.filter(({ need }) => !need).map(({ field }) => field);
  const advice = `Nomad does not know ${unknown.join(", ")}, and leaves that out of the job. Check the spelling, and that the servers' version has it.`;
  if (unknown.length > 0 && form === "json") log?.warn(advice);
  const problems = [
    ...dropped.flatMap(({ field, need }) =>
      need ? notStored({ displayName: "Nomad" }, form === "spec" ? `${need.path} (${field})` : field, need.since) : [],
    ),
    ...(unknown.length > 0 && form === "spec" ? [advice] : []),
  ];
  if (problems.length > 0) throw new Error(problems.join("\n"));
}

/** The property of a typed job that has this path in the API, if it says which release it needs. */
function needOf(path: Path) {
  const dotted = path
    .filter((step, index) => typeof step === "string" && path[index - 1] !== "Volumes")
    .join(".")
    .replace(/(Reserved|Dynamic)Ports/i, "Ports")
    .replace(/\.Identity\./i, ".Identities.");
  return needsOf({ spec: specField }).find(({ apiPath }) => apiPath.toLowerCase() === `spec.${dotted}`.toLowerCase());
}
