import { Authentication } from "../../http/authenticate.ts";
import { Endpoint, headerValue } from "../../http/endpoint.ts";
import { readSetting } from "../../http/tls.ts";
import type { Operation } from "../../model/context.ts";
import { type Environment, isTrue } from "../../model/package.ts";
import { ConsulClient, type ConsulConnection } from "./client.ts";
import { loginFor } from "./login.ts";
import type { Settings } from "./settings.ts";

export function connect(settings: Settings, environment: Environment): (operation: Operation) => ConsulClient {
  const { scheme, insecureHttps, tokenFile } = settings;
  const https = scheme ? scheme === "https" : isTrue(environment.CONSUL_HTTP_SSL);
  const skipVerify = insecureHttps || /^(0|f|false)$/i.test(environment.CONSUL_HTTP_SSL_VERIFY?.trim() ?? "");
  const endpoint = new Endpoint("Consul", { ...settings, https, skipVerify }, environment);
  if (insecureHttps && endpoint.address.startsWith("http:")) {
    throw new Error('insecureHttps is set, but the connection does not use TLS: set scheme to "https"');
  }
  const token = settings.token || (tokenFile && readSetting("tokenFile (CONSUL_HTTP_TOKEN_FILE)", tokenFile)) || "";

  const namespace = environment.CONSUL_NAMESPACE?.trim();
  const connection: ConsulConnection = {
    endpoint,
    defaults: { datacenter: settings.datacenter, namespace, partition: environment.CONSUL_PARTITION?.trim() },
    namespace: settings.namespace || namespace,
    environment,
    authentication: new Authentication(endpoint, {
      waitForReady: settings.waitForReady,
      token: headerValue("the token (token or CONSUL_HTTP_TOKEN)", token),
      logIn: loginFor(settings, environment),
    }),
  };
  return (operation) => new ConsulClient(connection, operation);
}
