import { generateKeyPairSync, sign } from "node:crypto";
import type { Agent } from "../../support/agents.ts";
import { eventually } from "../../support/eventually.ts";

type Api = Pick<Agent, "api">;

export interface Token {
  AccessorID: string;
  SecretID: string;
}

export const makePolicy = (agent: Api, Name: string, Rules = "") =>
  agent.api<{ ID: string }>("PUT", "/v1/acl/policy", { Name, Rules });

export const makeRole = (agent: Api, Name: string, rest = {}) =>
  agent.api<{ ID: string }>("PUT", "/v1/acl/role", { Name, ...rest });

export const makeToken = (agent: Api, rest = {}) => agent.api<Token>("PUT", "/v1/acl/token", rest);

/** A token with these rules and no others. */
export async function tokenWith(agent: Api, name: string, rules: string): Promise<Token> {
  await makePolicy(agent, name, rules);
  return makeToken(agent, { Policies: [{ Name: name }] });
}

/** The names in one of an object's lists of links, sorted. */
export async function linkNames(agent: Api, path: string, list = "Policies"): Promise<string[]> {
  const holder = await agent.api<Record<string, { Name: string }[] | undefined>>("GET", path);
  return (holder[list] ?? []).map(({ Name }) => Name).sort();
}

/** The settings of a `jwt` auth method with a fresh key, and a way to sign JWTs that it accepts. */
export function jwtIssuer() {
  const { publicKey, privateKey: key } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");
  return {
    config: {
      JWTValidationPubKeys: [publicKey.export({ type: "spki", format: "pem" })],
      JWTSupportedAlgs: ["ES256"],
      ClaimMappings: { team: "team" },
    },
    issue(team: string): string {
      const now = Math.floor(Date.now() / 1000);
      const signed = `${encode({ alg: "ES256" })}.${encode({ team, nbf: now - 60, exp: now + 3600 })}`;
      return `${signed}.${sign("sha256", Buffer.from(signed), { key, dsaEncoding: "ieee-p1363" }).toString("base64url")}`;
    },
  };
}

/** The settings of a `kubernetes` auth method. Consul only stores the host until somebody logs in. */
export async function kubernetesConfig(agent: Agent) {
  const roots = () => agent.api<{ Roots: { RootCert: string }[] }>("GET", "/v1/connect/ca/roots");
  const CACert = await eventually(async () => (await roots()).Roots[0].RootCert);
  return { Host: `${agent.address}/kubernetes`, CACert, ServiceAccountJWT: jwtIssuer().issue("reviewer") };
}
