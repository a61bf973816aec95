/** Nomad runs a job again only if it differs, so a digest of `triggers` goes into its meta. */
import { randomUUID } from "node:crypto";
import type { Context } from "../../../model/context.ts";
import type { NomadClient } from "../../client/client.ts";
import { digest } from "../content.ts";
import type { Inputs, JobContext, JobState } from "../fields.ts";
import type { JobHandle } from "../handle.ts";

const KEY = "pulumi_triggers";

/** A salt is `<nonce>.<secret>`. The nonce is public, and goes before the digest. */
export function triggersMeta(triggers: unknown, salt: string | undefined): Record<string, string> {
  if (triggers === undefined) return {};
  return { [KEY]: salt ? `${salt.split(".")[0]}.${digest([salt, triggers])}` : digest(triggers) };
}

/** Secret triggers are salted, so that those who read the job cannot test guesses. */
export async function saltFor({ triggers }: Inputs, old: JobState | undefined, handle: JobHandle, context: JobContext) {
  const recorded = old?.__applied?.salt || undefined;
  // Unchanged triggers keep their digest, salted or not, since another would restart the job.
  if (old && digest(triggers) === digest(old.triggers)) return recorded;
  if (!context.isSecret("triggers")) return undefined;
  if (recorded) return recorded;
  // With the live job's nonce, a create that was killed arrives at the same digest again.
  const [, nonce = randomUUID().slice(0, 8)] = /^(\w+)\./.exec((await handle.find())?.Meta?.[KEY] ?? "") ?? [];
  return `${nonce}.${digest([nonce, await privateKey(context)])}`;
}

/** A key that readers of a job do not know. Only a given token outlasts the run, and not one from a login. */
export async function privateKey(context: Context<NomadClient>): Promise<string> {
  const token = await context.client.connection.authentication.token(context.client, context);
  return /^[\da-f-]{36}$/i.test(token) ? token : randomUUID();
}
