import { Authentication } from "../../http/authenticate.ts";
import { Endpoint, headerValue } from "../../http/endpoint.ts";
import type { Operation } from "../../model/context.ts";
import type { Environment } from "../../model/package.ts";
import { isZero } from "../../model/value.ts";
import { NomadClient, type NomadConnection } from "./client.ts";
import type { Settings } from "./settings.ts";

export function connect(settings: Settings, environment: Environment): (operation: Operation) => NomadClient {
  const { address, authJwt, ignoreEnvVars = {} } = settings;
  if (!address?.trim()) throw new Error("there is no address: set nomad:address or NOMAD_ADDR");
  const endpoint = new Endpoint("Nomad", { ...settings, address }, environment);

  // Terraform Cloud's workers run on Nomad, so there these variables describe the worker and not the target.
  const isIgnored = (name: string) => (isZero(ignoreEnvVars) ? Boolean(environment.TFC_RUN_ID) : ignoreEnvVars[name]);
  const variable = (name: string) => (isIgnored(name) ? undefined : environment[name]?.trim());

  const connection: NomadConnection = {
    endpoint,
    settings,
    environment,
    region: settings.region || variable("NOMAD_REGION"),
    namespace: variable("NOMAD_NAMESPACE"),
    authentication: new Authentication(endpoint, {
      waitForReady: settings.waitForReady,
      token: headerValue("the token (secretId or NOMAD_TOKEN)", settings.secretId ?? ""),
      logIn: authJwt && ((client: NomadClient, hide) => logIn(client, authJwt, hide)),
    }),
  };
  return (operation) => new NomadClient(connection, operation);
}

async function logIn(
  client: NomadClient,
  { authMethod, loginToken }: NonNullable<Settings["authJwt"]>,
  hide: (secret: string) => void,
) {
  const body = { AuthMethodName: authMethod, LoginToken: loginToken.trim() };
  const { SecretID } = await client.post<{ SecretID: string }>("/v1/acl/login", body, { token: "" });
  hide(SecretID);
  // A global token is made in the authoritative region, and takes a moment to arrive in this one.
  await client.get("/v1/acl/token/self", {
    token: SecretID,
    retryWhile: { refusal: /not found|denied/i, seconds: 60 },
  });
  return SecretID;
}
