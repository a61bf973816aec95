/** What a cluster says about itself and about the caller's token. */
import type { ConsulClient } from "../consul/client/client.ts";
import { ignoring, isRefusal } from "../http/errors.ts";
import type { Package } from "../model/package.ts";
import type { NomadClient } from "../nomad/client/client.ts";
import { type Connection, tokenSetting } from "./connection.ts";
import { type PackageName, packages } from "./packages.ts";

export type Client = NomadClient | ConsulClient;

export type Access =
  | { kind: "open" | "anonymous" }
  | { kind: "management" | "limited"; accessor: string; name: string; grants: string[]; expires?: string };

export interface Server {
  /** The version is absent when the token may not read it. */
  version?: string;
  isEnterprise: boolean;
}

export interface Product<C extends Client = Client> {
  pkg: Package<C>;
  /** The oldest server version that has the objects in common use. */
  oldest: string;
  /** A list that needs no token, and that the other product does not have. */
  ownPath: string;
  access(client: C): Promise<Access>;
  server(client: C): Promise<Server>;
}

interface Token {
  AccessorID: string;
  ExpirationTime?: string | null;
  Roles?: { Name: string }[] | null;
}

const ACLS_OFF = /ACL support disabled/;

const described = (token: Token, isManagement: boolean, name: string, policies: string[]): Access => ({
  kind: isManagement ? "management" : "limited",
  accessor: token.AccessorID,
  name,
  grants: [...policies, ...(token.Roles ?? []).map(({ Name }) => `role ${Name}`)],
  expires: token.ExpirationTime ?? undefined,
});

async function tokenAccess(client: NomadClient): Promise<Access> {
  type Self = Token & { Name: string; Type: string; Policies: string[] | null };
  const self = await client.get<Self | null>("/v1/acl/token/self").catch(ignoring(ACLS_OFF));
  if (self === undefined || self?.AccessorID === "acls-disabled") return { kind: "open" };
  if (self === null || self.AccessorID === "anonymous") return { kind: "anonymous" };
  return described(self, self.Type === "management", self.Name, self.Policies ?? []);
}

/** Nomad finds no token for a task's workload identity, but lists the policies of a valid one. */
async function identityAccess(client: NomadClient): Promise<Access> {
  const policies = await client.get<{ Name: string }[] | null>("/v1/acl/policy/self");
  const grants = (policies ?? []).map(({ Name }) => Name);
  return { kind: "limited", accessor: "", name: "workload identity", grants };
}

const nomad: Product<NomadClient> = {
  pkg: packages.nomad,
  oldest: "1.6",
  ownPath: "/v1/regions",
  access: (client) =>
    tokenAccess(client).catch((error) => {
      if (!isRefusal(error, 404)) throw error;
      return identityAccess(client).catch(() => Promise.reject(error));
    }),
  async server(client) {
    type Self = { config?: { Version?: { Version?: string } } };
    const [self, hasQuotas] = await Promise.all([
      client.get<Self>("/v1/agent/self").catch(ignoring(403)),
      client.get("/v1/quotas").then(
        () => true,
        (error) => isRefusal(error, 403) || (ignoring(404, 501)(error) ?? false),
      ),
    ]);
    return { version: self?.config?.Version?.Version, isEnterprise: hasQuotas };
  },
};

const GLOBAL_MANAGEMENT = "00000000-0000-0000-0000-000000000001";
const ANONYMOUS = "00000000-0000-0000-0000-000000000002";

const consul: Product<ConsulClient> = {
  pkg: packages.consul,
  oldest: "1.14",
  ownPath: "/v1/catalog/datacenters",
  async access(client) {
    type Self = Token & { Description: string; Policies?: { ID: string; Name: string }[] };
    const self = await client.get<Self>("/v1/acl/token/self").catch(ignoring(ACLS_OFF));
    if (!self) return { kind: "open" };
    if (self.AccessorID === ANONYMOUS) return { kind: "anonymous" };
    const policies = self.Policies ?? [];
    const names = policies.map(({ Name }) => Name);
    const isManagement = policies.some(({ ID }) => ID === GLOBAL_MANAGEMENT);
    return described(self, isManagement, self.Description, names);
  },
  async server(client) {
    const self = await client.get<{ Config?: { Version?: string } }>("/v1/agent/self").catch(ignoring(403));
    return { version: self?.Config?.Version, isEnterprise: await client.isEnterprise() };
  },
};

/** The two APIs share many paths, so a swapped address would otherwise look like a bad token or an empty cluster. */
export async function refuseOtherProduct(product: Product, client: Client): Promise<void> {
  const answersAs = async ({ ownPath }: Product) =>
    Array.isArray(await client.get(ownPath, { token: "" }).catch(ignoring(401, 403, 404)));
  const other = product === nomad ? consul : nomad;
  if ((await answersAs(product)) || !(await answersAs(other))) return;
  const [wanted, found] = [product.pkg.displayName, other.pkg.displayName];
  throw new Error(`${client.endpoint.address} is ${found}, not ${wanted}. Use the address of a ${wanted} agent.`);
}

/** A server may refuse to describe the anonymous token. That is no fault, since the user gave no token. */
export function accessOf(product: Product, { originOf }: Connection, client: Client): Promise<Access> {
  const isGiven = [tokenSetting(product.pkg), "tokenFile", "authJwt", "authLoginAws"].some(originOf);
  return product.access(client).catch((error) => {
    if (isGiven || !isRefusal(error, /ACL|token|denied/i)) throw error;
    return { kind: "anonymous" };
  });
}

export const products: Record<PackageName, Product> = { nomad, consul };
