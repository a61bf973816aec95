/** Consul chooses the IDs of these objects, so only what was there before tells a new one from a look-alike. */
import { namingObstacle } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { oncePerRun } from "../../http/per-run.ts";
import type { Log } from "../../model/context.ts";
import type { Bag } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { tenantOf } from "../client/scope.ts";
import type { ApiToken } from "./holders.ts";
import { type ApiObject, idIn } from "./objects.ts";

/** Learns something once in a run for each scope, however many resources are made there. */
function oncePerScope<T>(learn: (consul: ConsulClient) => Promise<T>) {
  const once = oncePerRun<T>();
  return (consul: ConsulClient) =>
    once(consul, `${consul.scope.datacenter}/${tenantOf(consul.scope)}`, () => learn(consul));
}

const idsAt = (list: string) =>
  oncePerScope(async (consul) => new Set((await consul.list<ApiObject>(list)).map(({ ID }) => ID)));

const takenIds = { policy: idsAt("/v1/acl/policies"), role: idsAt("/v1/acl/roles") };

/** Creates a policy or a role. After a lost reply, one of that name is ours if it is new and `isAsSent`. */
export async function createNamed(
  consul: ConsulClient,
  kind: keyof typeof takenIds,
  body: Bag,
  isAsSent: (found: ApiObject) => boolean,
): Promise<ApiObject> {
  const taken = await takenIds[kind](consul);
  const findByName = async () =>
    (await consul.inPrimary()).find<ApiObject>(path`/v1/acl/${kind}/name/${String(body.Name)}`);
  const lookUp = async () => {
    const found = await findByName();
    return found && !taken.has(found.ID) && isAsSent(found) ? found : undefined;
  };
  const created = await consul
    .put<ApiObject>(`/v1/acl/${kind}`, body, { lookUp })
    .catch(namingObstacle(/already exists/, () => findByName().then((found) => found && idIn(consul.scope, found.ID))));
  taken.add(created.ID);
  return created;
}

/** The tokens from before this run, by description and newest first. Those that logins made are left out. */
export const earlierTokens = oncePerScope(async (consul) => {
  const tokens = (await consul.list<ApiToken>("/v1/acl/tokens")).filter(({ AuthMethod }) => !AuthMethod);
  tokens.sort((a, b) => Number(b.CreateIndex) - Number(a.CreateIndex));
  return Map.groupBy(tokens, ({ Description = "" }) => Description);
});

/** A twin may be what a killed run left, or another resource's. Only a person can tell. */
export function warnOfTwin(consul: ConsulClient, kind: "token" | "binding-rule", id: string, log: Log): void {
  log.warn(
    `An identical ${kind.replace("-", " ")} was already there, with the ID ${idIn(consul.scope, id)}. ` +
      "If an interrupted run left it and no stack manages it, bring it in with `pulumi import`, " +
      `or remove it with \`consul acl ${kind} delete -id ${id}\`.`,
  );
}
