import { stripVTControlCharacters } from "node:util";
import { path } from "../../../http/path.ts";
import type { Allocation } from "../api.ts";
import type { JobHandle } from "../handle.ts";

const STDERR_BYTES = 4000;

/** The end of a task's stderr, unmasked. */
export async function stderrOf(handle: JobHandle, { ID }: Allocation, task: string): Promise<string> {
  const options = handle.options({ task, type: "stderr", origin: "end", offset: STDERR_BYTES, plain: true });
  const tail = await handle.client.get<string>(path`/v1/client/fs/logs/${ID}`, { ...options, text: true });
  // A line that was cut could hold half of a secret, which nothing would recognise.
  return stripVTControlCharacters(Buffer.byteLength(tail) < STDERR_BYTES ? tail : tail.replace(/^.*\n?/, ""));
}
