/** A token, a role or a namespace has links of its own, and links that attachments manage. Its state shows both. */
import { asList, type Bag, mapValues } from "../../../model/value.ts";
import type { Instance } from "./state.ts";

/** For each type of attachment: the type of its holder, the holder's list, and the attributes that name the two ends. */
const ATTACHMENTS: Record<string, [type: string, list: string, holder: string, target: string]> = {
  consul_acl_role_policy_attachment: ["consul_acl_role", "policies", "role_id", "policy"],
  consul_acl_token_policy_attachment: ["consul_acl_token", "policies", "token_id", "policy"],
  consul_acl_token_role_attachment: ["consul_acl_token", "roles", "token_id", "role"],
  consul_namespace_policy_attachment: ["consul_namespace", "policyDefaults", "namespace", "policy"],
  consul_namespace_role_attachment: ["consul_namespace", "roleDefaults", "namespace", "role"],
};

export interface LinkList {
  own: string[];
  attached: string[];
}

/** Returns the function that splits a holder's links into its own and the attached ones, by input name. */
export function linksIn(instances: Instance[]): (holder: Instance, inputs: Bag) => Record<string, LinkList> {
  const policies = instances.filter(({ type }) => type === "consul_acl_policy");
  const names = new Map(policies.map(({ attributes }) => [attributes?.id, attributes?.name]));
  const attachments = Map.groupBy(
    instances.flatMap(({ type, attributes = {} }) => {
      const [holderType, list, holder = "", target = ""] = ATTACHMENTS[type] ?? [];
      return holderType
        ? [{ list: `${holderType} ${attributes[holder]} ${list}`, name: String(attributes[target]) }]
        : [];
    }),
    ({ list }) => list,
  );
  return ({ type, attributes }, inputs) => {
    const lists = Object.values(ATTACHMENTS).flatMap(([holderType, list]) =>
      holderType === type ? [[list, list]] : [],
    );
    return mapValues<string, LinkList>(Object.fromEntries(lists), (list) => {
      const attached = attachments.get(`${type} ${attributes?.id} ${list}`)?.map(({ name }) => name) ?? [];
      const own = asList(inputs[list]).filter((link) => !attached.includes(String(names.get(link) ?? link)));
      return { own: own.map(String), attached };
    });
  };
}
