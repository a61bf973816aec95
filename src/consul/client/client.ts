import type { Authentication } from "../../http/authenticate.ts";
import { HttpClient, type Refused, type Reply, type RequestOptions } from "../../http/client.ts";
import { type Endpoint, headerValue } from "../../http/endpoint.ts";
import { isRefusal } from "../../http/errors.ts";
import type { Operation } from "../../model/context.ts";
import type { Environment } from "../../model/package.ts";
import { CHECK_TOKEN, withAdvice } from "./advice.ts";
import { type Acceptance, leaderOf, sendToCaughtUpLeader } from "./catch-up.ts";
import { agentDatacenter, isEnterprise, primaryDatacenter } from "./facts.ts";
import type { Scope } from "./scope.ts";

/** What all operations of one configured provider share. */
export interface ConsulConnection {
  endpoint: Endpoint;
  /** The scope of calls that name none: the provider's datacenter, and the environment's namespace and partition. */
  defaults: Scope;
  /** The namespace that new objects take: the provider's `namespace`, else the environment's. */
  namespace: string | undefined;
  environment: Environment;
  authentication: Authentication<ConsulClient>;
}

/** The header by which Consul says that the token hides a part of the answer. */
export const FILTERED = "x-consul-results-filtered-by-acls";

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

  /** A client for the scope that some inputs name. An empty input keeps this client's value. */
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

  /** The scope's datacenter, else the agent's. */
  async datacenter(): Promise<string> {
    return this.scope.datacenter || agentDatacenter(this);
  }

  isEnterprise(): Promise<boolean> {
    return isEnterprise(this);
  }

  /** Reads are consistent, because only those wait for a new leader to catch up. */
  override request<T>(method: string, path: string, options: RequestOptions<T> & Acceptance = {}): Promise<Reply<T>> {
    const consistent = (method === "GET" || path === "/v1/txn") && !options.query?.stale;
    const send = () => super.request(method, path, { ...options, query: { consistent, ...options.query } });
    return sendToCaughtUpLeader(send, {
      method,
      path,
      isConsistent: consistent,
      leader: leaderOf(this, options.query?.dc ?? this.scope.datacenter),
      wasRetried: Boolean(options.retryWhile),
      signal: this.caller.signal,
      onAccepted: options.onAccepted,
      read: (other) => this.get(other, { token: options.token, signal: options.signal }),
    });
  }

  /** The object, or `undefined` when Consul itself reports it missing to a token that could see it. */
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

  /** A client for the originals of replicated objects: this one, unless this one reads replicas. */
  async inPrimary(): Promise<ConsulClient> {
    const datacenter = await primaryDatacenter(this);
    return datacenter && datacenter !== (await this.datacenter()) ? this.in({ datacenter }) : this;
  }

  /** A list, with a warning when the token hides a part of it. */
  async list<T>(path: string, options?: RequestOptions<T[]>): Promise<T[]> {
    const { body, headers } = await this.request<T[] | null>("GET", path, options);
    if (FILTERED in headers) this.#operation.log.warn(`The token cannot see all of ${path}.`);
    return body ?? [];
  }

  /** Consul refuses the list of roles to an invalid or weak token. Once that is ruled out, the object is read again. */
  async #confirmMissingAcl<T>(path: string, options?: RequestOptions<T>): Promise<T | undefined> {
    await this.get("/v1/acl/roles", { token: options?.token, query: { policy: NO_POLICY } });
    return this.get(path, options).catch((error) => (mayBeMissingAcl(error) ? undefined : Promise.reject(error)));
  }

  protected async prepare({ token = this.scope.token }: RequestOptions) {
    const { datacenter, namespace, partition } = this.scope;
    const own = await this.connection.authentication.token(this, this.#operation, token !== undefined);
    // A community server refuses these parameters even when they say "default".
    const named = async (name?: string) => (name === "default" && !(await this.isEnterprise()) ? undefined : name);
    return {
      token: token ?? own,
      query: { dc: datacenter, ns: await named(namespace), partition: await named(partition) },
    };
  }

  protected async hasLoginExpired(token: string, refusal: unknown) {
    const { authentication, defaults } = this.connection;
    // A local token is unknown in any other datacenter than the one where it logged in.
    const home = this.at({ datacenter: defaults.datacenter });
    return this.scope.token === undefined && authentication.hasExpired(home, token, refusal);
  }

  protected explain(refused: Refused): string {
    return withAdvice(refused, this.scope.token ? "own" : this.connection.authentication.logsIn ? "login" : "given");
  }
}

/** Consul says "ACL not found" both when the object is missing and when the caller's own token is gone. */
export const mayBeMissingAcl = (error: unknown): boolean =>
  isRefusal(error, /ACL not found/) || (isRefusal(error, 404) && error.text === "");

const NO_POLICY = "ffffffff-ffff-ffff-ffff-ffffffffffff";
