import { isRandom, type Parse } from "../../../hcl/jobspec/evaluate.ts";
import { type ApiError, ignoring, isRefusal } from "../../../http/errors.ts";
import { perRun } from "../../../http/per-run.ts";
import type { NomadClient, NomadConnection } from "../../client/client.ts";
import type { Job } from "../api.ts";
import { digest } from "../content.ts";

const lastPermitted = new WeakMap<NomadConnection, string>();

/**
 * Nomad's parse endpoint. It checks the token against a namespace in the URL, although the job's own is known only
 * after parsing. Any namespace that the token may parse in will do, so the likely ones are tried first.
 */
export function parserOf(client: NomadClient, likely: (string | undefined)[], canonicalize = false): Parse<Job> {
  async function* namespaces() {
    yield* [lastPermitted.get(client.connection), ...likely, client.connection.namespace, "default"];
    const visible = await client.get<{ Name: string }[]>("/v1/namespaces").catch(ignoring(403));
    yield* visible?.map(({ Name }) => Name) ?? [];
  }

  return async (JobHCL, Variables) => {
    const tried = new Set<string>();
    let denial: ApiError | undefined;
    for await (const namespace of namespaces()) {
      if (!namespace || tried.has(namespace)) continue;
      tried.add(namespace);
      try {
        const body = { JobHCL, Variables, Canonicalize: canonicalize };
        const job = await client.post<Job>("/v1/jobs/parse", body, { query: { namespace } });
        lastPermitted.set(client.connection, namespace);
        return { job };
      } catch (error) {
        if (isRefusal(error, 400) && /^(Failed to parse job|Job spec is empty)/.test(error.text)) {
          return { refusal: error.text };
        }
        if (!isRefusal(error, 403)) throw error;
        denial = error;
      }
    }
    throw denial;
  };
}

const parsedJobs = perRun(() => new Map<string, Job>());

/** Diff and Update both read an edited job's old and new jobspec, so a run keeps what Nomad made of each. */
export const cached =
  (client: NomadClient, parse: Parse<Job>): Parse<Job> =>
  async (hcl, variables) => {
    if ((await isRandom(hcl)) || (await isRandom(variables))) return parse(hcl, variables);
    const key = digest([hcl, variables]);
    const job = parsedJobs(client).get(key);
    if (job) return { job };
    const result = await parse(hcl, variables);
    if ("job" in result) parsedJobs(client).set(key, result.job);
    return result;
  };

/** The first namespace that the text seems to name. It is only a guess. */
export const namespaceIn = (text: string): string | undefined => /\bnamespace"?\s*[=:]\s*"([\w-]+)"/i.exec(text)?.[1];
