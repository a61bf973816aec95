import { ignoring } from "../../http/errors.ts";
import type { Environment } from "../../model/package.ts";
import type { ConsulClient } from "./client.ts";
import type { Scope } from "./scope.ts";
import type { Settings } from "./settings.ts";

type Hide = (secret: string) => void;
type Method = Scope & { authMethod: string; meta?: Record<string, string> };

/** The login that the settings ask for, if any. The login returns a token's secret. */
export function loginFor({ authJwt, authLoginAws }: Settings, environment: Environment) {
  if (authLoginAws) {
    const sign = async () => (await import("./login-aws.ts")).signedIdentity(authLoginAws, environment);
    return async (client: ConsulClient, hide: Hide) =>
      logIn(client, authLoginAws, environment.CONSUL_LOGIN_BEARER_TOKEN?.trim() || (await sign()), hide);
  }
  if (!authJwt) return undefined;
  const jwt = authJwt.useTerraformCloudWorkloadIdentity ? environment.TFC_WORKLOAD_IDENTITY_TOKEN : authJwt.bearerToken;
  if (!jwt?.trim()) {
    throw new Error(
      authJwt.useTerraformCloudWorkloadIdentity
        ? "authJwt.useTerraformCloudWorkloadIdentity is set, but TFC_WORKLOAD_IDENTITY_TOKEN is empty"
        : "authJwt.bearerToken is empty",
    );
  }
  return (client: ConsulClient, hide: Hide) => logIn(client, authJwt, jwt.trim(), hide);
}

async function logIn(client: ConsulClient, { authMethod, meta, ...scope }: Method, bearerToken: string, hide: Hide) {
  hide(bearerToken);
  // The login belongs to the provider, not to the scope of the resource that happens to need it first.
  const consul = client.at(client.connection.defaults).in(scope);
  const body = { AuthMethod: authMethod, BearerToken: bearerToken, Meta: meta };
  // A repeated login is harmless, because nobody ever learns the secret of a token whose reply was lost.
  const { SecretID: token } = await consul.post<{ SecretID: string }>("/v1/acl/login", body, { token: "" });
  hide(token);
  // A server that has not heard of the token yet would refuse it, and its agent would remember the refusal.
  const retryWhile = { refusal: /ACL not found|token does not exist/, seconds: 10 };
  await consul.get("/v1/acl/token/self", { token, query: { stale: true }, retryWhile });
  return token;
}

/** Deletes the tokens of this run's logins. One that has expired is gone already. */
export async function logOut(client: ConsulClient): Promise<void> {
  const consul = client.at({ datacenter: client.connection.defaults.datacenter });
  const end = (token: string) => consul.post("/v1/acl/logout", undefined, { token }).catch(ignoring(/ACL not found/));
  await Promise.all(client.connection.authentication.release().map(end));
}
