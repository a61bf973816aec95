/** The drivers and volumes that a job needs and the cluster lacks. */
import { oncePerRun } from "../../../http/per-run.ts";
import { closestName } from "../../../model/suggest.ts";
import { DRIVER_NAMES } from "../spec/drivers/index.ts";
import { type Surroundings, skipIfRefused } from "./cluster.ts";
import { type Finding, finding, listed } from "./finding.ts";
import type { Task } from "./tasks.ts";

interface NodeStub {
  Status: string;
  Drivers?: Record<string, { Detected: boolean }> | null;
}

const askOnce = oncePerRun<string[] | undefined>();

/** The drivers that any node has. It is `undefined` while there is no node, which the plan says already. */
function driversOnNodes({ handle }: Surroundings): Promise<string[] | undefined> {
  return askOnce(handle.client, handle.address.region ?? "", async () => {
    const all = await handle.client.list<NodeStub>("/v1/nodes", handle.options()).catch(skipIfRefused);
    const nodes = all?.filter(({ Status }) => Status !== "down") ?? [];
    const drivers = nodes.flatMap(({ Drivers }) => Object.entries(Drivers ?? {}).filter(([, one]) => one.Detected));
    return nodes.length > 0 ? [...new Set(drivers.map(([name]) => name))] : undefined;
  });
}

export async function checkDrivers(tasks: readonly Task[], surroundings: Surroundings): Promise<Finding[]> {
  const present = await driversOnNodes(surroundings);
  if (!present) return [];
  const missing = tasks.filter(({ driver }) => driver && !present.includes(driver));
  // One finding for each driver is enough.
  return [...Map.groupBy(missing, ({ driver }) => driver)].flatMap(([driver, [first]]) => {
    const message = `no node has the driver "${driver}" (they have ${listed(present)})`;
    const suggestion = closestName(driver, [...present, ...DRIVER_NAMES]);
    return first ? finding("warning", first.block.get("Driver"), message, { suggestion }) : [];
  });
}
