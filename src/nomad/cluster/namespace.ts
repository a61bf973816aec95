import { ignoring, isRefusal } from "../../http/errors.ts";
import type { RetryWhile } from "../../http/retry.ts";
import type { Field } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { asBag, type Bag, mapValues } from "../../model/value.ts";
import { readBack } from "../client/replication.ts";
import { defineResource } from "../define.ts";
import { type ApiNamespace, keepingAccess, namespaceUrl, withoutQuota } from "./governance.ts";

export const access = (things: string) => ({
  default: f.string(`Which of the ${things} a job gets when it names none.`).computed(),
  alloweds: f
    .stringSet(`Patterns of the ${things} that jobs may use. An empty list is the same as none.`)
    .api("Allowed"),
  denieds: f.stringSet(`Patterns of the ${things} that jobs may not use.`).api("Denied"),
});

export const capabilities = {
  enabledTaskDrivers: f.stringList("If given, the only drivers allowed.").optional(),
  disabledTaskDrivers: f.stringList("Drivers that are forbidden.").optional(),
  enabledNetworkModes: f.stringList("If given, the only network modes allowed.").optional().since("1.9"),
  disabledNetworkModes: f.stringList("Network modes that are forbidden.").optional().since("1.9"),
};

export const namespaceFields = {
  description: f.string("What the namespace is for."),
  meta: f.stringMap("Free-form labels."),
  quota: f.string("The quota that limits it.").since("Enterprise").refersTo("QuoteSpecification", "name"),
  capabilities: f.object("The task drivers and network modes that its jobs may use.", capabilities),
  nodePoolConfig: f
    .object("The node pools that its jobs may use.", access("node pools"))
    .since("Enterprise")
    .computed()
    .api("NodePoolConfiguration"),
  vaultConfig: f
    .object("The Vault clusters that its jobs may use.", access("Vault clusters"))
    .since("Enterprise")
    .computed()
    .api("VaultConfiguration"),
  consulConfig: f
    .object("The Consul clusters that its jobs may use.", access("Consul clusters"))
    .since("Enterprise")
    .computed()
    .api("ConsulConfiguration"),
};

const claims = (which: string) =>
  f
    .stringMap(`Claims for ${which}. Values may interpolate the job and the node, as in \`\${job.id}\`.`)
    .whenGiven()
    .since("2.0.3")
    .addition();

const inputs = {
  name: f.name("The namespace's name.").replaces(),
  ...namespaceFields,
  requiredExtraClaims: claims("every workload identity in it"),
  optionalExtraClaims: claims("the workload identities that name them in `extraClaims`"),
};

const STILL_RUNNING: RetryWhile = {
  refusal: /non-terminal/,
  seconds: 120,
  advice: "Stop its jobs first, or make them depend on the namespace so that they go before it.",
};
/** The same run may be deleting the namespace's volumes and variables. */
const NOT_EMPTY: RetryWhile = {
  refusal: /has (volumes|variables)|contains at least one/,
  seconds: 30,
  advice: "Remove them first, or make them depend on the namespace so that they go before it.",
};

export const namespace = defineResource({
  name: "Namespace",
  description: "A namespace, which keeps jobs, variables and volumes apart from those of others.",
  example: { name: "shop", description: "The web shop", meta: { owner: "retail" } },
  importId: "<name>",
  importing: { isNamespace: true },
  inputs,

  identity: { id: ({ name }) => name, builtIn: ({ name }) => name === "default", isGlobal: true },

  async write(namespace, context) {
    const { client, old, declared } = context;
    const url = namespaceUrl(namespace.name);
    const live = old && (await client.find<Bag>(url));
    // Claims that the program has never given stay as they are.
    const managed = mapValues<Field, Field>(inputs, (field, key) =>
      field.traits.whenGiven && !(asBag(namespace)[key] ?? asBag(declared)[key]) ? undefined : field,
    );
    await client.put(url, keepingAccess(toApiOver(managed, namespace, live), live));
    return readBack(context, inputs, url, namespace);
  },
  read: async ({ id }, { client }) => fromStored(inputs, await client.find<object>(namespaceUrl(id))),
  async delete({ id }, { client }) {
    if (id === "default") {
      // The default namespace cannot be deleted, so it is reset to its first state.
      return client.put("/v1/namespace/default", { Name: id, Description: "Default shared namespace" });
    }
    const url = namespaceUrl(id);
    const live = await client.find<ApiNamespace>(url);
    const remove = (retryWhile: RetryWhile) =>
      client.delete(url, { retryWhile }).catch(ignoring(/namespace not found/i));
    await withoutQuota(client, live?.Quota ? [live] : [], () =>
      remove(STILL_RUNNING).catch((error) =>
        isRefusal(error, NOT_EMPTY.refusal) ? remove(NOT_EMPTY) : Promise.reject(error),
      ),
    );
  },
  async list(_, { client }) {
    const namespaces = await client.list<{ Name: string }>("/v1/namespaces");
    return namespaces.filter(({ Name }) => Name !== "default").map(({ Name }) => ({ id: Name, name: Name }));
  },
});
