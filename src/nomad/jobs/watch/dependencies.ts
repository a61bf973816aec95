/** Says why a template lacks what it waits for. Nomad reports a denied read and an absence in the same words. */

import { shellWord } from "../../../model/text.ts";
import { namedConsul } from "../../consul-reader/index.ts";
import { variableUrl } from "../../variables/api.ts";
import type { LiveJob } from "../api.ts";
import { groupIn } from "../content.ts";
import type { JobHandle } from "../handle.ts";
import { ownVariablePaths } from "../variable-access.ts";
import type { TaskCause } from "./causes.ts";
import { consulScopeOf } from "./checks.ts";
import type { WatchContext } from "./context.ts";

/** Matches a dependency as consul-template names it, such as `kv.block(shop/currency)`. */
const DEPENDENCY = /([\w.]+)\((.*?)\)(?=, |$)/g;
const NOUNS: Record<string, string> = {
  "vault.read": "the Vault secret",
  "vault.write": "the Vault secret",
  "health.service": "the Consul service",
  "nomad.service": "the Nomad service",
  file: "the file",
};

interface Lookup {
  readonly handle: JobHandle;
  readonly job: LiveJob;
  readonly context: WatchContext;
  mask(text: string): string;
}

/** A path can be computed from a secret, and the mask is strictest with what stands in quotes. */
const quoted = (name: string, { mask }: Lookup) => mask(`"${name}"`);

/** Each phrase is worded to follow "waits for". */
export async function describeMissing(cause: TaskCause, lookup: Lookup): Promise<string[]> {
  const message = cause.event.DisplayMessage.replace(/^Missing: /, "");
  const described = [...message.matchAll(DEPENDENCY)].map(([, kind = "", name = ""]) => {
    if (kind.startsWith("nomad.var.block")) return describeVariable(name, cause, lookup);
    if (kind === "kv.block") return describeKey(name, cause, lookup);
    return NOUNS[kind] ? `${NOUNS[kind]} ${quoted(name, lookup)}` : `${kind} ${quoted(name, lookup)}`;
  });
  return described.length > 0 ? Promise.all(described) : [lookup.mask(message)];
}

async function describeVariable(name: string, { allocation, task }: TaskCause, lookup: Lookup) {
  const { handle, job } = lookup;
  const [, variable = name, namespace = job.Namespace, region] = /^(.*)@([^.]+)\.(.+)$/.exec(name) ?? [];
  const exists = await Promise.resolve()
    .then(() => handle.client.find(variableUrl({ path: variable }), handle.options({ namespace, region })))
    .then(Boolean, () => undefined);
  const own = ownVariablePaths(job.ParentID || job.ID, allocation.TaskGroup, task);
  const isOwn = namespace === job.Namespace && own.includes(variable);

  const what = `the variable ${quoted(variable, lookup)}${namespace === job.Namespace ? "" : ` in namespace ${quoted(namespace, lookup)}`}`;
  const policy = "a variable outside the job's own paths needs an AclPolicy with a jobAcl";
  // A task may always read its own variables, so one that it waits for is absent.
  if (exists === false || (isOwn && !exists)) return `${what}, which does not exist`;
  if (isOwn) return `${what}, which exists now`;
  return exists
    ? `${what}, which it may not read: ${policy}`
    : `${what}, which does not exist or which it may not read: ${policy}`;
}

async function describeKey(name: string, { allocation }: TaskCause, lookup: Lookup) {
  const { job, context } = lookup;
  // A key in another datacenter, namespace or partition has that scope after its name.
  const consul = /[@?]/.test(name) ? undefined : await namedConsul(context);
  const found = await consul?.key(name, consulScopeOf(groupIn(job, allocation.TaskGroup)));
  const key = quoted(name, lookup);
  const what = `the Consul key ${key}`;
  if (!found)
    return `${what}, which does not exist or which it may not read; try \`consul kv get ${shellWord(key.slice(1, -1))}\``;
  return found.exists
    ? `${what}, which exists, so the task may not read it or its node cannot reach Consul`
    : `${what}, which does not exist`;
}
