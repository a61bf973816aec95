import { createOnce, createWithoutUniqueName, idOf } from "../../http/create.ts";
import { ignoring } from "../../http/errors.ts";
import { path, withoutSlash } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { type Bag, contains } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";

/** What a token without `acl:write` reads in place of the stored token. */
const HIDDEN = "<hidden>";

const inputs = {
  name: f.name('The name to run it by. For a template it is a prefix, and `""` matches every name.').keepsZero(),
  service: f.string("The service to look up.").required().api("Service.Service"),
  tags: f.stringSet("Tags that an instance must have or, after `!`, must not have.").api("Service.Tags"),
  nodeMeta: f.stringMap("Metadata that an instance's node must have.").api("Service.NodeMeta"),
  serviceMeta: f.stringMap("Metadata that an instance must have.").api("Service.ServiceMeta"),
  onlyPassing: f.boolean("Leaves out instances with warnings, as well as critical ones.").api("Service.OnlyPassing"),
  ignoreCheckIds: f.stringList("Checks that do not count towards health.").api("Service.IgnoreCheckIDs"),
  connect: f.boolean("Gives only instances that take mesh connections.").api("Service.Connect"),
  near: f.string("Sorts by distance from this node, from `_agent` or from `_ip`.").api("Service.Near"),
  failover: f
    .object("Where to look when no local instance is healthy.", {
      nearestN: f.integer("How many of the nearest datacenters to try."),
      datacenters: f.stringList("Datacenters to try after those, in order."),
      targets: f.objectList("Peers and datacenters to try in order, instead of the other two settings.", {
        peer: f.string("A peer's name."),
        datacenter: f.string("A datacenter's name."),
      }),
    })
    .api("Service.Failover"),
  dns: f.object("How it is served over DNS.", { ttl: f.duration("How long an answer may be cached.") }),
  template: f.object("Makes it answer for every name that starts with its own.", {
    type: f.string("The kind of template, which is `name_prefix_match`.").required(),
    regexp: f.string("An expression on the whole name, whose groups `${match(N)}` gives.").required(),
    removeEmptyTags: f.boolean("Drops tags that are empty once filled in."),
  }),
  session: f.string("A session whose end removes the query."),
  storedToken: f
    .string("An ACL token that the query runs with, instead of the caller's.")
    .secret()
    .api("Token")
    .validate((text) =>
      text === HIDDEN ? "is the placeholder that Consul shows for a token, not a token" : undefined,
    ),
  datacenter,
  token,
};

interface ApiQuery {
  ID: string;
  Name: string;
  Token: string;
  Service: Bag;
}

/** Consul 1.7 sends no index with its 404. */
const find = async (consul: ConsulClient, id: string) =>
  (await consul.find<ApiQuery[]>(path`/v1/query/${withoutSlash(id)}`).catch(ignoring(/Query not found$/)))?.[0];

const listQueries = async (consul: ConsulClient) => (await consul.get<ApiQuery[] | null>("/v1/query")) ?? [];

function toState(query: ApiQuery, knownToken: string | undefined) {
  const { failover, dns, template, ...rest } = fromApi(inputs, query);
  const ifSet = <T>(block: T) =>
    contains(block, (value) => typeof value !== "object" && Boolean(value)) ? block : undefined;
  const storedToken = query.Token === HIDDEN ? knownToken : query.Token;
  return { ...rest, failover: ifSet(failover), dns: ifSet(dns), template: ifSet(template), storedToken };
}

export const preparedQuery = defineResource({
  name: "PreparedQuery",
  description: "A stored service look-up, with filters and failover, that can be run over HTTP or DNS.",
  example: { name: "ledger", service: "ledger", onlyPassing: true, failover: { nearestN: 2 } },
  importId: "<query ID>",
  inputs,

  identity: {
    owns: ({ name }) => (name ? `query ${name.toLowerCase()}` : undefined),
    async find(query, { client }) {
      const queries = query.name ? await listQueries(client.in(query)) : [];
      const found = queries.find(({ Name }) => Name.toLowerCase() === query.name.toLowerCase());
      return found && { ...toState(found, undefined), id: found.ID };
    },
  },

  create(query, context) {
    const consul = context.client.in(query);
    const list = async () =>
      (await listQueries(consul)).map(({ ID, Name, Service }) => ({ id: ID, traits: [Name, Service.Service] }));
    const duplicates = { scope: `queries of ${consul.scope.datacenter}`, list, traits: [query.name, query.service] };
    const request = {
      method: "POST",
      path: "/v1/query",
      body: toApi(inputs, query),
      taken: /aliases an existing/,
    } as const;
    return createWithoutUniqueName(context, duplicates, (lookUp) =>
      createOnce(consul, { ...request, lookUp, stateOf: idOf }),
    );
  },
  async update(query, old, { client }) {
    const consul = client.in(query);
    const live = await find(consul, old.id);
    if (!query.storedToken && !old.storedToken && live?.Token === HIDDEN) {
      throw new Error("it has a stored token that this token may not read, and would lose it. Give storedToken.");
    }
    await consul.put(path`/v1/query/${old.id}`, toApiOver(inputs, query, live));
  },
  async read(known, context) {
    const live = await inRecordedScope(known, context, (consul) => find(consul, known.id));
    return live && toState(live, known.storedToken === HIDDEN ? context.declared?.storedToken : known.storedToken);
  },
  delete: (old, context) =>
    inRecordedScope(old, context, (consul) =>
      consul.delete(path`/v1/query/${old.id}`).catch(ignoring(/non-existent prepared query/)),
    ),
  list: async (_, { client }) =>
    (await client.list<ApiQuery>("/v1/query")).map(({ ID, Name }) => ({ id: ID, name: Name || ID })),
});
