/** The advice for each of Consul's refusals that any call can meet. */

import { advise, type Refused } from "../../http/client.ts";
import type { Refusal } from "../../model/errors.ts";
import type { Member } from "../../model/releases.ts";
import { isPrintable } from "./names.ts";

export const CHECK_TOKEN = "Check the provider's token (token or CONSUL_HTTP_TOKEN)";

/** The advice depends on where the request's token came from. */
const CHECKS = {
  own: "Check the token given here",
  login: "Check the token that the provider's login gets from its binding rules",
  given: CHECK_TOKEN,
};

/** The permission for each path. Consul names it itself since 1.12, except for intentions and prepared queries. */
const PERMISSIONS: [RegExp, string][] = [
  [/^\/v1\/acl\//, "acl"],
  [/^\/v1\/kv\//, "key"],
  [/^\/v1\/query/, "query"],
  [/^\/v1\/(connect\/intentions|config\/service-intentions)/, "intention"],
  [/^\/v1\/(agent\/service|config\/(service|ingress|terminating)-)/, "service"],
  [/^\/v1\/agent\//, "agent"],
  [/^\/v1\/operator\//, "operator"],
];

export function lacking({ status, text }: Refusal, { since }: Member): string[] | undefined {
  const keys = Array.from(
    text.matchAll(/(?:invalid config key|json: unknown field) "([^"]+)"/g),
    ([, key = ""]) => key,
  );
  if (keys.length > 0) return keys;
  // An old Consul sends no message for an endpoint that it lacks.
  const isBare = since?.startsWith("Enterprise") && status === 404 && text === "";
  return isBare || /not a recognized HTTP API endpoint/.test(text) ? [] : undefined;
}

export function withAdvice({ words, status, method, path }: Refused, token: keyof typeof CHECKS): string {
  if (/Enterprise/.test(words)) return advise(words, "This needs Consul Enterprise.");
  // Every Consul has this path, and it is among the first that a run asks for.
  if (status === 404 && path === "/v1/catalog/datacenters") return advise(words, "Check that the address is Consul's.");
  if (/ACL support disabled/.test(words)) return advise(words, "Set acl.enabled in the agents' configuration.");
  if (/UUID must be 36/.test(words)) return advise(words, "Give the ID, not the name.");
  if (/TLS for gRPC must be enabled/.test(words)) return advise(words, "Set ports.grpc_tls on the servers.");
  if (status === 400 && !isPrintable(decodeURIComponent(path))) {
    return advise(words, "Consul takes only printable characters in a URL, so look for a line break or a tab.");
  }
  if (status === 403 && /^Access is restricted/.test(words)) {
    return advise(words, "The agent's http_config.allow_write_http_from takes no write from this address.");
  }
  if (path === "/v1/acl/bootstrap") return words;
  if (path === "/v1/acl/login") {
    return advise(words, "Check the provider's authJwt or authLoginAws, the auth method and its binding rules.");
  }
  const whose = CHECKS[token];
  if (/ACL not found/.test(words)) return advise(words, `${whose}: it may have expired or been deleted.`);
  if (status === 403) {
    const needed = /lacks permission/.test(words) ? undefined : PERMISSIONS.find(([paths]) => paths.test(path))?.[1];
    const access = method === "GET" ? "read" : "write";
    return advise(
      words,
      `${needed ? `This needs the permission ${needed}:${access}. ` : ""}${whose} and its policies.`,
    );
  }
  if (status === 401 && !/ACL/.test(words)) return advise(words, "Check httpAuth and headers.");
  return /No path to datacenter/.test(words) ? advise(words, "Check the datacenter.") : words;
}
