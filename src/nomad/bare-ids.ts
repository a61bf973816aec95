/** The resource IDs of these types leave out the namespace. */
import { isUuid } from "../model/ownership.ts";
import type { BareIds } from "../model/package.ts";
import { isZero } from "../model/value.ts";
import type { NomadClient } from "./client/client.ts";

type Stub = { ID?: string; Path?: string; Namespace: string };

const inAnyNamespace =
  (path: string, type?: string): BareIds<NomadClient>[string] =>
  async (id, args, { client }) => {
    if (!isZero(args))
      return id.endsWith(`@${args.namespace || "default"}`) ? [] : [`${id}@${args.namespace || "default"}`];
    const stubs = await client.list<Stub>(path, { query: { namespace: "*", type, prefix: id } });
    return stubs.filter(({ ID, Path }) => (ID ?? Path) === id).map(({ Namespace }) => `${id}@${Namespace}`);
  };

const [jobs, csi] = [inAnyNamespace("/v1/jobs"), inAnyNamespace("/v1/volumes", "csi")];
/** Nomad refuses a prefix that no UUID could have. */
const byUuid = (path: string, type?: string): BareIds<NomadClient>[string] => {
  const resolve = inAnyNamespace(path, type);
  return async (id, args, context) => (isUuid(id) ? resolve(id, args, context) : []);
};

export const bareIds: BareIds<NomadClient> = {
  Job: jobs,
  JobDispatch: jobs,
  JobPromotion: byUuid("/v1/deployments"),
  Variable: inAnyNamespace("/v1/vars"),
  VariableItem: async (id, { namespace, key }) =>
    namespace && !key && /^[^@]+\/[^/@]+$/.test(id) ? [id.replace(/\/[^/]+$/, (item) => `@${namespace}${item}`)] : [],
  CsiVolume: csi,
  CsiVolumeRegistration: csi,
  ExternalVolume: csi,
  Volume: csi,
  DynamicHostVolume: byUuid("/v1/volumes", "host"),
  DynamicHostVolumeRegistration: byUuid("/v1/volumes", "host"),
};
