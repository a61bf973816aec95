/** The fields and calls of dynamic host volumes, whether a plugin makes them or they are only registered. */

import { createOnce, createWithoutUniqueName } from "../../http/create.ts";
import { ignoring } from "../../http/errors.ts";
import { path, withoutSlash } from "../../http/path.ts";
import { oncePerRun } from "../../http/per-run.ts";
import { fromApi, toApi } from "../../model/api.ts";
import type { Context, ResourceContext, WriteContext } from "../../model/context.ts";
import { type Change, diff } from "../../model/diff.ts";
import type { Fields, Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { AlreadyExists } from "../../model/ownership.ts";
import { formatSize } from "../../model/size.ts";
import { withUnmodelled } from "../../model/unmodelled.ts";
import type { NomadClient } from "../client/client.ts";
import { splitNamespace } from "../client/namespaced.ts";
import { hostVolumeName } from "../jobs/check/names.ts";
import {
  atLeastOne,
  capability,
  inUseBy,
  passOnWarnings,
  refuse,
  STOP_ADVICE,
  STORAGE_MILLISECONDS,
  shrinking,
  unlessUnavailable,
  type Warned,
  withoutRounding,
} from "./shared.ts";

export const hostVolumeFields = {
  name: f.name("The name by which jobs ask for it. It is unique on its node."),
  namespace: f
    .string("The namespace that holds it. It cannot be changed.")
    .default("default")
    .refersTo("Namespace", "name"),
  pluginId: f.string("The host volume plugin that makes it, such as `mkdir`; empty for a registered volume."),
  nodeId: f.string("The node that it is on."),
  nodePool: f.string("The node pool of that node.").refersTo("NodePool", "name"),
  constraints: f.objectList("What a node must satisfy to be chosen. They cannot be changed.", {
    attribute: f.string("The node property, such as `${attr.kernel.name}`.").required().api("LTarget"),
    operator: f.string("How to compare it.").default("=").api("Operand"),
    value: f.string("What to compare it with.").api("RTarget"),
  }),
  capabilities: f
    .objectList("The ways in which jobs may use it.", capability)
    .required()
    .validate(atLeastOne)
    .api("RequestedCapabilities"),
  parameters: f.stringMap("Settings for the plugin."),
  hostPath: f.string("Its path on the node."),
  capacity: f.size("Its size, such as `10GiB`.").api("CapacityBytes"),
  capacityMin: f.size("The least size to ask the plugin for, such as `10GiB`.").api("RequestedCapacityMinBytes"),
  capacityMax: f.size("The greatest size to ask the plugin for.").api("RequestedCapacityMaxBytes"),
};

export const hostVolumeStatus = {
  capacityBytes: f.integer("Its size in bytes; zero if that is not known."),
  capacityMinBytes: f.integer("The least size that was asked for, in bytes.").api("RequestedCapacityMinBytes"),
  capacityMaxBytes: f.integer("The greatest size that was asked for, in bytes.").api("RequestedCapacityMaxBytes"),
  state: f.string("`pending`, `ready` or `unavailable`."),
};

interface ApiVolume {
  ID: string;
  Namespace: string;
  Name: string;
  PluginID: string;
  NodeID: string;
  NodePool: string;
  State: string;
  CapacityBytes: number;
  Allocations?: { ID: string }[];
}

interface ApiWritten extends Warned {
  Volume: ApiVolume;
}

type Volume = Values<typeof hostVolumeFields> & { policyOverride?: boolean };
type Address = { id: string; namespace: string };
type Old = Volume & Address & { capacityBytes?: number };
type VolumeWriteContext = WriteContext<NomadClient, unknown, Partial<ReturnType<typeof stateOf>>>;

const volumeUrl = (id: string) => path`/v1/volume/host/${withoutSlash(id)}`;

const findVolume = (client: NomadClient, { id, namespace }: Address) =>
  client.find<ApiVolume>(volumeUrl(id), { query: { namespace } });

/** Before 1.10, Nomad answers this list with an empty body. */
const hasHostVolumes = async (client: NomadClient, namespace: string) =>
  (await client.get<string>("/v1/volumes", { query: { type: "host", namespace, per_page: 1 }, text: true })) !== "";

const listVolumes = (client: NomadClient, namespace: string) =>
  client.list<ApiVolume>("/v1/volumes", { query: { type: "host", namespace } });

const stateOf = (volume: ApiVolume) => ({
  ...fromApi({ ...hostVolumeFields, ...hostVolumeStatus }, volume),
  id: volume.ID,
  capacity: formatSize(volume.CapacityBytes),
});

export async function readHostVolume(address: Address, { client }: Context<NomadClient>) {
  const volume = await findVolume(client, address);
  return volume && stateOf(volume);
}

const volumeName = (id: string) => `host volume ${id}`;

const earlierVolumes = oncePerRun<ApiVolume[]>();

/**
 * Without a node, Nomad would create an empty volume of the same name on another node. So a volume of this name is in
 * the way on any node, unless it belongs to another resource of this stack.
 */
async function findSameName(wanted: Volume, { client, ownership }: ResourceContext<NomadClient, unknown>) {
  const { name, namespace, nodeId, nodePool } = wanted;
  const list = async () => ((await hasHostVolumes(client, namespace)) ? listVolumes(client, namespace) : []);
  // A volume that this run has created may not be claimed yet.
  const stubs = await (nodeId ? list() : earlierVolumes(client, `${client.region} ${namespace}`, list));
  const named = stubs.filter(
    ({ Name, NodeID, NodePool }) => Name === name && (nodeId ? NodeID === nodeId : !nodePool || NodePool === nodePool),
  );
  if (!nodeId && named.length > 0) await ownership.awaitClaims();
  for (const { ID } of named.filter(({ ID }) => nodeId || !ownership.keeperOf(volumeName(ID)))) {
    const volume = await findVolume(client, { id: ID, namespace });
    if (volume) return stateOf(volume);
  }
  return undefined;
}

/** The handlers of the resource that has these inputs, and makes its volumes with this call. */
export function hostVolumeHandlers(verb: "create" | "register", inputs: Fields) {
  const endpoint = `/v1/volume/host/${verb}`;
  const changesOf = (wanted: Volume, old: Old) =>
    withoutRounding(diff(inputs, old, wanted), wanted, old).filter(({ path }) => path[0] !== "policyOverride");

  function refuseChanges(wanted: Volume, old: Old, live: ApiVolume | undefined) {
    const changed = new Set(changesOf(wanted, old).map(({ path }) => path[0]));
    const users = live?.Allocations ?? [];
    refuse([
      ...["namespace", "nodeId", "nodePool", "constraints"].map(
        (key) => changed.has(key) && `${key} cannot be changed`,
      ),
      shrinking(wanted, live?.CapacityBytes ?? old.capacityBytes ?? 0),
      changed.size > 0 && users.length > 0 && `it is ${inUseBy(users)}, which must stop first`,
    ]);
  }

  return {
    identity: {
      owns: ({ id }: { id?: string }) => id && volumeName(id),
      provides: ({ name, namespace }: Volume) => [hostVolumeName(namespace, name)],
      holdsData: verb === "create" || undefined,
      find: findSameName,
    },
    importIdOf: ({ id, namespace }: Address) => `${id}@${namespace}`,
    parseId: splitNamespace,
    // A name is unique only on its node, so a replacement on another one can be made before any data goes.
    diff: (wanted: Volume, old: Old, { changes }: { changes: Change[] }) => ({
      changes: withoutRounding(changes, wanted, old),
      deleteFirst: false,
    }),
    async preview(wanted: Volume, old: Old | undefined, { client }: Context<NomadClient>) {
      if (old) refuseChanges(wanted, old, await findVolume(client, old).catch(unlessUnavailable));
    },
    async create(wanted: Volume, context: VolumeWriteContext) {
      const { client } = context;
      const { name, namespace, nodeId } = wanted;
      if (!(await hasHostVolumes(client, namespace))) throw new Error("this needs Nomad 1.10 or newer");
      const list = async () => (await listVolumes(client, namespace)).map(({ ID, Name }) => ({ id: ID, traits: Name }));
      const duplicates = { scope: `host volumes of ${client.region} ${namespace}`, list, traits: name };
      const made = await createWithoutUniqueName(context, duplicates, (lookUp) =>
        createOnce<ApiWritten, { id: string }>(client, {
          path: endpoint,
          body: { Volume: toApi(inputs, wanted), PolicyOverride: wanted.policyOverride },
          query: { namespace },
          holdMilliseconds: STORAGE_MILLISECONDS,
          lookUp,
          stateOf: (reply) => written(reply, context),
          taken: /already exists|[1-9]\d* nodes had existing volume/,
        }),
      ).catch(async (error) => {
        const id =
          error instanceof AlreadyExists && !nodeId && (await list()).find(({ traits }) => traits === name)?.id;
        if (!id) throw error;
        throw new Error(
          `${error.message}\nGive nodeId and adopt, or use \`pulumi import\`, with the ID ${id}@${namespace}`,
        );
      });
      return whenReady({ namespace, ...made }, context);
    },
    async update(wanted: Volume, old: Old, context: VolumeWriteContext) {
      const { client } = context;
      const query = { namespace: old.namespace };
      const live = await client.get<ApiVolume>(volumeUrl(old.id), { query });
      refuseChanges(wanted, old, live);
      if (changesOf(wanted, old).length === 0) return whenReady(stateOf(live), context);
      const volume = withUnmodelled(
        { ...hostVolumeStatus, ...hostVolumeFields },
        toApi(inputs, wanted),
        live,
        /^Allocations$/,
      );
      const body = { Volume: { ...volume, ID: old.id }, PolicyOverride: wanted.policyOverride };
      const options = { query, holdMilliseconds: STORAGE_MILLISECONDS };
      return whenReady(written(await client.put<ApiWritten>(endpoint, body, options), context), context);
    },
    read: readHostVolume,
    delete({ id, namespace }: Address, { client }: Context<NomadClient>) {
      const retryWhile = { refusal: /in use by allocations/, seconds: 120, advice: STOP_ADVICE };
      const options = { query: { namespace }, retryWhile, holdMilliseconds: STORAGE_MILLISECONDS };
      return client.delete(volumeUrl(id), options).catch(ignoring(/no such volume/));
    },
    async list({ namespace }: { namespace: string }, { client }: Context<NomadClient>) {
      if (!(await hasHostVolumes(client, namespace))) return [];
      const volumes = await listVolumes(client, namespace);
      return volumes
        .filter(({ PluginID }) => (PluginID === "") === (verb === "register"))
        .map(({ ID, Namespace, Name }) => ({ id: `${ID}@${Namespace}`, name: Name }));
    },
  };
}

function written(reply: ApiWritten, { log }: VolumeWriteContext) {
  passOnWarnings(log, reply);
  return stateOf(reply.Volume);
}

/** Jobs can use a volume only once its node has reported it. */
async function whenReady(state: Address, { client, checkpoint, log }: VolumeWriteContext) {
  checkpoint(state);
  const versions = client.watch<ApiVolume>(volumeUrl(state.id), { query: { namespace: state.namespace } });
  while (true) {
    const { value: volume } = await versions.next();
    if (volume.State === "ready") return stateOf(volume);
    if (volume.State === "unavailable") throw new Error(`the volume is unavailable. Check node ${volume.NodeID}.`);
    log.status(`waiting for node ${volume.NodeID.slice(0, 8)} to report the volume`);
  }
}
