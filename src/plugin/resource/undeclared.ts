import { graftAll, type Path } from "../../model/path.ts";
import { mayBeSetByOthers, undeclaredPaths } from "../../model/undeclared.ts";
import { asBag, type Bag } from "../../model/value.ts";
import { readQuietly } from "../ownership/existing.ts";
import type { ResourceCall } from "./call.ts";

/**
 * The inputs of an update, with the values that others have set where the program gives none. No preview has shown
 * them, so the update must not erase them. `found` is the live object, if it has just been read.
 */
export async function withUndeclared(
  call: ResourceCall,
  inputs: Bag,
  given: Bag,
  found: Bag | undefined,
): Promise<{ inputs: Bag; paths: Path[] }> {
  const { resource, old } = call;
  const writesWhole = !resource.editsInPlace && (resource.write ?? resource.update);
  if (!writesWhole || !Object.values(resource.inputs).some(mayBeSetByOthers)) return { inputs, paths: [] };
  const live = found ?? (await readQuietly(call)) ?? {};
  const paths = undeclaredPaths(resource.inputs, { given, wanted: inputs, recorded: old, live });
  return { inputs: asBag(graftAll(inputs, live, paths)), paths };
}
