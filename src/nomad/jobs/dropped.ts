/** Nomad accepts a field that it does not know, and drops it without a word. */
import { keyIn } from "../../model/api.ts";
import { formatPath, type Path } from "../../model/path.ts";
import { asList, isBag, isZero } from "../../model/value.ts";
import type { Job } from "./api.ts";
import { FREE_FORM } from "./content.ts";
import type { DesiredJob } from "./read/desired.ts";
import { parserOf } from "./read/parser.ts";

/** Nomad knows these, but hands them down to inner blocks, or does not show them when they are unset. */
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
      template {}
      artifact {}
      identity {}
      service {
        check {}
      }
    }
  }
}`;

/** The paths of the fields that are set in `sent`, and that the same block of `known` does not have. */
function unknownFields(sent: unknown, known: unknown, path: Path = []): string[] {
  if (Array.isArray(sent))
    return sent.flatMap((item, i) => unknownFields(item, asList(known)[i] ?? asList(known)[0], [...path, i]));
  if (!isBag(sent) || !isBag(known)) return [];
  return Object.entries(sent).flatMap(([name, value]) => {
    const key = keyIn(known, name);
    if (key) return FREE_FORM.test(key) ? [] : unknownFields(value, known[key], [...path, name]);
    const field = formatPath([...path, name]);
    return isZero(value) || NOT_SHOWN.test(field) ? [] : [field];
  });
}

/**
 * A warning that names the fields that Nomad drops. `stored` is what it made of the job. Without that, only the common
 * blocks are checked. HCL needs no check, since Nomad's parser refuses what it does not know.
 */
export async function droppedFields({ job, handle, form }: DesiredJob, stored?: Job): Promise<string | undefined> {
  if (form === "hcl") return undefined;
  const sample = async () => {
    const parsed = await parserOf(handle.client, [handle.address.namespace])(SAMPLE, "").catch(() => undefined);
    return parsed && "job" in parsed ? parsed.job : undefined;
  };
  const paths = unknownFields(job, stored ?? (await sample()));
  if (paths.length === 0) return undefined;
  return `Nomad does not know ${paths.join(", ")}, and leaves that out of the job. Check the spelling, and that the servers' version has it.`;
}
