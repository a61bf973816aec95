import { type Read, readsAmong } from "../../../template/task/reads.ts";
import type { Part } from "./part.ts";
import type { Task } from "./tasks.ts";

/** A read that every start of its task makes, of one object with a known path in the job's own region. */
export interface CertainRead extends Pick<Read, "namespace" | "waits" | "items"> {
  readonly task: Task;
  readonly path: string;
  /** The text that makes the read, and the position in that text. */
  readonly part: Part;
  readonly offset?: number;
}

export function certainReads(tasks: readonly Task[], kind: "variable" | "key"): CertainRead[] {
  return tasks.flatMap((task) => [
    ...task.templates.flatMap(({ data: part, calls }) =>
      readsAmong(calls).flatMap(({ path, at, ...read }) => {
        const isCertain = read.kind === kind && path && !read.isPrefix && !read.isConditional && !read.elsewhere;
        return isCertain ? [{ ...read, task, path, part, offset: at }] : [];
      }),
    ),
    ...(kind === "variable" ? task.block.get("Secrets").items.flatMap((secret) => secretRead(task, secret)) : []),
  ]);
}

/** A `secret` block of Nomad's own provider reads a variable. */
function secretRead(task: Task, secret: Part): CertainRead[] {
  const part = secret.get("Path");
  const namespace = secret.get("Config").get("namespace").text || undefined;
  const isCertain = secret.get("Provider").text === "nomad" && part.text && !`${part.text}${namespace}`.includes("${");
  return isCertain ? [{ task, path: part.text, namespace, waits: true, items: [], part }] : [];
}
