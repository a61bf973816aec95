/** A check's ID is unique on its node, and Consul moves the check to whichever service registers that ID last. */

import { perRun } from "../../http/per-run.ts";
import type { Context, Log } from "../../model/context.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import { type ApiCheck, caseless, nodeIdentity } from "./api.ts";

const ADVICE = "Check IDs are unique on a node, so give this one another checkId.";

const declaredChecks = perRun(() => new Map<string, { urn: string; serviceId: string }>());

/** Records a service's checks, and gives a problem for each that another service of the program has too. */
export function declareChecks(
  { node, checks = [], ...given }: Scope & { node: string; checks?: { checkId: string }[] },
  serviceId: string,
  { client, urn }: Context<ConsulClient> & { urn: string },
): string[] {
  const { scope } = client.in(given);
  const owners = declaredChecks(client);
  return checks.flatMap(({ checkId }) => {
    const key = `${nodeIdentity(scope, node)} check ${scope.namespace || "default"}/${caseless(checkId)}`;
    const owner = owners.get(key);
    if (owner && owner.urn !== urn && caseless(owner.serviceId) !== caseless(serviceId)) {
      return `service "${owner.serviceId}" on node "${node}" has a check "${checkId}" too. ${ADVICE}`;
    }
    owners.set(key, { urn, serviceId });
    return [];
  });
}

/** A service that is no longer in the program may be this one's predecessor, so only the node's own are refused. */
export function guardTakeover({ CheckID, ServiceID, Node }: ApiCheck, log: Log): void {
  if (!ServiceID) throw new Error(`node "${Node}" itself has a check "${CheckID}". ${ADVICE}`);
  log.warn(`Check "${CheckID}" is taken away from service "${ServiceID}", because check IDs are unique on a node.`);
}
