/** Which changes to a CSI volume are real, and which of them Nomad would refuse. */

import { fromApi } from "../../model/api.ts";
import { type Change, diff, isSame } from "../../model/diff.ts";
import type { Values } from "../../model/field.ts";
import { isZero } from "../../model/value.ts";
import { checkWriteOnly } from "../../model/write-only.ts";
import { commonInputs, context, creationInputs, externalId } from "./csi-fields.ts";
import { refuse, shrinking, withoutRounding } from "./shared.ts";

/** All that any of the resources sends. */
export const csiFields = { ...creationInputs, ...commonInputs, externalId, context };

export type CsiVolume = Values<typeof csiFields>;

export interface ApiCsiVolume {
  ID: string;
  Namespace: string;
  ExternalID: string;
  Capacity: number;
  /** These two fields are set while an allocation has the volume mounted. */
  AccessMode: string;
  AttachmentMode: string;
  CreateIndex: number;
  ModifyIndex: number;
  Allocations?: { ID: string }[] | null;
}

/** Ignores the removal of a field that Nomad keeps when it is left out, since every preview would propose it again. */
export function csiChanges(changes: Change[], wanted: CsiVolume, old: CsiVolume): Change[] {
  const isUnsized = !wanted.capacityMin && !wanted.capacityMax;
  const isKept: Record<string, boolean> = {
    parameters: isZero(wanted.parameters),
    context: isZero(wanted.context),
    externalId: !wanted.externalId,
    capacityMin: isUnsized,
    capacityMax: isUnsized,
  };
  return withoutRounding(changes, wanted, old).filter(({ path: [key = ""] }) => !isKept[key]);
}

/** These inputs only go into the state: the volume's origin after an import, and an option of the request. */
const NOT_WRITTEN: unknown[] = ["snapshotId", "cloneId", "policyOverride"];

export const isChanged = (wanted: CsiVolume, old: CsiVolume): boolean =>
  csiChanges(diff(csiFields, old, wanted), wanted, old).some(({ path }) => !NOT_WRITTEN.includes(path[0]));

export const checkCsiSecrets = (volume: CsiVolume) => [
  ...checkWriteOnly("secrets", volume),
  ...checkWriteOnly("mountFlags", volume.mountOptions),
];

/** The volume to send. Every write replaces the secrets and flags, so the write-only ones go with each. */
export function withWriteOnly(wanted: CsiVolume): CsiVolume {
  const volume = structuredClone(wanted);
  if (volume.secretsWo) volume.secrets = volume.secretsWo;
  if (volume.mountOptions?.mountFlagsWo?.length) volume.mountOptions.mountFlags = volume.mountOptions.mountFlagsWo;
  return volume;
}

export function refuseCsiChanges(
  wanted: CsiVolume,
  old: CsiVolume & { __secretsUnknown?: boolean },
  volume: ApiCsiVolume | undefined,
): void {
  const live = fromApi(csiFields, volume) ?? old;
  const isFixed = (key: "name" | "parameters" | "snapshotId" | "cloneId") =>
    !isZero(wanted[key]) && !isSame(csiFields[key], live[key], wanted[key]) && `${key} cannot be changed`;
  const [flags, oldFlags] = [wanted.mountOptions?.mountFlags, old.mountOptions?.mountFlags];
  const isWriteOnly = Boolean(wanted.mountOptions?.mountFlagsWoVersion);
  const hasUnknownFlags =
    !isZero(live.mountOptions?.mountFlags) && isZero(oldFlags) && !old.mountOptions?.mountFlagsWoVersion;
  // Flags that an import could not learn are taken to be the ones that the program gives.
  const mounted = hasUnknownFlags ? { ...wanted.mountOptions, fsType: old.mountOptions?.fsType } : old.mountOptions;
  const isMountedAs = ({ accessMode, attachmentMode }: { accessMode: string; attachmentMode: string }) =>
    accessMode === volume?.AccessMode && attachmentMode === volume.AttachmentMode;
  const isInUse = !isZero(volume?.Allocations);
  refuse([
    ...(["name", "parameters", "snapshotId", "cloneId"] as const).map(isFixed),
    shrinking(wanted, volume?.Capacity ?? 0),
    isInUse &&
      volume?.AccessMode &&
      wanted.capabilities?.some(isMountedAs) === false &&
      `the capability ${volume.AccessMode} cannot be removed while it is in use`,
    isInUse &&
      !isSame(csiFields.mountOptions, mounted, wanted.mountOptions) &&
      "mountOptions cannot be changed while it is in use",
  ]);
  if (old.__secretsUnknown && withWriteOnly(wanted).secrets === undefined && isChanged(wanted, old)) {
    throw new Error(
      "Nomad does not reveal the secrets of an imported volume, and this update would erase them. Set secrets to them, or to {} if there are none.",
    );
  }
  if (flags?.includes("[REDACTED]") || (hasUnknownFlags && flags === undefined && !isWriteOnly)) {
    throw new Error(
      "Nomad has mount flags that it does not reveal, and this update would erase them. Set mountOptions.mountFlags to those flags, or to [] to erase them.",
    );
  }
}
