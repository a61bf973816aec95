import { Authentication } from "../../http/authenticate.ts";
import { openConsul } from "../../http/consul-connection.ts";
import type { Operation } from "../../model/context.ts";
import type { Environment } from "../../model/package.ts";
import { ConsulClient, type ConsulConnection } from "./client.ts";
import { loginFor } from "./login.ts";
import type { Settings } from "./settings.ts";

export function connect(settings: Settings, environment: Environment): (operation: Operation) => ConsulClient {
  const { endpoint, token } = openConsul(settings, environment);
  const namespace = environment.CONSUL_NAMESPACE?.trim();
  const connection: ConsulConnection = {
    endpoint,
    defaults: { datacenter: settings.datacenter, namespace, partition: environment.CONSUL_PARTITION?.trim() },
    namespace: settings.namespace || namespace,
    environment,
    authentication: new Authentication(endpoint, {
      waitForReady: settings.waitForReady,
      token,
      logIn: loginFor(settings, environment),
    }),
  };
  return (operation) => new ConsulClient(connection, operation);
}
