/** A check's ID is unique on its node, and Consul moves the check to whichever service registers that ID last. */

import { perRun } from "../../http/per-run.ts";
import type { Context } from "../../model/context.ts";
import type { Ownership } from "../../model/ownership.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import { type ApiCheck, caseless, nameOnNode } from "./api.ts";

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
    const key = `${scope.datacenter} ${nameOnNode(scope, node, "check", checkId)}`;
    const owner = owners.get(key);
    if (owner && owner.urn !== urn && caseless(owner.serviceId) !== caseless(serviceId)) {
      return `service "${owner.serviceId}" on node "${node}" has a check "${checkId}" too. ${ADVICE}`;
    }
    owners.set(key, { urn, serviceId });
    return [];
  });
}

/** Refuses to take checks away from the node itself, or from a service that this run is not giving up. */
export async function takeChecks(scope: Scope, checks: ApiCheck[], ownership: Ownership): Promise<void> {
  const ofNode = checks.find(({ ServiceID }) => !ServiceID);
  if (ofNode) throw new Error(`node "${ofNode.Node}" itself has a check "${ofNode.CheckID}". ${ADVICE}`);
  await ownership.take(
    checks.map((check) => ({ ...check, names: [nameOnNode(scope, check.Node, "check", check.CheckID)] })),
    ([check]) => ({
      what: `the check "${check?.CheckID}" in service "${check?.ServiceID}" (check IDs are unique on a node)`,
      importId: `${check?.Node}/${check?.ServiceID}`,
    }),
  );
}
