/** The calls that the four CSI resources share. */

import { ignoring } from "../../http/errors.ts";
import { path, withoutSlash } from "../../http/path.ts";
import { poller } from "../../http/poll.ts";
import type { RetryWhile } from "../../http/retry.ts";
import { fromApi } from "../../model/api.ts";
import type { Context, ResourceContext, WriteContext } from "../../model/context.ts";
import type { Change } from "../../model/diff.ts";
import type { Values } from "../../model/field.ts";
import { createIndexOf } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { NomadClient } from "../client/client.ts";
import { splitNamespace } from "../client/namespaced.ts";
import {
  type ApiCsiVolume,
  type CsiVolume,
  checkCsiSecrets,
  csiChanges,
  csiFields,
  isChanged,
  refuseCsiChanges,
  withWriteOnly,
} from "./csi-changes.ts";
import { capacityOutputs, type csiFilters, statusOutputs } from "./csi-fields.ts";
import {
  checkCapacityRange,
  inUseBy,
  passOnWarnings,
  STOP_ADVICE,
  STORAGE_MILLISECONDS,
  unlessUnavailable,
  type Warned,
} from "./shared.ts";

type Address = { id: string; namespace: string };
type Old = CsiVolume & Address;
type Calling = Context<NomadClient>;
type VolumeWriteContext = WriteContext<NomadClient, unknown, { __secretsUnknown?: boolean }> & { old: Old | undefined };

/** A plugin that the same run deploys needs time to start, and a busy one asks to be called again. */
const PLUGIN_NOT_READY =
  /no CSI plugin named|plugin has no controller|plugin missing|failed to find (clients|instance|any).*controller|no (healthy )?controllers|plugin .* not found|code = (Unavailable|Aborted|DeadlineExceeded)/;
const WHILE_PLUGIN_STARTS: RetryWhile = {
  refusal: PLUGIN_NOT_READY,
  seconds: 540,
  advice: "Check pluginId, and that the plugin's job is healthy.",
};
const PLUGIN_START_SECONDS = 120;
const RELEASE_SECONDS = 120;

/** The fields that Nomad derives from how jobs use a volume. */
const USE = /^(AccessMode|AttachmentMode|ReadAllocs|WriteAllocs|Allocations|ResourceExhausted)$/;

const volumeUrl = (id: string) => path`/v1/volume/csi/${withoutSlash(id)}`;

const storageName = (pluginId: string, externalId: string) => `CSI storage ${externalId} of ${pluginId}`;

const findVolume = (client: NomadClient, { id, namespace }: Address) =>
  client.find<ApiCsiVolume>(volumeUrl(id), { query: { namespace } });

async function read(known: Partial<CsiVolume> & Address, client: NomadClient, isImport = false) {
  const volume = await findVolume(client, known);
  if (!volume) return undefined;
  const { secrets, snapshotId, cloneId, __secretsUnknown, ...live } = fromApi(
    { ...csiFields, ...statusOutputs, ...capacityOutputs },
    volume,
  );
  // Nomad says only whether there are flags.
  if (live.mountOptions?.mountFlags?.length) live.mountOptions.mountFlags = known.mountOptions?.mountFlags;
  // Nomad does not even say whether there are secrets, so an import cannot know what an update would erase.
  return { ...live, createIndex: createIndexOf(volume), ...(isImport && { __secretsUnknown: true }) };
}

/** Both calls create the volume if Nomad has none with that ID, and update it otherwise. */
const writer = (suffix: "" | "/create") => async (wanted: CsiVolume, context: VolumeWriteContext) => {
  const { client, old, checkpoint, log } = context;
  const address = { id: wanted.volumeId, namespace: wanted.namespace };
  const live = old && (await findVolume(client, old));
  if (old) refuseCsiChanges(wanted, old, live);
  if (!old || !live || isChanged(wanted, old)) {
    const volume = toApiOver({ ...statusOutputs, ...capacityOutputs, ...csiFields }, withWriteOnly(wanted), live, USE);
    // Nomad 1.11.3 stores missing mount options as empty ones. It then takes their absence for a change, and refuses
    // that while the volume is in use.
    const body = { Volumes: [{ MountOptions: {}, ...volume }], PolicyOverride: wanted.policyOverride };
    const options = {
      query: { namespace: address.namespace },
      retryWhile: WHILE_PLUGIN_STARTS,
      holdMilliseconds: STORAGE_MILLISECONDS,
    };
    passOnWarnings(log, await client.put<Warned>(volumeUrl(address.id) + suffix, body, options));
    checkpoint({ __secretsUnknown: false });
  }
  return read({ ...wanted, ...address }, client);
};

const shared = {
  identity: {
    id: ({ volumeId }: CsiVolume) => volumeId,
    owns: ({ volumeId, namespace }: CsiVolume) => `CSI volume ${volumeId}@${namespace}`,
    // Two volumes can name the same storage.
    parts: ({ pluginId, externalId }: CsiVolume) => (externalId ? [storageName(pluginId, externalId)] : []),
  },
  importIdOf: ({ volumeId, namespace }: CsiVolume) => `${volumeId}@${namespace}`,
  parseId: splitNamespace,
  diff: (wanted: CsiVolume, old: Old, { changes }: { changes: Change[] }) => ({
    changes: csiChanges(changes, wanted, old),
  }),
  async preview(wanted: CsiVolume, old: Old | undefined, { client }: Calling) {
    if (old) refuseCsiChanges(wanted, old, await findVolume(client, old).catch(unlessUnavailable));
  },
  read: (known: Partial<CsiVolume> & Address, { client, isImport }: ResourceContext<NomadClient, unknown>) =>
    read(known, client, isImport),
};

/** The handlers of the resources whose storage the plugin creates and destroys. */
export const creationHandlers = {
  ...shared,
  identity: { ...shared.identity, holdsData: true as const },
  check: (volume: CsiVolume) => [
    ...checkCapacityRange(volume),
    ...checkCsiSecrets(volume),
    Boolean(volume.snapshotId && volume.cloneId) && "snapshotId and cloneId exclude each other",
  ],
  write: writer("/create"),
  async delete(old: Old, context: ResourceContext<NomadClient, unknown>) {
    const volume = await whenReleased(old, context);
    if (!volume) return;
    if (context.ownership.keeperOf(storageName(old.pluginId, volume.ExternalID))) {
      context.log.info("The storage stays, because another volume of this stack uses it.");
      return deregister(old, context);
    }
    const retryWhile = { ...WHILE_PLUGIN_STARTS, refusal: new RegExp(`in use|${PLUGIN_NOT_READY.source}`) };
    const options = { query: { namespace: old.namespace }, retryWhile, holdMilliseconds: STORAGE_MILLISECONDS };
    await context.client.delete(`${volumeUrl(old.id)}/delete`, options).catch(ignoring(/volume not found/));
  },
};

async function deregister({ id, namespace }: Address, { client }: Calling) {
  const retryWhile = { refusal: /in use/, seconds: RELEASE_SECONDS, advice: STOP_ADVICE };
  await client
    .delete(volumeUrl(id), { query: { namespace, force: true }, retryWhile })
    .catch(ignoring(/volume not found/));
}

/** The handlers of the resources that only register existing storage with Nomad. */
export const registrationHandlers = {
  ...shared,
  async write(wanted: CsiVolume, context: VolumeWriteContext) {
    if (!context.old) await whenPluginReported(wanted.pluginId, context);
    return writer("")(wanted, context);
  },
  async delete(old: Old & { deregisterOnDestroy: boolean }, context: Calling) {
    if (old.deregisterOnDestroy) await deregister(old, context);
  },
};

/** In Nomad 1.11.3, a volume that is registered before its plugin has named its provider can never be updated. */
async function whenPluginReported(pluginId: string, context: Calling): Promise<void> {
  const pause = poller(context, PLUGIN_START_SECONDS, WHILE_PLUGIN_STARTS.advice);
  const obstacle = `the CSI plugin "${pluginId}" has not started`;
  do {
    const plugin = await context.client
      .find<{ Provider: string }>(path`/v1/plugin/csi/${pluginId}`)
      .catch((error) => ignoring(403)(error) ?? ("hidden" as const));
    if (plugin === "hidden" || plugin?.Provider) return;
  } while (await pause(obstacle));
  context.log.warn(
    `Nomad may refuse every update of this volume, because ${obstacle}. If so, replace it; its data stays.`,
  );
}

/** Waits until no allocation claims the volume. Nomad 1.11.3 would destroy the storage before it finds it in use. */
async function whenReleased(address: Address, context: Calling) {
  const pause = poller(context, RELEASE_SECONDS, STOP_ADVICE);
  while (true) {
    const volume = await findVolume(context.client, address);
    if (!volume?.Allocations?.length) return volume;
    const obstacle = `the volume is still ${inUseBy(volume.Allocations)}`;
    if (!(await pause(obstacle))) throw new Error(`${obstacle}. ${STOP_ADVICE}`);
  }
}

/**
 * Nomad does not record who created a volume. It learns a size from the plugin both when it creates a volume and when
 * it expands a registered one, so a size proves a creation only while the volume is unmodified.
 */
const isMadeByNomad = ({ Capacity, CreateIndex, ModifyIndex }: ApiCsiVolume, bySize: boolean) =>
  Capacity > 0 && (bySize || CreateIndex === ModifyIndex);

/** A volume of doubtful origin counts as registered, because that type's delete leaves the storage. */
export const csiLister =
  (origin: "created" | "registered") =>
  async ({ namespace, bySize }: Values<typeof csiFilters>, { client }: Calling) => {
    const stubs = await client.list<ApiCsiVolume>("/v1/volumes", { query: { type: "csi", namespace } });
    const volumes = await Promise.all(
      stubs.map(({ ID, Namespace }) => findVolume(client, { id: ID, namespace: Namespace })),
    );
    return volumes
      .filter((volume) => volume !== undefined)
      .filter((volume) => isMadeByNomad(volume, bySize) === (origin === "created"))
      .map(({ ID, Namespace }) => ({ id: `${ID}@${Namespace}`, name: ID }));
  };
