/** A service's health checks. The catalog only stores them; something like consul-esm runs them. */

import { fromApi } from "../../model/api.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import type { Ownership } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { Scope } from "../client/scope.ts";
import { type ApiCheck, caseless, nameOnNode, notEmpty } from "./api.ts";

const summary = {
  checkId: f.string("The check's ID, which must be unique on its node.").required().validate(notEmpty),
  name: f.string("The check's name.").required(),
  notes: f.string("Text for people."),
  status: f
    .string("The status to set. When left out, a new check is `critical` and then follows whatever runs it.")
    .computed(),
};

const header = {
  name: f.string("The header's name.").required(),
  values: f.stringList("The header's values.").required(),
};

/** A check that was made by hand may have no timing, and Consul refuses an empty duration. */
const timing = (description: string) =>
  f
    .duration(description)
    .required()
    .convert<string | undefined>({ toApi: (text) => text || undefined });

const definition = {
  interval: timing("How often it runs."),
  timeout: timing("How long one run may take."),
  deregisterCriticalServiceAfter: f
    .duration("How long it may stay critical before the service is removed; `0s` is for ever.")
    .default("30s"),
  tcp: f.string("A `host:port` to connect to."),
  http: f.string("A URL to request."),
  method: f.string("The HTTP method.").default("GET"),
  headers: f
    .objectSet("The HTTP request's headers.", header)
    .api("Header")
    .meaning(byName)
    .convert({
      toApi: byName,
      fromApi: (headers) => Object.entries(headers).map(([name, values]) => ({ name, values })),
    }),
  body: f.string("The HTTP request's body.").addition(),
  grpc: f.string("A gRPC health endpoint to ask, as `host:port` or `host:port/service`.").addition(),
  grpcUseTls: f.boolean("Uses TLS for `grpc`.").addition(),
  tlsServerName: f.string("The name to expect in the target's certificate.").addition(),
  tlsSkipVerify: f.boolean("Accepts any certificate from the target.").default(false),
};

function byName(headers: Values<typeof header>[]): Record<string, string[]> {
  const groups = Map.groupBy(headers, ({ name }) => name);
  return Object.fromEntries(Array.from(groups, ([name, group]) => [name, group.flatMap(({ values }) => values)]));
}

const fields = { ...summary, ...definition };
export type Check = Values<typeof fields>;

export const checks = f
  .set(
    "The service's health checks.",
    f
      .object("A health check.", fields)
      .validate(({ tcp, http, grpc }) =>
        [tcp, http, grpc].filter(Boolean).length > 1 ? "can have only one of tcp, http and grpc" : undefined,
      ),
  )
  .keyedBy(({ checkId }) => checkId)
  .validate((all) =>
    new Set(all.map(({ checkId }) => caseless(checkId))).size < all.length ? "has the same checkId twice" : undefined,
  );

export const checkFromApi = (check: ApiCheck): Check => ({
  ...fromApi(summary, check),
  // Consul leaves out a zero, which must not read as the default.
  ...fromApi(definition, { DeregisterCriticalServiceAfter: "0s", ...check.Definition }),
});

/** Registering resets a check, so its status and output are sent back, with any settings that have no field here. */
export function checkToApi(check: Check, recorded: Check | undefined, live: ApiCheck | undefined) {
  const keepsStatus = live && (!check.status || check.status === recorded?.status);
  return {
    ...toApiOver(
      summary,
      check,
      live,
      /^(Output|Service(Name|Tags)|Type|Interval|Timeout|Namespace|Partition|PeerName)$/,
    ),
    ...(keepsStatus && { Status: live.Status, Output: live.Output }),
    Definition: toApiOver(definition, check, live?.Definition),
  };
}

const UNIQUE = "Check IDs are unique on a node, so give this one another checkId.";

/** Consul moves a check to whichever service registers its ID last, so the checks of the whole node are compared. */
export function planChecks(
  service: Scope & { node: string; serviceId: string; checks?: { checkId: string }[] },
  recorded: { checkId: string }[] | undefined,
  onNode: ApiCheck[],
  ownership: Ownership,
) {
  const { node, serviceId, checks } = service;
  const keysOf = (listed: { checkId: string }[] = []) => new Set(listed.map(({ checkId }) => caseless(checkId)));
  const [wanted, live] = [keysOf(checks), new Map(onNode.map((check) => [caseless(check.CheckID), check]))];
  const ofNode = onNode.find(({ CheckID, ServiceID }) => !ServiceID && wanted.has(caseless(CheckID)));
  if (ofNode) throw new Error(`node "${node}" itself has a check "${ofNode.CheckID}". ${UNIQUE}`);
  const isOnService = (id: string) => caseless(live.get(id)?.ServiceID ?? serviceId) === caseless(serviceId);
  return ownership.plan({
    recorded: new Set([...keysOf(recorded)].filter(isOnService)),
    wanted,
    live,
    namesOf: (id) => [nameOnNode(service, node, "check", id)],
    inspect: (id) => ({ isFree: isOnService(id) }),
    describe([id = ""]) {
      const { CheckID, ServiceID } = live.get(id) ?? {};
      const what = `the check "${CheckID}" in service "${ServiceID}" (check IDs are unique on a node)`;
      return { what, importId: `${node}/${ServiceID}` };
    },
    describeRival: (id) =>
      `another service of this stack on node "${node}" has a check "${checks?.find(({ checkId }) => caseless(checkId) === id)?.checkId}" too. ${UNIQUE}`,
  });
}
