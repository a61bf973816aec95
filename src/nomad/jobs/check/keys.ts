/** The Consul keys that a job waits for. */
import { closestName } from "../../../model/suggest.ts";
import { namedConsul } from "../../consul-reader/index.ts";
import type { CheckContext } from "./cluster.ts";
import { type Finding, finding } from "./finding.ts";
import { type CertainRead, certainReads } from "./reads.ts";
import { mayBe } from "./run.ts";
import type { Task } from "./tasks.ts";

export async function checkKeys(tasks: readonly Task[], { context, run }: CheckContext): Promise<Finding[]> {
  // A job can name another Consul cluster than its client's default one.
  const reads = certainReads(tasks, "key").filter((read) => read.waits && scopeOf(read).cluster === "default");
  const consul = reads.length > 0 ? await namedConsul(context) : undefined;
  if (!consul) return [];

  const prefixOf = (read: CertainRead) => `key ${scopeOf(read).partition}/${scopeOf(read).namespace}/`;
  const byKey = new Map(reads.toReversed().map((read) => [prefixOf(read) + read.path, read]));
  const findings = [...byKey].toReversed().map(async ([name, read]) => {
    const { path, part, offset } = read;
    const found = await consul.key(path, scopeOf(read));
    if (!found || found.exists) return [];
    if (await run.mayMake(["Keys", "KeyPrefix"], "key ", (other) => mayBe(other, name))) return [];

    const made = run.names(prefixOf(read)).map((other) => other.slice(prefixOf(read).length));
    const beside = await consul.keysIn(path.slice(0, path.lastIndexOf("/") + 1), scopeOf(read));
    const details = {
      offset,
      suggestion: closestName(path, [...made, ...beside]),
      advice: "The task waits until it does.",
    };
    return [
      finding("warning", part, `the Consul key "${path}" does not exist, and this run does not make it`, details),
    ];
  });
  return (await Promise.all(findings)).flat();
}

function scopeOf({ task: { block, group } }: CertainRead) {
  const setting = (name: string) =>
    block.get("Consul").get(name).text || group.get("Consul").get(name).text || "default";
  return { cluster: setting("Cluster"), namespace: setting("Namespace"), partition: setting("Partition") };
}
