/** Reads from the Consul that jobs use. It only adds detail, so a Consul that cannot be asked is never an error. */
import { HttpClient, type Refused } from "../../http/client.ts";
import { type ConsulConnectionSettings, consulConnectionSettings, openConsul } from "../../http/consul-connection.ts";
import { isRefusal } from "../../http/errors.ts";
import { path, type Query } from "../../http/path.ts";
import { oncePerRun } from "../../http/per-run.ts";
import type { Operation } from "../../model/context.ts";
import { withEnvironment } from "../../model/package.ts";
import { stackIn } from "../../model/urn.ts";
import type { NomadClient, NomadConnection } from "../client/client.ts";
import { consulConfigOf } from "./stack-config.ts";

const TIMEOUT_MILLISECONDS = 3_000;

export interface ConsulCheck {
  CheckID: string;
  Name: string;
  Status: "passing" | "warning" | "critical";
  Output: string;
  ServiceID: string;
  ServiceName: string;
}

/** Consul Enterprise's namespace and partition, which a job's `consul` block names. */
export interface ConsulScope {
  namespace?: string | undefined;
  partition?: string | undefined;
}

type Connection = ReturnType<typeof openConsul> & { datacenter: string | undefined };

/** A client that sends only GET requests. */
class ReadingClient extends HttpClient {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    // Its retries must not replace the status line of the operation that it serves.
    super(connection.endpoint, { signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS), log: { status() {} } });
    this.#connection = connection;
  }

  protected prepare = async () => ({ token: this.#connection.token, query: { dc: this.#connection.datacenter } });
  protected hasLoginExpired = async () => false;
  protected explain = ({ words }: Refused) => words;
}

export class ConsulReader {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  get address(): string {
    return this.#connection.endpoint.address;
  }

  /** Gives nothing if Consul does not answer, or the token may not read the key. */
  async key(key: string, scope: ConsulScope = {}): Promise<{ exists: boolean; value?: string } | undefined> {
    try {
      const [entry] = await this.#get<{ Value: string | null }[]>(path`/v1/kv/${key.split("/")}`, scope);
      return { exists: true, value: Buffer.from(entry?.Value ?? "", "base64").toString() };
    } catch (error) {
      // A proxy's 404 has no index header.
      return isRefusal(error, 404) && "x-consul-index" in error.headers ? { exists: false } : undefined;
    }
  }

  /** The keys and folders right under a folder. The list is empty if Consul does not answer, or hides them. */
  keysIn(folder: string, scope: ConsulScope = {}): Promise<string[]> {
    return this.#get<string[]>(path`/v1/kv/${folder.split("/")}`, scope, { keys: true, separator: "/" }).catch(
      () => [],
    );
  }

  /** The checks of one service, or all that Nomad registered. There are none if Consul is silent or hides them. */
  async checks(service: string | undefined, scope: ConsulScope = {}): Promise<ConsulCheck[]> {
    const query = { filter: 'ServiceID matches "^_nomad-task-"' };
    const url = service ? path`/v1/health/checks/${service}` : "/v1/health/state/any";
    const checks = await this.#get<ConsulCheck[]>(url, scope, query).catch(() => []);
    if (checks.every(({ Status }) => Status === "passing")) return checks;
    // While a check's status stays the same, its output reaches the catalog only every few minutes
    // (check_update_interval). The agent that runs the check has the output at once, and may be the one that is asked.
    const local = await this.#get<Record<string, ConsulCheck>>("/v1/agent/checks", scope, query).catch(() => undefined);
    return checks.map((check) => local?.[check.CheckID] ?? check);
  }

  #get<T>(url: string, { namespace, partition }: ConsulScope, query: Query = {}): Promise<T> {
    // A community server refuses these parameters, even with the default's name.
    const named = (name: string | undefined) => (name === "default" ? undefined : name);
    const scope = { ns: named(namespace), partition: named(partition) };
    return new ReadingClient(this.#connection).get<T>(url, { query: { ...scope, ...query } });
  }
}

const connections = oncePerRun<Connection | undefined>();

/** The Consul that the provider's `consul` setting, the stack's configuration or the environment names, if any does. */
export async function namedConsul(context: Pick<Operation, "hide"> & { client: NomadClient; urn: string }) {
  const { client, urn, hide } = context;
  const connection = await connections(client, "", () => connect(client.connection, urn).catch(() => undefined));
  if (!connection) return undefined;
  for (const secret of [connection.token, ...connection.endpoint.credentials]) hide(secret, { mayBeCommon: true });
  return new ConsulReader(connection);
}

async function connect({ settings, environment }: NomadConnection, urn: string): Promise<Connection | undefined> {
  const keys = Object.keys(consulConnectionSettings);
  const given = settings.consul ?? (await consulConfigOf(stackIn(urn), keys, environment).catch(() => ({})));
  const resolved = withEnvironment(consulConnectionSettings, given, environment) as ConsulConnectionSettings;
  return resolved.address ? { ...openConsul(resolved, environment), datacenter: resolved.datacenter } : undefined;
}
