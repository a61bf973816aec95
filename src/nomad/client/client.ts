import type { Authentication } from "../../http/authenticate.ts";
import { advise, HttpClient, type Refused, type Reply, type RequestOptions } from "../../http/client.ts";
import type { Endpoint } from "../../http/endpoint.ts";
import { ApiError, isRefusal } from "../../http/errors.ts";
import type { Operation } from "../../model/context.ts";
import type { Environment } from "../../model/package.ts";
import { neededFor } from "./permissions.ts";
import type { Settings } from "./settings.ts";

/** What all operations of one configured provider share. */
export interface NomadConnection {
  endpoint: Endpoint;
  region: string | undefined;
  /** The value of `NOMAD_NAMESPACE`. It applies only to calls that name no namespace. */
  namespace: string | undefined;
  authentication: Authentication<NomadClient>;
  settings: Settings;
  environment: Environment;
}

const DEAD_TOKEN = /ACL token (not found|expired)|ACL token is invalid|failed to parse signed token/i;
const NOT_ACCEPTED = "Nomad does not accept the provider's token: check secretId or NOMAD_TOKEN.";
/** The pattern is anchored at the start, because Nomad also passes on the errors of Consul and Vault. */
const DENIED = /^(rpc error: )*Permission denied$/;

/** Before 2.0.4, Nomad's plan looks a workload identity up as an ACL token, and fails. Such a caller may not plan. */
const planDenial = ({ summary, headers, text }: ApiError) =>
  new ApiError(summary, "before 2.0.4, Nomad cannot plan for a workload identity.", { status: 403, headers, text });

export class NomadClient extends HttpClient {
  readonly connection: NomadConnection;
  /** Where requests go. For a resource that is the region that its state records. */
  readonly region: string | undefined;
  readonly #operation: Operation;

  constructor(connection: NomadConnection, operation: Operation, region = connection.region) {
    super(connection.endpoint, operation);
    this.connection = connection;
    this.region = region;
    this.#operation = operation;
  }

  in(region: string | undefined): NomadClient {
    return new NomadClient(this.connection, this.#operation, region);
  }

  override async request<T>(method: string, path: string, options: RequestOptions<T> = {}): Promise<Reply<T>> {
    const { givenToken } = this.connection.authentication;
    const send = (token = options.token) => super.request(method, path, { ...options, token });
    try {
      return await send().catch((error) => {
        // A server that has just restarted may refuse a valid token before it has caught up.
        if (isRefusal(error, /^Permission denied$/)) return send();
        // The Task API wants a token even on the paths that Nomad opens to all.
        if (isRefusal(error, 401) && options.token === "" && givenToken) return send(givenToken);
        throw error;
      });
    } catch (error) {
      if (path.endsWith("/plan") && isRefusal(error, /UUID must be 36 characters/)) throw planDenial(error);
      const isDenial = isRefusal(error, 403) && DENIED.test(error.text) && options.token === undefined;
      throw isDenial ? error.withAdvice(...(await this.#whyDenied(method, path, options))) : error;
    }
  }

  /** Nomad gives the same message for an invalid token and for one that lacks a capability. */
  async #whyDenied(method: string, path: string, { query = {}, signal }: RequestOptions): Promise<string[]> {
    const { token } = await this.prepare({});
    if (await this.#isDead(token, signal)) return [NOT_ACCEPTED];
    const namespace = String(query.namespace || this.connection.namespace || "default");
    const need = neededFor({ method, path, namespace, query });
    const check = this.connection.authentication.logsIn
      ? "Check what the binding rules of the provider's authJwt allow."
      : token
        ? "Check the policies of the provider's token (secretId or NOMAD_TOKEN)."
        : "The provider has no token: set secretId or NOMAD_TOKEN.";
    return [need ? `This needs ${need}. ${check}` : check];
  }

  async #isDead(token: string, signal: AbortSignal | undefined): Promise<boolean> {
    // Nomad refuses this path to a workload identity, which is a JWT, even while it is valid.
    if (!token || token.includes(".")) return false;
    return this.get("/v1/acl/token/self", { token, signal }).then(
      () => false,
      (error) => isRefusal(error, 403) || isRefusal(error, DEAD_TOKEN),
    );
  }

  /** The object, or `undefined` when Nomad itself says that there is none. A proxy's 404 has no index header. */
  async find<T>(path: string, options?: RequestOptions<T>): Promise<T | undefined> {
    try {
      return await this.get(path, options);
    } catch (error) {
      if (isRefusal(error, 404) && "x-nomad-index" in error.headers) return undefined;
      throw error;
    }
  }

  /** A whole list, in one reply. Pages are not used, since Nomad 1.11.3 can repeat a next-page token for ever. */
  async list<T>(path: string, options?: RequestOptions<T[]>): Promise<T[]> {
    return (await this.get<T[] | null>(path, options)) ?? [];
  }

  protected async prepare({ token }: RequestOptions) {
    const { region, connection } = this;
    const own = await connection.authentication.token(this, this.#operation, token !== undefined);
    return { token: token ?? own, query: { region, namespace: connection.namespace } };
  }

  protected async hasLoginExpired(token: string, refusal: unknown) {
    return this.connection.authentication.hasExpired(this, token, refusal);
  }

  protected explain({ words, status, path }: Refused): string {
    // The body of this conflict is the current variable, with its secret items.
    if (status === 409 && path.startsWith("/v1/var/"))
      return "the variable is held as a lock, or someone else changed it.";
    // The pattern is anchored at the start, because Nomad also passes on the errors of its own Consul.
    if (/^(Invalid URL path: not a recognized|ACL not found|Permission denied: .* lacks permission)/.test(words)) {
      return advise(words, "Those are Consul's words: check that the address is Nomad's.");
    }
    if (status === 501 || /unlicensed|Enterprise only/i.test(words))
      return advise(words, "This needs Nomad Enterprise.");
    if (/non-existent quota/.test(words)) return advise(words, "Make the quota first. Quotas need Nomad Enterprise.");
    if (/ACL support disabled/.test(words)) return advise(words, "Set acl.enabled in the agents' configuration.");
    if (/unknown node without force/.test(words)) {
      return advise(words, "If its node will never return, run `nomad volume delete -type host -force` on it.");
    }
    if (path === "/v1/acl/login")
      return advise(words, "Check the provider's authJwt, the auth method and its binding rules.");
    const isMalformed = path === "/v1/acl/token/self" && /UUID must be 36/.test(words);
    if (isMalformed || (DEAD_TOKEN.test(words) && status !== 404)) {
      return advise(words, NOT_ACCEPTED);
    }
    if (/disabled by the scheduler configuration/.test(words)) {
      return advise(
        words,
        "An operator can end that with `nomad operator scheduler set-config -reject-job-registration=false`.",
      );
    }
    if (status === 401) return advise(words, "Check httpAuth and headers. The Task API wants secretId or NOMAD_TOKEN.");
    return /No path to region/.test(words) ? advise(words, "Check the region.") : words;
  }
}
