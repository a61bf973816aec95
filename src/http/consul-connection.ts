/** How a Consul is reached. Both providers need it, since Nomad's asks Consul about a job's checks and keys. */
import type { Values } from "../model/field.ts";
import * as f from "../model/fields.ts";
import { type Environment, isTrue } from "../model/package.ts";
import { Endpoint, headerValue } from "./endpoint.ts";
import { connectionSettings } from "./settings.ts";
import { readSetting } from "./tls.ts";

const { adopt, waitForReady, ...shared } = connectionSettings;

export const consulConnectionSettings = {
  ...shared,
  address: f
    .string("The Consul agent's HTTP API: `host:port`, `http://…`, `https://…` or `unix://…`.")
    .env("CONSUL_ADDRESS", "CONSUL_HTTP_ADDR"),
  scheme: f
    .string("Whether to use TLS. `CONSUL_HTTP_SSL=true` also asks for it.")
    .oneOf("http", "https")
    .env("CONSUL_SCHEME", "CONSUL_HTTP_SCHEME"),
  token: f.string("The secret of the ACL token to use.").secret().env("CONSUL_TOKEN", "CONSUL_HTTP_TOKEN"),
  tokenFile: f.string("A file that holds the token, used when `token` is unset.").env("CONSUL_HTTP_TOKEN_FILE"),
  datacenter: f.string("The datacenter to work in, where it is not the agent's own."),
  httpAuth: shared.httpAuth.env("CONSUL_HTTP_AUTH"),
  caFile: shared.caFile.env("CONSUL_CA_FILE", "CONSUL_CACERT"),
  caPath: shared.caPath.env("CONSUL_CAPATH"),
  certFile: shared.certFile.env("CONSUL_CERT_FILE", "CONSUL_CLIENT_CERT"),
  keyFile: shared.keyFile.env("CONSUL_KEY_FILE", "CONSUL_CLIENT_KEY"),
  tlsServerName: shared.tlsServerName.env("CONSUL_TLS_SERVER_NAME"),
  insecureHttps: f.boolean("Accepts any server certificate, as `CONSUL_HTTP_SSL_VERIFY=false` does."),
};

export type ConsulConnectionSettings = Values<typeof consulConnectionSettings> & { address: string };

export function openConsul(settings: ConsulConnectionSettings, environment: Environment) {
  const { scheme, insecureHttps, tokenFile } = settings;
  const https = scheme ? scheme === "https" : isTrue(environment.CONSUL_HTTP_SSL);
  const skipVerify = insecureHttps || /^(0|f|false)$/i.test(environment.CONSUL_HTTP_SSL_VERIFY?.trim() ?? "");
  const endpoint = new Endpoint("Consul", { ...settings, https, skipVerify }, environment);
  if (insecureHttps && endpoint.address.startsWith("http:")) {
    throw new Error('insecureHttps is set, but the connection does not use TLS: set scheme to "https"');
  }
  const token = settings.token || (tokenFile && readSetting("tokenFile (CONSUL_HTTP_TOKEN_FILE)", tokenFile)) || "";
  return { endpoint, token: headerValue("the token (token or CONSUL_HTTP_TOKEN)", token) };
}
