/** The mask for what comes from running tasks, which also know what their templates have read. */
import { leavesOf } from "../../../model/secret-texts.ts";
import { asBag, asList, isZero } from "../../../model/value.ts";
import type { Call } from "../../../template/task/calls.ts";
import { callsOf, type Read, readsAmong } from "../../../template/task/reads.ts";
import { type ApiVariable, variableUrl } from "../../variables/api.ts";
import type { Allocation, LiveJob, Task } from "../api.ts";
import { groupIn } from "../content.ts";
import type { JobHandle } from "../handle.ts";
import type { JobMask } from "./job-mask.ts";
import { namesOf, textsOf } from "./job-texts.ts";
import { wordsOf } from "./words.ts";

export interface TaskMask {
  /** The tasks may have secrets that the mask lacks, so `output` is not safe to show. */
  readonly hasUnknownSecrets: boolean;
  /** Masks a task's stderr, or a check's output. */
  output(text: string): string;
  /** Masks what Nomad says of a task. The result is always safe to show. */
  message(text: string): string;
}

/** The template functions that read nothing secret but variables, and leave the words of a value recognisable. */
const TRANSPARENT = new RegExp(
  `^(${[
    "and|or|not|eq|ne|[lg][te]|len|index|slice|print[fl]?n?|env|envOrDefault|mustEnv|timestamp|loop|scratch",
    "nomad(Var|VarExists|VarList|VarListSafe|Services?)|services?|connect|nodes?|datacenters|byTag|byMeta|sockaddr",
    "to(Upper|Lower|Title|TOML|YAML)|to(Unescaped)?JSON(Pretty)?|parse(Bool|Float|Int|Uint|JSON|YAML)|regexMatch",
    "trim(Space|Prefix|Suffix)?|split|splitToMap|join|indent|in|contains\\w*|add|subtract|multiply|divide|modulo",
    "sprig_(default|coalesce|empty|ternary|s?quote|upper|lower|trim\\w*|n?indent|list|dict|join|toString|to\\w*Json)",
  ].join("|")})$`,
);
/** A reference that a client fills in from the task's environment or secrets, other than Nomad's own variables. */
const RUN_TIME_VALUE = /\$\{(?!NOMAD_(?!TOKEN)|attr\.|node\.|meta\.)/;

/**
 * Reads the variables as they are now, since a task may have waited for one to be created. Fetch the text that is to be
 * masked first. The tasks of a group share a directory, so the mask covers all of them.
 */
export async function maskForTasks(
  mask: JobMask,
  handle: JobHandle,
  job: LiveJob,
  allocation: Allocation,
): Promise<TaskMask> {
  const tasks = groupIn(job, allocation.TaskGroup)?.Tasks ?? [];
  const calls = tasks.flatMap(({ Templates }) => asList(Templates).map(asBag)).map(callsOf);
  const reads = calls.flatMap((ofTemplate) => readsAmong(ofTemplate ?? []));
  const distinct = new Map(
    reads.map((read) => [[read.kind, read.isPrefix, read.path, read.namespace, read.elsewhere].join(), read]),
  );
  const found = await Promise.all([...distinct.values()].map((read) => valuesOf(read, handle, allocation)));
  const hasUnknownSecrets =
    // An allocation of an older version was given values that this version does not show.
    allocation.JobVersion !== job.Version ||
    tasks.some(getsSecretsFromClient) ||
    !calls.every(isTransparent) ||
    found.some(({ isAll }) => !isAll);

  const known = mask.with({
    secrets: found.flatMap(({ values }) => values),
    secretWords: mask.guardsLive ? foreignWords(job, mask) : [],
  });
  const usesRunTimeValues = tasks.some(({ Config, Artifacts }) =>
    leavesOf([Config, Artifacts]).some((text) => RUN_TIME_VALUE.test(text)),
  );
  const strictly = (text: string) =>
    usesRunTimeValues ? known.withoutUnknownWords(text) : known.withoutUnknownValues(text);
  return {
    hasUnknownSecrets,
    output: (text) => known.text(text),
    message: (text) => (hasUnknownSecrets ? strictly(text) : known.text(text)),
  };
}

function foreignWords(job: LiveJob, mask: JobMask): string[] {
  const names = new Set(namesOf(job).flatMap(wordsOf));
  return [...new Set(textsOf(job).flatMap(wordsOf))].filter((word) => !names.has(word) && !mask.isPlaintext(word));
}

function getsSecretsFromClient({ Identity, Identities, Vault, Consul, Secrets, VolumeMounts, Kind }: Task): boolean {
  const { Env, File } = asBag(Identity);
  return ![Env, File, Identities, Vault, Consul, Secrets, VolumeMounts, Kind].every(isZero);
}

/** A function that is not listed, even a future one, is taken to read or to encode a secret. */
const isTransparent = (calls: Call[] | undefined): boolean =>
  calls?.every(({ name }) => TRANSPARENT.test(name)) ?? false;

/** `isAll` says that the allocation can have seen no other values there. */
async function valuesOf(read: Read, handle: JobHandle, allocation: Allocation) {
  const { kind, isPrefix, path, namespace = handle.address.namespace } = read;
  // A list of variables has only their paths.
  if (kind !== "variable" || isPrefix) return { values: [], isAll: kind === "variable" };
  if (!path || read.elsewhere) return { values: [], isAll: false };
  const variable = await handle.client
    .find<ApiVariable & { CreateIndex: number }>(variableUrl({ path }), handle.options({ namespace }))
    .catch(() => undefined);
  if (!variable) return { values: [], isAll: false };
  const { Items = {}, CreateIndex, ModifyIndex } = variable;
  return { values: Object.values(Items), isAll: ModifyIndex === CreateIndex || ModifyIndex < allocation.CreateIndex };
}
