/** The drivers and host volumes that a job needs and no node has. */
import { oncePerRun } from "../../../http/per-run.ts";
import { closestName } from "../../../model/suggest.ts";
import type { PlacementFailure } from "../api.ts";
import { DRIVER_NAMES } from "../spec/drivers/index.ts";
import { type CheckContext, skipIfRefused } from "./cluster.ts";
import { type Finding, finding, listed } from "./finding.ts";
import { hostVolumeName } from "./names.ts";
import type { Part } from "./part.ts";
import { mayBe } from "./run.ts";
import type { Task } from "./tasks.ts";

interface NodeStub {
  Status: string;
  Drivers?: Record<string, { Detected: boolean }> | null;
  HostVolumes?: Record<string, unknown> | null;
}

const askOnce = oncePerRun<{ drivers: string[]; volumes: string[] | undefined } | undefined>();

/** The drivers and volumes that any node has, or `undefined` while there is no node, which the plan reports already. */
const onNodes = ({ handle }: CheckContext) =>
  askOnce(handle.client, handle.address.region ?? "", async () => {
    const all = await handle.client.list<NodeStub>("/v1/nodes", handle.options()).catch(skipIfRefused);
    const nodes = all?.filter(({ Status }) => Status !== "down") ?? [];
    if (nodes.length === 0) return undefined;
    const drivers = nodes.flatMap(({ Drivers }) => Object.entries(Drivers ?? {}).filter(([, one]) => one.Detected));
    const volumes = nodes.flatMap(({ HostVolumes }) => Object.keys(HostVolumes ?? {}));
    return {
      drivers: [...new Set(drivers.map(([name]) => name))],
      // An older server leaves host volumes out of its list of nodes.
      volumes: nodes.every((node) => "HostVolumes" in node) ? [...new Set(volumes)] : undefined,
    };
  });

export async function checkDrivers(tasks: readonly Task[], checkContext: CheckContext): Promise<Finding[]> {
  const present = (await onNodes(checkContext))?.drivers;
  if (!present) return [];
  const missing = tasks.filter(({ driver }) => driver && !present.includes(driver));
  // One finding for each driver is enough.
  return [...Map.groupBy(missing, ({ driver }) => driver)].flatMap(([driver, [first]]) => {
    const message = `no node has the driver "${driver}" (they have ${listed(present)})`;
    const suggestion = closestName(driver, [...present, ...DRIVER_NAMES]);
    return first ? finding("warning", first.block.get("Driver"), message, { suggestion }) : [];
  });
}

/** A group's volumes of one type. With `per_alloc`, the first allocation's stands for all. */
const volumesOf = (group: Part, type: "host" | "csi") =>
  group
    .get("Volumes")
    .entries.map(([, volume]) => volume)
    .filter((volume) => (volume.get("Type").text || "host") === type)
    .map((volume) => ({ volume, source: volume.get("Source").text + (volume.get("PerAlloc").isSet ? "[0]" : "") }));

function isCreatedInRun(type: "host" | "csi", source: string, { handle, run }: CheckContext): Promise<boolean> {
  const { namespace } = handle.address;
  const [types, prefix, name] =
    type === "host"
      ? [
          ["DynamicHostVolume", "DynamicHostVolumeRegistration"],
          "host volume named ",
          hostVolumeName(namespace, source),
        ]
      : [
          ["CsiVolume", "CsiVolumeRegistration", "ExternalVolume", "Volume"],
          "CSI volume ",
          `CSI volume ${source}@${namespace}`,
        ];
  return run.mayMake(types, prefix, (other) => mayBe(other, name));
}

export async function checkHostVolumes(group: Part, checkContext: CheckContext): Promise<Finding[]> {
  const present = (await onNodes(checkContext))?.volumes;
  const findings: Finding[] = [];
  for (const { volume, source } of volumesOf(group, "host")) {
    if (!present || present.includes(source) || (await isCreatedInRun("host", source, checkContext))) continue;
    const message = `no node has the host volume "${source}", and this run does not make it`;
    const made = checkContext.run
      .names("host volume named ")
      .map((name) => name.replace(/^host volume named |@[^@]*$/g, ""));
    findings.push(finding("warning", volume, message, { suggestion: closestName(source, [...present, ...made]) }));
  }
  return findings;
}

/** Whether the plan finds no node for a group because it needs a volume that this run has yet to create. */
export async function awaitsVolume(
  group: Part,
  failure: PlacementFailure,
  checkContext: CheckContext,
): Promise<boolean> {
  const reasons = Object.keys(failure.ConstraintFiltered ?? {});
  const lacksHostVolume = reasons.includes("missing compatible host volumes");
  const present = (lacksHostVolume && (await onNodes(checkContext))?.volumes) || [];
  const isMissing = {
    host: (source: string) => lacksHostVolume && !present.includes(source),
    csi: (source: string) => reasons.includes(`missing CSI Volume ${source}`),
  };
  for (const type of ["host", "csi"] as const) {
    for (const { source } of volumesOf(group, type)) {
      if (isMissing[type](source) && (await isCreatedInRun(type, source, checkContext))) return true;
    }
  }
  return false;
}
