import { advise, HttpClient, type Reply, type RequestOptions } from "../http/client.ts";
import type { Memo } from "../http/concurrency.ts";
import { type Endpoint, headerValue } from "../http/endpoint.ts";
import { ignoring, isRefusal } from "../http/errors.ts";
import type { Operation } from "../model/context.ts";
import { outlastingCatchUp } from "./catch-up.ts";
import type { Scope } from "./scope.ts";

/** What all operations of one configured provider share. */
export interface ConsulConnection {
  endpoint: Endpoint;
  /** For calls that name no scope: the provider's datacenter, and the environment's namespace and partition. */
  defaults: Scope;
  /** The namespace that new objects take: the provider's `namespace`, else the environment's. */
  namespace: string | undefined;
  /** What has been learned about the cluster. */
  facts: Memo<string>;
  /** Waits for the cluster if it is told to, and gives the token, logging in the first time if need be. */
  authenticate(client: ConsulClient, operation: Operation, isAnonymous: boolean): Promise<string>;
}

/** The header by which Consul says that the token hides a part of the answer. */
export const FILTERED = "x-consul-results-filtered-by-acls";
const CHECK_TOKEN = "Check the provider's token (token or CONSUL_HTTP_TOKEN)";

export class ConsulClient extends HttpClient {
  readonly connection: ConsulConnection;
  readonly scope: Scope;
  readonly #operation: Operation;

  constructor(connection: ConsulConnection, operation: Operation, scope: Scope = connection.defaults) {
    super(connection.endpoint, operation);
    this.connection = connection;
    this.scope = scope;
    this.#operation = operation;
  }

  /** A client for the scope that some inputs name. What they leave empty stays as it is. */
  in({ datacenter, namespace, partition, token }: Scope): ConsulClient {
    return this.at({
      datacenter: datacenter || this.scope.datacenter,
      namespace: namespace || this.scope.namespace,
      partition: partition || this.scope.partition,
      token: token ? headerValue("token", token) : this.scope.token,
    });
  }

  /** A client for exactly this scope. Without a datacenter it asks the agent's own. */
  at(scope: Scope): ConsulClient {
    return new ConsulClient(this.connection, this.#operation, scope);
  }

  /** The scope's datacenter, else the agent's. It is empty when the token may not ask the agent. */
  async datacenter(): Promise<string> {
    return (
      this.scope.datacenter || this.#fact("datacenter", async (client) => (await client.#agentConfig())?.Datacenter)
    );
  }

  /** Reads are consistent, because only those wait for a new leader to catch up. */
  override request<T>(method: string, path: string, options: RequestOptions<T> = {}): Promise<Reply<T>> {
    const consistent = (method === "GET" || path === "/v1/txn") && !options.query?.stale;
    const send = () => super.request(method, path, { ...options, query: { consistent, ...options.query } });
    return outlastingCatchUp(send, { method, path, isPatient: Boolean(options.patience), signal: this.caller.signal });
  }

  /** The object, or `undefined` when Consul itself says that there is none to a token that could see it. */
  async find<T>(path: string, options?: RequestOptions<T>): Promise<T | undefined> {
    try {
      return await this.get(path, options);
    } catch (error) {
      if (path.startsWith("/v1/acl/") && mayBeMissingAcl(error)) return this.#confirmMissingAcl(path, options);
      // A proxy's 404, and Consul's own for an unknown endpoint, have no index header.
      if (!isRefusal(error, 404) || !("x-consul-index" in error.headers)) throw error;
      if (FILTERED in error.headers)
        throw new Error(`the token may not read ${path}. ${CHECK_TOKEN} and its policies.`);
      return undefined;
    }
  }

  /**
   * Like `find`, for what a secondary datacenter only has a copy of. An absence is confirmed in the primary, and so is
   * a copy that `isExpected` rejects.
   */
  async findReplicated<T>(path: string, options?: RequestOptions<T> & { isExpected?(copy: T): boolean }) {
    const copy = await this.find(path, options);
    if (copy !== undefined && (options?.isExpected?.(copy) ?? true)) return copy;
    const primary = await this.inPrimary();
    return primary === this ? copy : primary.find(path, options);
  }

  /** A client for the originals of replicated objects. It is this one, unless this one reads copies. */
  async inPrimary(): Promise<ConsulClient> {
    const datacenter = await this.primaryDatacenter();
    return datacenter && datacenter !== (await this.datacenter()) ? this.in({ datacenter }) : this;
  }

  /** The datacenter that ACLs and config entries are written in. It may be empty when that is the scope's own. */
  primaryDatacenter(): Promise<string> {
    const { datacenter } = this.scope;
    return this.#fact(`primary of ${datacenter ?? ""}`, async (client) => {
      // Only a secondary datacenter names its source, and it does so to any token.
      const replication = await client
        .at({ ...client.scope, datacenter })
        .get<{ SourceDatacenter?: string }>("/v1/acl/replication")
        .catch(ignoring(401, 403));
      return replication?.SourceDatacenter || (await client.#agentConfig())?.PrimaryDatacenter;
    });
  }

  /** A list, with a warning when the token hides a part of it. */
  async list<T>(path: string, options?: RequestOptions<T[]>): Promise<T[]> {
    const { body, headers } = await this.request<T[] | null>("GET", path, options);
    if (FILTERED in headers) this.#operation.log.warn(`The token cannot see all of ${path}.`);
    return body ?? [];
  }

  async isEnterprise(): Promise<boolean> {
    const edition = await this.#fact("edition", (client) =>
      // No token is sent, because a login may be what is waiting for the answer.
      client.get("/v1/namespaces", { token: "" }).then(
        () => "enterprise",
        (error) => (isRefusal(error, /ACL|denied/i) ? "enterprise" : ignoring(404)(error)),
      ),
    );
    return edition === "enterprise";
  }

  /** A list of roles is refused to a dead or weak token. The object is then asked for again, with that settled. */
  async #confirmMissingAcl<T>(path: string, options?: RequestOptions<T>): Promise<T | undefined> {
    await this.get("/v1/acl/roles", { token: options?.token, query: { policy: NO_POLICY } });
    return this.get(path, options).catch((error) => (mayBeMissingAcl(error) ? undefined : Promise.reject(error)));
  }

  async #agentConfig() {
    type Self = { Config?: { Datacenter?: string; PrimaryDatacenter?: string } };
    return (await this.get<Self>("/v1/agent/self").catch(ignoring(403)))?.Config;
  }

  #fact(name: string, learn: (client: ConsulClient) => Promise<string | undefined>): Promise<string> {
    const client = this.at({ token: this.scope.token });
    return this.connection.facts.get(name, async () => (await learn(client)) ?? "");
  }

  protected async prepare({ token = this.scope.token }: RequestOptions) {
    const { datacenter, namespace, partition } = this.scope;
    const own = await this.connection.authenticate(this, this.#operation, token !== undefined);
    // A community server refuses these parameters even when they say "default".
    const named = async (name?: string) => (name === "default" && !(await this.isEnterprise()) ? undefined : name);
    return {
      token: token ?? own,
      query: { dc: datacenter, ns: await named(namespace), partition: await named(partition) },
    };
  }

  protected explain(words: string, status: number, path: string): string {
    if (/Enterprise|not a recognized HTTP API endpoint/.test(words) || (status === 404 && ENTERPRISE.test(path))) {
      return advise(words, "This needs Consul Enterprise, or a newer Consul.");
    }
    const field = /decoding failed: json: unknown field "(\w+)"/.exec(words)?.[1];
    if (field) return advise(words, `This needs ${NEEDED_FOR[field] ?? "a newer Consul"}.`);
    if (/ACL support disabled/.test(words)) return advise(words, "Set acl.enabled in the agents' configuration.");
    if (/UUID must be 36/.test(words)) return advise(words, "Give the ID, not the name.");
    if (/TLS for gRPC must be enabled/.test(words)) return advise(words, "Set ports.grpc_tls on the servers.");
    if (path === "/v1/acl/bootstrap") return words;
    if (path === "/v1/acl/login") {
      return advise(words, "Check the provider's authJwt or authLoginAws, the auth method and its binding rules.");
    }
    const whose = this.scope.token ? "Check the token given here" : CHECK_TOKEN;
    if (/ACL not found/.test(words)) return advise(words, `${whose}: it may have expired or been deleted.`);
    if (status === 403) return advise(words, `${whose} and its policies.`);
    if (status === 401 && !/ACL/.test(words)) return advise(words, "Check httpAuth and headers.");
    return /No path to datacenter/.test(words) ? advise(words, "Check the datacenter.") : words;
  }
}

/** "ACL not found" is said both of a missing object and of a caller whose own token is gone. */
const mayBeMissingAcl = (error: unknown): boolean =>
  isRefusal(error, /ACL not found/) || (isRefusal(error, 404) && error.text === "");

const NO_POLICY = "ffffffff-ffff-ffff-ffff-ffffffffffff";

const NEEDED_FOR: Record<string, string> = {
  NodeIdentities: "Consul 1.8.1 or newer",
  TemplatedPolicies: "Consul 1.17 or newer",
  BindVars: "Consul 1.17 or newer",
  DisableGossip: "Consul 1.19 or newer",
  NamespaceRules: "Consul Enterprise",
};

const ENTERPRISE = /^\/v1\/(namespaces?|partitions?|operator\/(area|license|segment))\b/;
