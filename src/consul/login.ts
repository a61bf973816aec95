import type { Environment } from "../model/package.ts";
import type { ConsulClient } from "./client.ts";
import type { Settings } from "./settings.ts";

/** The login that the settings ask for, if any. It gives a token's secret. */
export function loginFor({ authJwt }: Settings, environment: Environment) {
  if (!authJwt) return undefined;
  const bearerToken = authJwt.useTerraformCloudWorkloadIdentity
    ? environment.TFC_WORKLOAD_IDENTITY_TOKEN
    : authJwt.bearerToken;
  if (!bearerToken)
    throw new Error("authJwt.useTerraformCloudWorkloadIdentity is set, but TFC_WORKLOAD_IDENTITY_TOKEN is empty");
  return (client: ConsulClient) => logIn(client, authJwt, bearerToken.trim());
}

async function logIn(
  client: ConsulClient,
  method: { authMethod: string; meta?: Record<string, string> },
  bearerToken: string,
) {
  const body = { AuthMethod: method.authMethod, BearerToken: bearerToken, Meta: method.meta };
  // The login belongs to the provider, not to the scope of the resource that happens to need it first.
  const { datacenter, namespace, partition } = client.connection.defaults;
  const query = { dc: datacenter, ns: namespace, partition };
  const { SecretID } = await client.post<{ SecretID: string }>("/v1/acl/login", body, { token: "", query });
  return SecretID;
}
