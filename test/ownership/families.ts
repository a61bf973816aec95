/** Kinds of object for the random histories. Each is a text under a name, which several resource types can own. */
import type { Bag } from "../../src/model/value.ts";
import type { Agent } from "../support/agents.ts";
import { fetchStored } from "../support/lifecycle.ts";
import { idleJob } from "../switching/rows.ts";

export interface Stored {
  /** Differs for an object that is made again. */
  id: unknown;
  text: string;
}

export interface Family {
  title: string;
  product: "nomad" | "consul";
  types: Record<string, (name: string, text: string) => Bag>;
  /** The types whose objects have no create index of their own. */
  parts?: string[];
  /** The object says which stack wrote it, so what a killed run left is still that stack's. */
  isStamped?: boolean;
  read(agent: Agent, name: string): Promise<Stored | undefined>;
  make(agent: Agent, name: string, text: string): Promise<unknown>;
  remove(agent: Agent, name: string, id: unknown): Promise<unknown>;
}

/** An object with one URL. */
function at(url: (name: string) => string, textOf: (stored: Bag) => unknown, absent?: RegExp) {
  return {
    async read(agent: Agent, name: string) {
      const stored = [await fetchStored(agent, url(name), absent)].flat()[0];
      return stored && { id: stored.CreateIndex, text: String(textOf(stored)) };
    },
    remove: (agent: Agent, name: string) => agent.api("DELETE", url(name)),
  };
}

const rulesHcl = 'node { policy = "read" }';
const source = (description: string) => ({ Name: "web", Action: "deny", Description: description });
const job = (name: string, text: string) => idleJob(name, { Meta: { text } });
const address = (text: string) => `${text}.example`;

export const families: Family[] = [
  {
    title: "variable",
    product: "nomad",
    types: {
      Variable: (path, text) => ({ path, items: { key: text } }),
      VariableItem: (path, value) => ({ path, key: "key", value }),
    },
    parts: ["VariableItem"],
    ...at(
      (name) => `/v1/var/${name}`,
      ({ Items }) => Items.key,
    ),
    make: (agent, name, key) => agent.api("PUT", `/v1/var/${name}`, { Items: { key } }),
  },
  {
    title: "Nomad policy",
    product: "nomad",
    types: { AclPolicy: (name, description) => ({ name, description, rulesHcl }) },
    ...at(
      (name) => `/v1/acl/policy/${name}`,
      ({ Description }) => Description,
    ),
    make: (agent, Name, Description) =>
      agent.api("PUT", `/v1/acl/policy/${Name}`, { Name, Description, Rules: rulesHcl }),
  },
  {
    title: "namespace",
    product: "nomad",
    types: { Namespace: (name, description) => ({ name, description }) },
    ...at(
      (name) => `/v1/namespace/${name}`,
      ({ Description }) => Description,
    ),
    make: (agent, Name, Description) => agent.api("PUT", `/v1/namespace/${Name}`, { Name, Description }),
  },
  {
    title: "job",
    product: "nomad",
    types: { Job: (name, text) => ({ jobspec: JSON.stringify({ Job: job(name, text) }), json: true }) },
    isStamped: true,
    // A stopped job is anybody's to take.
    async read(agent, name) {
      const stored = await fetchStored(agent, `/v1/job/${name}`);
      return stored && !stored.Stop ? { id: stored.CreateIndex, text: stored.Meta.text } : undefined;
    },
    async make(agent, name, text) {
      await agent.api("DELETE", `/v1/job/${name}?purge=true`).catch(() => undefined);
      await agent.api("PUT", "/v1/jobs", { Job: job(name, text) });
    },
    remove: (agent, name) => agent.api("DELETE", `/v1/job/${name}?purge=true`),
  },
  {
    title: "key",
    product: "consul",
    types: {
      KeyPrefix: (name, key) => ({ pathPrefix: `${name}/`, subkeys: { key } }),
      Keys: (name, value) => ({ keys: [{ path: `${name}/key`, value, delete: true }] }),
    },
    ...at(
      (name) => `/v1/kv/${name}/key`,
      ({ Value }) => atob(Value),
    ),
    make: (agent, name, text) => agent.api("PUT", `/v1/kv/${name}/key`, text),
  },
  {
    title: "config entry",
    product: "consul",
    types: {
      ConfigEntryServiceResolver: (name, text) => ({ name, meta: { text } }),
      ConfigEntry: (name, text) => ({ kind: "service-resolver", name, configJson: JSON.stringify({ Meta: { text } }) }),
    },
    ...at(
      (name) => `/v1/config/service-resolver/${name}`,
      ({ Meta }) => Meta.text,
    ),
    make: (agent, Name, text) => agent.api("PUT", "/v1/config", { Kind: "service-resolver", Name, Meta: { text } }),
  },
  {
    title: "service intention",
    product: "consul",
    types: {
      ConfigEntryServiceIntentions: (name, description) => ({
        name,
        sources: [{ name: "web", action: "deny", description }],
      }),
      ServiceIntention: (destinationName, description) => ({
        sourceName: "web",
        destinationName,
        action: "deny",
        description,
      }),
    },
    parts: ["ServiceIntention"],
    ...at(
      (name) => `/v1/config/service-intentions/${name}`,
      ({ Sources }) => Sources[0].Description,
    ),
    make: (agent, Name, text) =>
      agent.api("PUT", "/v1/config", { Kind: "service-intentions", Name, Sources: [source(text)] }),
  },
  {
    title: "Consul policy",
    product: "consul",
    types: { AclPolicy: (name, description) => ({ name, description, rules: "" }) },
    async read(agent, name) {
      const stored = await fetchStored(agent, `/v1/acl/policy/name/${name}`, /ACL not found/);
      return stored && { id: stored.ID, text: stored.Description };
    },
    make: (agent, Name, Description) => agent.api("PUT", "/v1/acl/policy", { Name, Description }),
    remove: (agent, _, id) => agent.api("DELETE", `/v1/acl/policy/${id}`),
  },
  {
    title: "catalog node",
    product: "consul",
    types: {
      Node: (name, text) => ({ name, address: address(text) }),
      CatalogEntry: (node, text) => ({ node, address: address(text) }),
    },
    async read(agent, name) {
      const node = (await fetchStored(agent, `/v1/catalog/node/${name}`))?.Node;
      return node && { id: node.CreateIndex, text: node.Address.split(".")[0] };
    },
    make: (agent, Node, text) => agent.api("PUT", "/v1/catalog/register", { Node, Address: address(text) }),
    remove: (agent, Node) => agent.api("PUT", "/v1/catalog/deregister", { Node }),
  },
];
