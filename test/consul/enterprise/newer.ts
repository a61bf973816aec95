import type { Bag } from "../../../src/model/value.ts";
import { recode } from "../../oracle/oracle.ts";
import type { Handler } from "../stand-in.ts";

const NEWER_FIELDS = ["TemplatedPolicies", "BindVars", "NamespaceRules", "TokenNameFormat"];
const TYPES = {
  token: "ACLToken",
  role: "ACLRole",
  policy: "ACLPolicy",
  "auth-method": "ACLAuthMethod",
  "binding-rule": "ACLBindingRule",
};

/** The newer fields of a body as Consul stores them. Unlike its client, it spells a template's variable `name`. */
function newerFieldsOf(kind: string, body: string): Bag {
  if (!TYPES[kind] || !body) return {};
  const stored = Object.entries(recode(`consul.${TYPES[kind]}`, JSON.parse(body)));
  const text = JSON.stringify(Object.fromEntries(stored.filter(([key]) => NEWER_FIELDS.includes(key))));
  return JSON.parse(text.replace(/"(TemplateVariables|BindVars)":\{"Name"/g, '"$1":{"name"'));
}

const refuse = (status: number, words: string) => new Response(words, { status });

/**
 * Makes a Consul 1.14 answer about ACLs as the current Consul Enterprise does: it keeps the fields that 1.14 refuses,
 * keeps each object to its namespace and partition, takes a bootstrap secret, and has the newer words for an absence.
 */
export function newerAcls(): Handler {
  const objects = new Map<unknown, { scope: string; fields: Bag }>();
  const secrets = new Map<string, string>();
  const keyOf = (object: Bag) => object.AccessorID ?? object.ID ?? object.Name;

  return async (call, forward) => {
    const query = new URLSearchParams(call.query);
    const scope = `${query.get("partition") ?? "default"}/${query.get("ns") ?? "default"}`;
    query.delete("ns");
    query.delete("partition");
    const plain = { ...call, query, token: secrets.get(call.token) ?? call.token };
    if (!call.path.startsWith("/v1/acl/")) return forward(plain);

    const [, , , kind, id] = call.path.split("/");
    const missing = refuse(404, `Requested ${kind} not found in namespace ${scope.split("/")[1]}: ACL not found`);
    if (call.method === "DELETE") {
      const exists = (await forward({ ...plain, method: "GET" })).ok && (objects.get(id)?.scope ?? scope) === scope;
      return exists ? forward(plain) : refuse(404, `Cannot find ${kind} to delete`);
    }

    const sent = Object.entries(call.body ? JSON.parse(call.body) : {});
    const fields = newerFieldsOf(kind, call.body);
    const body: Bag = Object.fromEntries(sent.filter(([key]) => !NEWER_FIELDS.includes(key)));
    const reply = await forward({ ...plain, body: call.body && JSON.stringify(body) });
    if (reply.status === 404) return missing;
    if (!reply.ok) {
      const words = await reply.text();
      if (words !== "ACL not found") return refuse(reply.status, words);
      const isCallerLive = (await forward({ ...plain, method: "GET", path: "/v1/acl/token/self", body: "" })).ok;
      return isCallerLive && kind !== "token" ? missing : refuse(403, "token does not exist: ACL not found");
    }

    const answer = (await reply.json()) as Bag | Bag[];
    const isInScope = (object: Bag) => (objects.get(keyOf(object))?.scope ?? "default/default") === scope;
    if (Array.isArray(answer)) return Response.json(answer.filter(isInScope));
    if (call.method === "PUT") objects.set(keyOf(answer), { scope, fields });
    if (kind === "bootstrap") secrets.set(String(body.BootstrapSecret), String(answer.SecretID));
    const chosen = [...secrets].find(([, real]) => real === answer.SecretID)?.[0];
    if (call.method === "GET" && id && id !== "self" && !isInScope(answer)) return missing;
    return Response.json({ ...answer, ...objects.get(keyOf(answer))?.fields, ...(chosen && { SecretID: chosen }) });
  };
}
