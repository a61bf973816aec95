import { createHash, randomBytes } from "node:crypto";
import { asList, type Bag } from "../../model/value.ts";

export interface Naming {
  logicalName: string;
  seed: Uint8Array;
  /** The user's `autonaming` configuration, if any. */
  proposal?: { mode?: "propose" | "enforce" | "disable"; name?: string };
}

const SUFFIX_LENGTH = 7;
const LONGEST_NAME = 255;

/** `__defaults` lists the inputs that the program did not give, as in the bridged providers' state. */
export const hasGeneratedName = (inputs: Bag): boolean => asList(inputs.__defaults).includes("name");

/** The name for a resource whose program gives none, or what stands in the way of one. */
export function generateName(
  oldInputs: Bag,
  { logicalName, seed, proposal }: Naming,
): { name: unknown } | { problem: string } {
  // An import leaves no `__defaults` list, and its name must be kept too.
  const isReusable = oldInputs.__defaults === undefined || hasGeneratedName(oldInputs);
  if (oldInputs.name && isReusable) return { name: oldInputs.name };
  if (proposal?.mode === "disable") return { problem: "name is required, because automatic naming is turned off" };
  if (proposal?.name) return { name: proposal.name };

  const entropy = seed.length > 0 ? createHash("sha256").update(seed).digest() : randomBytes(SUFFIX_LENGTH);
  const name = `${logicalName}-${entropy.toString("hex").slice(0, SUFFIX_LENGTH)}`;
  if (name.length <= LONGEST_NAME) return { name };
  return { problem: `name is required, because a generated one would be longer than ${LONGEST_NAME} characters` };
}
