/** The fields that gateways and the routes of an API gateway share. */
import * as f from "../../model/fields.ts";
import { enterprise, tlsVersions, upstreamLimits } from "./fields.ts";

export const sds = f
  .object("Takes the certificate from a secret discovery service.", {
    clusterName: f.string("The Envoy cluster of that service."),
    certResource: f.string("The certificate's name there."),
  })
  .api("SDS");

export const gatewayTls = {
  enabled: f.boolean("Serves TLS with a certificate from Consul's own CA."),
  ...tlsVersions,
  sds,
};

/** The fields that name another entry. `what` describes that entry. */
export const reference = (what: string, kind: string) => ({
  kind: f.string(`The kind of the ${what}'s entry.`).default(kind),
  name: f.string(`The ${what}'s name.`).required(),
  namespace: enterprise("Its namespace, where it is not this entry's."),
  partition: enterprise("Its admin partition, where it is not this entry's."),
});

export const parents = f.objectList("The gateways that it is attached to.", {
  ...reference("gateway", "api-gateway"),
  sectionName: f.string("One listener of that gateway. Without it, all that speak the protocol."),
});

/** How a gateway reaches one service of a route. */
export const backend = {
  tls: f.object("A certificate for this service, in place of the listener's.", { sds }).since("2.0"),
  limits: f.object("Limits on the traffic to it, in place of the gateway's `defaults`.", upstreamLimits).since("2.0"),
};

/** External authorization is on when the block is left out, so an empty block differs from a missing one. */
export const extAuthz = (description: string) =>
  f
    .object(description, { enabled: f.boolean("Whether requests are checked.").required() })
    .keepsZero()
    .since("2.0.2");

export const gatewayJwt = f
  .object("The JSON web tokens that requests must carry.", {
    providers: f.objectList("The providers whose tokens are accepted.", {
      name: f.string("The name of a `jwt-provider` entry.").required(),
      verifyClaims: f.objectList("Claims that the token must make.", {
        path: f.stringList("The steps that lead to the claim.").required(),
        value: f.string("The value that it must have or, if it is a list, hold.").required(),
      }),
    }),
  })
  .since("Enterprise 1.17");
