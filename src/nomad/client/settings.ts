import { consulConnectionSettings } from "../../http/consul-connection.ts";
import { connectionSettings as shared } from "../../http/settings.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";

const removed = "Nomad 1.10 replaced it with workload identities.";

export const settings = {
  ...shared,
  address: f.string("The URL of a Nomad agent's HTTP API, such as `https://nomad.example:4646`.").env("NOMAD_ADDR"),
  region: f.string("The region to work in. Falls back on `NOMAD_REGION`, then on the agent's own."),
  secretId: f.string("The secret of the ACL token to use.").secret().env("NOMAD_TOKEN"),
  authJwt: f.object("Logs in with a JWT, and uses the resulting token instead of `secretId`.", {
    authMethod: f.string("The name of the JWT auth method.").required(),
    loginToken: f.string("The JWT.").required().secret(),
  }),
  httpAuth: shared.httpAuth.env("NOMAD_HTTP_AUTH"),
  caFile: shared.caFile.env("NOMAD_CACERT"),
  caPath: shared.caPath.env("NOMAD_CAPATH").addition(),
  certFile: shared.certFile.env("NOMAD_CLIENT_CERT"),
  keyFile: shared.keyFile.env("NOMAD_CLIENT_KEY"),
  tlsServerName: shared.tlsServerName.env("NOMAD_TLS_SERVER_NAME"),
  skipVerify: f.boolean("Accepts any server certificate.").keepsZero().env("NOMAD_SKIP_VERIFY"),
  ignoreEnvVars: f.map("Set `NOMAD_REGION` or `NOMAD_NAMESPACE` to true here to ignore that variable.", f.boolean()),
  failFast: f.boolean("The default of `failFast` for each `Job` and `Pack`.").addition(),
  preflight: f.boolean("The default of `preflight` for each `Job` and `Pack`.").assumed(true).addition(),
  showTaskOutput: f
    .boolean("Shows a failed task's stderr even if the task has secrets that Steppe cannot mask, such as Vault's.")
    .addition(),
  consul: f
    .object(
      "The Consul that jobs use, which is asked, read-only, about their checks and keys. The default is the " +
        "stack's `consul:…` configuration. With no address there or in the environment, no Consul is asked.",
      consulConnectionSettings,
    )
    .addition(),
  consulToken: f.string().secret().legacy(removed),
  vaultToken: f.string().secret().legacy(removed),
};

export type Settings = Values<typeof settings>;
