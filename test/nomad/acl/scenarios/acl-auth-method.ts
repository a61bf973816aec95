import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { rsaKeys } from "../../support/fixtures.ts";

const { publicKey, privateKey } = rsaKeys();

const scenario: ScenarioFactory = (agent, name) => {
  // Nomad calls these URLs only at a login, which this scenario never makes.
  const [issuer, jwksUrl] = [agent.address, `${agent.address}/.well-known/jwks.json`];
  const oidc = { name, type: "OIDC", tokenLocality: "global", maxTokenTtl: "1h" };
  const client = { oidcDiscoveryUrl: issuer, oidcClientId: "nomad", allowedRedirectUris: [`${issuer}/ui`] };
  const jwt = { type: "JWT", tokenLocality: "local", maxTokenTtl: "90m" };
  return {
    type: "AclAuthMethod",
    rows: [
      {
        inputs: {
          ...oidc,
          tokenNameFormat: "${value.user}",
          config: {
            ...client,
            oidcClientSecret: "made-up-secret",
            oidcEnablePkce: true,
            oidcDisableUserinfo: true,
            oidcScopes: ["groups"],
            discoveryCaPems: ["a CA"],
            verboseLogging: true,
          },
        },
        stored: {
          MaxTokenTTL: "1h0m0s",
          TokenLocality: "global",
          TokenNameFormat: "${value.user}",
          Config: {
            OIDCDiscoveryURL: issuer,
            OIDCClientID: "nomad",
            OIDCClientSecret: "redacted",
            AllowedRedirectURIs: [`${issuer}/ui`],
            OIDCEnablePKCE: true,
            OIDCDisableUserInfo: true,
            OIDCScopes: ["groups"],
            DiscoveryCaPem: ["a CA"],
            VerboseLogging: true,
          },
        },
      },
      {
        inputs: {
          ...oidc,
          config: {
            ...client,
            oidcClientAssertion: {
              keySource: "private_key",
              keyAlgorithm: "RS512",
              audiences: ["idp"],
              extraHeaders: { tenant: "shop" },
              privateKey: { pemKey: privateKey, keyId: "k1", keyIdHeader: "kid" },
            },
          },
        },
        stored: {
          TokenNameFormat: "${auth_method_type}-${auth_method_name}",
          Config: {
            OIDCClientSecret: "",
            OIDCClientAssertion: {
              KeyAlgorithm: "RS512",
              Audience: ["idp"],
              ExtraHeaders: { tenant: "shop" },
              PrivateKey: { PemKey: "redacted", KeyID: "k1", KeyIDHeader: "kid" },
            },
          },
        },
      },
      {
        inputs: { ...jwt, name, config: { jwksUrl, jwksCaCert: "a CA" } },
        stored: { Type: "JWT", Config: { JWKSURL: jwksUrl, JWKSCACert: "a CA" } },
      },
      {
        inputs: {
          ...jwt,
          name: `${name}-2`,
          config: {
            jwtValidationPubKeys: [publicKey],
            boundAudiences: ["nomad"],
            boundIssuers: ["ci"],
            signingAlgs: ["RS256"],
            expirationLeeway: "90s",
            notBeforeLeeway: "2m",
            clockSkewLeeway: "5s",
            claimMappings: { sub: "user" },
            listClaimMappings: { groups: "groups" },
          },
        },
        stored: {
          Name: `${name}-2`,
          Config: {
            JWTValidationPubKeys: [publicKey],
            BoundAudiences: ["nomad"],
            BoundIssuer: ["ci"],
            SigningAlgs: ["RS256"],
            ExpirationLeeway: "1m30s",
            NotBeforeLeeway: "2m0s",
            ClockSkewLeeway: "5s",
            ClaimMappings: { sub: "user" },
            ListClaimMappings: { groups: "groups" },
          },
        },
        replaces: true,
      },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/acl/auth-method/${id}`),
    drift: ({ id }) => agent.api("PUT", `/v1/acl/auth-method/${id}`, { Name: id, Config: { JWKSURL: jwksUrl } }),
  };
};

export default scenario;
