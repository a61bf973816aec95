/** Kinds of object for the random histories. Each is a text under a name, which several resource types can own. */
import { hash } from "node:crypto";
import type { Bag } from "../../src/model/value.ts";
import { pack, variable, write } from "../nomad/packs/packs.ts";
import type { Agent } from "../support/agents.ts";
import { idleJob } from "../switching/rows.ts";

export interface Stored {
  name: string;
  /** Differs for an object that is made again. */
  id: unknown;
  text: string;
  /** A job's version. */
  version?: number;
}

export interface Family {
  title: string;
  product: "nomad" | "consul";
  types: Record<string, (name: string, text: string) => Bag>;
  importIds: Record<string, (stored: Stored) => string>;
  /** The object says which stack wrote it. */
  isJob?: true;
  /** A resource knows its object by the ID, whatever it is called by now. */
  isKnownById?: true;
  /** A replacement cannot take the old object's place. */
  holdsData?: true;
  /** Whether a resource with these inputs leaves its object when it is deleted. */
  retains?(inputs: Bag): boolean;
  /** All of the agent's objects of this kind. */
  list(agent: Agent): Promise<Stored[]>;
  /** Makes the object, or overwrites the one that is given. */
  make(agent: Agent, name: string, text: string, over?: Stored): Promise<unknown>;
  remove(agent: Agent, name: string, id: unknown): Promise<unknown>;
}

const listing = (url: string, nameAndText: (stored: Bag) => unknown[]) => async (agent: Agent) => {
  const response = await agent.fetch("GET", url);
  // Consul answers 404 when there are no keys.
  const all: Bag[] = response.status === 404 ? [] : await response.json();
  return all.map((stored) => {
    const [name, text] = nameAndText(stored).map(String);
    return { name, text, id: stored.CreateIndex };
  });
};

const deleting = (url: (name: string) => string) => (agent: Agent, name: string) => agent.api("DELETE", url(name));
const byName = ({ name }: Stored) => name;

const rulesHcl = 'node { policy = "read" }';
const source = (description: string) => ({ Name: "web", Action: "deny", Description: description });
const address = (text: string) => `${text}.example`;
const accessorOf = (name: string) => hash("md5", name).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

/** A list of variables has no items, so each version of one is read once. */
const variableTexts = new Map<string, string>();

const packFolder = write(
  pack({
    "variables.hcl": variable("id", "type = string") + variable("text", "type = string"),
    "templates/idle.nomad.tpl": `job "[[ var "id" . ]]" {
      meta { text = "[[ var "text" . ]]" }
      group "app" {
        count = 0
        task "run" {
          driver = "raw_exec"
          config { command = "/bin/true" }
        }
      }
    }`,
  }),
);

function jobs(title: string, Type: string, moreTypes: Family["types"] = {}): Family {
  const job = (name: string, text: string) => idleJob(name, { Type, Meta: { text } });
  const remove = deleting((name) => `/v1/job/${name}?purge=true`);
  return {
    title,
    product: "nomad",
    types: { Job: (name, text) => ({ jobspec: JSON.stringify({ Job: job(name, text) }), json: true }), ...moreTypes },
    importIds: { Job: ({ name }) => `${name}@default` },
    isJob: true,
    async list(agent) {
      const all = await agent.api<Bag[]>("GET", "/v1/jobs?meta=true");
      // A stopped job is anybody's to take.
      return all
        .filter(({ Stop }) => !Stop)
        .map((each) => ({ name: each.ID, id: each.CreateIndex, text: each.Meta?.text, version: each.JobModifyIndex }));
    },
    async make(agent, name, text, over) {
      if (!over) await remove(agent, name).catch(() => undefined);
      await agent.api("PUT", "/v1/jobs", { Job: job(name, text) });
    },
    remove,
  };
}

export const families: Family[] = [
  {
    title: "variable",
    product: "nomad",
    types: {
      Variable: (path, text) => ({ path, items: { key: text } }),
      VariableItem: (path, value) => ({ path, key: "key", value }),
    },
    importIds: { Variable: ({ name }) => `${name}@default`, VariableItem: ({ name }) => `${name}@default/key` },
    async list(agent) {
      const all: Stored[] = [];
      for (const { Path, CreateIndex, ModifyTime } of await agent.api<Bag[]>("GET", "/v1/vars")) {
        const version = `${Path} ${ModifyTime}`;
        if (!variableTexts.has(version))
          variableTexts.set(version, (await agent.api<Bag>("GET", `/v1/var/${Path}`)).Items.key);
        all.push({ name: Path, id: CreateIndex, text: variableTexts.get(version) });
      }
      return all;
    },
    make: (agent, name, key) => agent.api("PUT", `/v1/var/${name}`, { Items: { key } }),
    remove: deleting((name) => `/v1/var/${name}`),
  },
  {
    title: "Nomad policy",
    product: "nomad",
    types: { AclPolicy: (name, description) => ({ name, description, rulesHcl }) },
    importIds: { AclPolicy: byName },
    list: listing("/v1/acl/policies", ({ Name, Description }) => [Name, Description]),
    make: (agent, Name, Description) =>
      agent.api("PUT", `/v1/acl/policy/${Name}`, { Name, Description, Rules: rulesHcl }),
    remove: deleting((name) => `/v1/acl/policy/${name}`),
  },
  {
    title: "namespace",
    product: "nomad",
    types: { Namespace: (name, description) => ({ name, description }) },
    importIds: { Namespace: byName },
    list: listing("/v1/namespaces", ({ Name, Description }) => [Name, Description]),
    make: (agent, Name, Description) => agent.api("PUT", `/v1/namespace/${Name}`, { Name, Description }),
    remove: deleting((name) => `/v1/namespace/${name}`),
  },
  jobs("job", "service"),
  jobs("batch job", "batch"),
  jobs("pack's job", "service", { Pack: (id, text) => ({ source: packFolder, vars: { id, text } }) }),
  {
    title: "key",
    product: "consul",
    types: {
      KeyPrefix: (name, key) => ({ pathPrefix: `${name}/`, subkeys: { key } }),
      Keys: (name, value) => ({ keys: [{ path: `${name}/key`, value, delete: true }] }),
    },
    importIds: { KeyPrefix: ({ name }) => `${name}/`, Keys: ({ name }) => `${name}/key` },
    // An import does not set `delete`.
    retains: ({ keys }) => keys !== undefined && !keys[0].delete,
    list: listing("/v1/kv/?recurse", ({ Key, Value }) => [Key.replace(/\/key$/, ""), atob(Value ?? "")]),
    make: (agent, name, text) => agent.api("PUT", `/v1/kv/${name}/key`, text),
    remove: deleting((name) => `/v1/kv/${name}/key`),
  },
  {
    title: "config entry",
    product: "consul",
    types: {
      ConfigEntryServiceResolver: (name, text) => ({ name, meta: { text } }),
      ConfigEntry: (name, text) => ({ kind: "service-resolver", name, configJson: JSON.stringify({ Meta: { text } }) }),
    },
    importIds: { ConfigEntryServiceResolver: byName, ConfigEntry: ({ name }) => `service-resolver/${name}` },
    list: listing("/v1/config/service-resolver", ({ Name, Meta }) => [Name, Meta?.text]),
    make: (agent, Name, text) => agent.api("PUT", "/v1/config", { Kind: "service-resolver", Name, Meta: { text } }),
    remove: deleting((name) => `/v1/config/service-resolver/${name}`),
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
    importIds: { ConfigEntryServiceIntentions: byName, ServiceIntention: ({ name }) => `web/${name}` },
    list: listing("/v1/config/service-intentions", ({ Name, Sources }) => [Name, Sources[0].Description]),
    make: (agent, Name, text) =>
      agent.api("PUT", "/v1/config", { Kind: "service-intentions", Name, Sources: [source(text)] }),
    remove: deleting((name) => `/v1/config/service-intentions/${name}`),
  },
  {
    title: "Consul policy",
    product: "consul",
    types: { AclPolicy: (name, description) => ({ name, description, rules: "" }) },
    importIds: { AclPolicy: ({ id }) => String(id) },
    isKnownById: true,
    async list(agent) {
      const all = await agent.api<Bag[]>("GET", "/v1/acl/policies");
      return all.map(({ Name, ID, Description }) => ({ name: Name, id: ID, text: Description }));
    },
    make: (agent, Name, Description, over) =>
      agent.api("PUT", over ? `/v1/acl/policy/${over.id}` : "/v1/acl/policy", { Name, Description }),
    remove: (agent, _, id) => agent.api("DELETE", `/v1/acl/policy/${id}`),
  },
  {
    title: "Consul token",
    product: "consul",
    types: { AclToken: (name, text) => ({ accessorId: accessorOf(name), description: `${name} ${text}` }) },
    importIds: { AclToken: ({ name }) => accessorOf(name) },
    holdsData: true,
    list: listing("/v1/acl/tokens", ({ Description }) => Description.split(" ")),
    make: (agent, name, text, over) =>
      agent.api("PUT", over ? `/v1/acl/token/${accessorOf(name)}` : "/v1/acl/token", {
        AccessorID: accessorOf(name),
        Description: `${name} ${text}`,
      }),
    remove: deleting((name) => `/v1/acl/token/${accessorOf(name)}`),
  },
  {
    title: "catalog node",
    product: "consul",
    types: {
      Node: (name, text) => ({ name, address: address(text) }),
      CatalogEntry: (node, text) => ({ node, address: address(text) }),
    },
    importIds: { Node: byName, CatalogEntry: byName },
    list: listing("/v1/catalog/nodes", ({ Node, Address }) => [Node, Address.split(".")[0]]),
    make: (agent, Node, text) => agent.api("PUT", "/v1/catalog/register", { Node, Address: address(text) }),
    remove: (agent, Node) => agent.api("PUT", "/v1/catalog/deregister", { Node }),
  },
];
